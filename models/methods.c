#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "models/methods_parts.h"

_Static_assert((int)MOST_SOURCES <= (int)MOST_ANALOGUES && MOST_SOURCES <= 32,
               "sources fit a pool, and an estimate's bits");

static const struct {
    const char *name;
    enum family family;
} TRAITS[METHODS] = {
    [METHOD_CONSENSUS] = {"consensus", FAMILY_BORROWED},
    [METHOD_AMDAHL] = {"piecewise-amdahl", FAMILY_OWN},
    [METHOD_LAWS] = {"median-of-laws", FAMILY_OWN},
    [METHOD_POWER] = {"piecewise-power", FAMILY_OWN},
    [METHOD_BEST_LAW] = {"fitted-law", FAMILY_OWN},
    [METHOD_PERFECT] = {"perfect-scaling", FAMILY_OWN},
    [METHOD_NEAREST] = {"nearest-run", FAMILY_OWN},
    [METHOD_NEIGHBOURS] = {"machine-shape", FAMILY_OWN},
    [METHOD_CARRIED] = {"carried-curve", FAMILY_BORROWED},
    [METHOD_CORRECTED] = {"corrected-curve", FAMILY_BORROWED},
    [METHOD_SIZE_TREND] = {"size-power", FAMILY_SIZE},
    [METHOD_SIZE_LINE] = {"size-linear", FAMILY_SIZE},
    [METHOD_SIZE_RATIO] = {"size-ratio", FAMILY_SIZE},
    [METHOD_SIZE_PROPORTIONAL] = {"size-proportional", FAMILY_SIZE},
    [METHOD_LAYOUT_RATIO] = {"layout-ratio", FAMILY_LAYOUT},
    [METHOD_LAYOUT_TREND] = {"layout-between", FAMILY_LAYOUT},
    [METHOD_LAYOUT_NEAREST] = {"layout-nearest", FAMILY_LAYOUT},
    [METHOD_OWN_RATIO] = {"own-ratio", FAMILY_APP},
    [METHOD_SIMILAR_RATIO] = {"similar-ratio", FAMILY_MACHINE},
    [METHOD_MEDIAN_RATIO] = {"median-ratio", FAMILY_MACHINE},
    [METHOD_CLOCK] = {"clock", FAMILY_MACHINE},
    [METHOD_UNCHANGED] = {"unchanged", FAMILY_MACHINE},
};

const char *method_name(enum method method) {
    return TRAITS[method].name;
}

enum family method_family(enum method method) {
    return TRAITS[method].family;
}

void pool_offer(struct pool *pool, int grade, double value, double weight, struct estimate trail) {
    if (pool->count && grade < pool->grade) return;
    if (grade > pool->grade) pool->count = 0, pool->trail = (struct estimate){0};
    pool->grade = grade;
    pool->values[pool->count] = value;
    pool->weights[pool->count++] = weight;
    pool->trail.sources |= trail.sources;
    pool->trail.extrapolated |= trail.extrapolated;
    pool->trail.slack = fmax(pool->trail.slack, trail.slack);
    if (trail.others > pool->trail.others) pool->trail.others = trail.others;
}

double pool_mean(const struct pool *pool) {
    return gsl_stats_wmean(pool->weights, 1, pool->values, 1, pool->count);
}

struct estimate pool_estimate(const struct pool *pool) {
    struct estimate estimate = pool->trail;
    estimate.seconds = pool->count ? exp(pool_mean(pool)) : 0;
    return estimate;
}

double log_ratio(struct series target, struct series source, double stretch, double cores) {
    struct bracket around = series_bracket(target, cores);
    double low =
        log(around.low.seconds / series_amdahl(source, stretched(around.low.cores, stretch)));
    if (around.low.cores == around.high.cores) return low;
    double high =
        log(around.high.seconds / series_amdahl(source, stretched(around.high.cores, stretch)));
    return bracket_blend(around, cores, low, high);
}

void methods_estimate(const struct evidence *evidence, double cores,
                      struct estimate estimates[METHODS]) {
    memset(estimates, 0, METHODS * sizeof *estimates);
    if (evidence->curve.series.count)
        estimate_with_runs(evidence, cores, estimates);
    else
        estimate_without_runs(evidence, cores, estimates);
    for (enum method method = 0; method < METHODS; method++)
        if (!isnormal(estimates[method].seconds) || estimates[method].seconds < 0)
            estimates[method].seconds = 0;
}
