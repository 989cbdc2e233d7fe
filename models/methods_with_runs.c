/* Estimates for a curve that has runs. Every shape that is borrowed is pinned to them. */
#include <math.h>

#include "core/median.h"
#include "models/methods_parts.h"

/* The stretch between two given runs, or beyond the last, that holds the cores in question. */
struct gap {
    const struct evidence *evidence;
    struct series given;
    struct bracket around;
    double cores, slack;
    bool inside;
};

static double median_of_three(double a, double b, double c) {
    return median((double[]){a, b, c}, 3);
}

/* Whether OTHER is a fuller curve that spans the gap, with runs much nearer to the cores in
 * question than the given ones are. */
static bool sees_into(const struct gap *gap, struct series other, double stretch) {
    double cores = stretched(gap->cores, stretch);
    return other.count > gap->given.count && series_covers(other, cores) &&
           series_covers(other, stretched(gap->around.low.cores, stretch)) &&
           series_nearly_covers(other, stretched(gap->around.high.cores, stretch)) &&
           series_slack(other, cores) < gap->slack / 8;
}

/* How far other applications on the machine stray from Amdahl's law across the same gap. */
static struct estimate machine_shape(const struct gap *gap, double amdahl) {
    struct pool strays = {0};
    for (size_t i = 0; i < gap->evidence->neighbour_count; i++) {
        const struct analogue *neighbour = &gap->evidence->neighbours[i];
        struct series theirs = neighbour->target->series;
        if (!sees_into(gap, theirs, 1)) continue;
        double low = gap->around.low.cores, high = gap->around.high.cores;
        struct timing ends[] = {{low, series_amdahl(theirs, low)},
                                {high, series_amdahl(theirs, high)}};
        double expected = series_amdahl((struct series){ends, gap->inside ? 2 : 1}, gap->cores);
        pool_offer(&strays, 0, log(series_amdahl(theirs, gap->cores) / expected), neighbour->weight,
                   (struct estimate){0});
    }
    if (!strays.count) return (struct estimate){0};
    return (struct estimate){amdahl * exp(pool_mean(&strays)), .others = strays.count};
}

/* How far the ratios of SOURCE's analogues stray from a line across the gap. */
static struct pool ratio_strays(const struct gap *gap, const struct source *source) {
    struct pool strays = {0};
    for (size_t i = 0; i < source->analogue_count; i++) {
        const struct analogue *analogue = &source->analogues[i];
        struct series to = analogue->target->series, from = analogue->source->series;
        if (!sees_into(gap, to, 1)) continue;
        double low = log_ratio(to, from, source->stretch, gap->around.low.cores);
        double high = log_ratio(to, from, source->stretch, gap->around.high.cores);
        double stray = log_ratio(to, from, source->stretch, gap->cores) -
                       bracket_blend(gap->around, gap->cores, low, high);
        pool_offer(&strays, 0, stray, analogue->weight, (struct estimate){0});
    }
    return strays;
}

static void carry_sources(const struct gap *gap, struct estimate *estimates) {
    struct pool carried = {0}, corrected = {0};
    for (size_t i = 0; i < gap->evidence->source_count; i++) {
        const struct source *source = &gap->evidence->sources[i];
        struct series from = source->curve->series;
        if (!sees_into(gap, from, source->stretch)) continue;
        double value = log(series_amdahl(from, stretched(gap->cores, source->stretch))) +
                       log_ratio(gap->given, from, source->stretch, gap->cores);
        struct estimate trail = {.sources = 1u << i};
        pool_offer(&carried, 0, value, source->weight, trail);
        struct pool strays = ratio_strays(gap, source);
        trail.others = strays.count;
        if (strays.count)
            pool_offer(&corrected, 0, value + pool_mean(&strays), source->weight, trail);
    }
    estimates[METHOD_CARRIED] = pool_estimate(&carried);
    estimates[METHOD_CORRECTED] = pool_estimate(&corrected);
}

static void follow_own_runs(const struct gap *gap, struct estimate *estimates) {
    const struct law *laws = gap->evidence->laws;
    struct timing nearest = series_nearest(gap->given, gap->cores);
    estimates[METHOD_PERFECT].seconds = nearest.seconds * nearest.cores / gap->cores;
    estimates[METHOD_NEAREST].seconds = nearest.seconds;
    if (gap->given.count < 2) return;
    estimates[METHOD_AMDAHL].seconds = series_amdahl(gap->given, gap->cores);
    estimates[METHOD_POWER].seconds = series_power(gap->given, gap->cores);
    if (gap->given.count < 3) return;
    estimates[METHOD_BEST_LAW].seconds = law_at(laws_best(laws, gap->given.count), gap->cores);
    if (!gap->inside)
        estimates[METHOD_LAWS].seconds = median_of_three(estimates[METHOD_AMDAHL].seconds,
                                                         law_at(&laws[LAW_UNIVERSAL], gap->cores),
                                                         law_at(&laws[LAW_SATURATING], gap->cores));
}

void estimate_with_runs(const struct evidence *evidence, double cores, struct estimate *estimates) {
    struct series given = evidence->curve.series;
    struct gap gap = {evidence,
                      given,
                      series_bracket(given, cores),
                      cores,
                      series_slack(given, cores),
                      series_covers(given, cores)};
    follow_own_runs(&gap, estimates);
    double own = series_amdahl(given, cores);
    estimates[METHOD_NEIGHBOURS] =
        machine_shape(&gap, gap.inside ? own : estimates[METHOD_PERFECT].seconds);
    carry_sources(&gap, estimates);

    if (estimates[METHOD_CORRECTED].seconds > 0 && given.count > 1) {
        if (estimates[METHOD_LAWS].seconds > 0) own = estimates[METHOD_LAWS].seconds;
        estimates[METHOD_CONSENSUS] = estimates[METHOD_CORRECTED];
        estimates[METHOD_CONSENSUS].sources |= estimates[METHOD_CARRIED].sources;
        estimates[METHOD_CONSENSUS].seconds = median_of_three(
            own, estimates[METHOD_CARRIED].seconds, estimates[METHOD_CORRECTED].seconds);
    }
    for (enum method method = 0; method < METHODS; method++) {
        estimates[method].slack = gap.slack;
        estimates[method].extrapolated = !gap.inside;
    }
}
