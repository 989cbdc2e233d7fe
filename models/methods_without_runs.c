/* Estimates for a curve that has no run, from its relatives along one axis at a time. */
#include <math.h>

#include "core/median.h"
#include "models/methods_parts.h"

/* What one source says of the cores in question. */
static struct estimate reading(const struct evidence *evidence, size_t place, double cores) {
    const struct source *source = &evidence->sources[place];
    struct series series = source->curve->series;
    cores = stretched(cores, source->stretch);
    /* The step to another curve counts as 1, whatever its length. */
    return (struct estimate){series_amdahl(series, cores), 1 + series_slack(series, cores),
                             !series_covers(series, cores), .sources = 1u << place};
}

enum teachers { OWN_APP = 1, OTHER_APPS = 2, ANY_APP = OWN_APP | OTHER_APPS };

/* The ratios of SOURCE's analogues at CORES. One that was run there on both sides is best, and then
 * one of the same application. */
static struct pool analogue_ratios(const struct source *source, enum teachers teachers,
                                   double cores) {
    struct pool ratios = {0};
    for (size_t i = 0; i < source->analogue_count; i++) {
        const struct analogue *analogue = &source->analogues[i];
        struct series to = analogue->target->series, from = analogue->source->series;
        bool reached = series_covers(to, cores);
        bool same_app =
            analogue->target->address.id[AXIS_APP] == source->curve->address.id[AXIS_APP];
        if (!(teachers & (same_app ? OWN_APP : OTHER_APPS))) continue;
        bool like_ours = series_covers(from, stretched(cores, source->stretch)) ||
                         !series_covers(source->curve->series, stretched(cores, source->stretch));
        struct estimate trail = {.extrapolated = !reached,
                                 .slack = reached ? 0 : series_slack(to, cores)};
        pool_offer(&ratios, 4 * reached + 2 * like_ours + same_app,
                   log_ratio(to, from, source->stretch, cores), analogue->weight, trail);
    }
    return ratios;
}

struct ratio_estimates {
    struct estimate similar, median;
};

/* Each source times its analogues' ratio. A source counts for more where they agree. */
static struct ratio_estimates learn_ratios(const struct evidence *evidence, enum axis axis,
                                           enum teachers teachers, double cores) {
    struct pool similar = {0}, middle = {0};
    double sources = 0;
    for (size_t i = 0; i < evidence->source_count; i++) {
        if (evidence->sources[i].axis != axis) continue;
        sources++;
        struct pool ratios = analogue_ratios(&evidence->sources[i], teachers, cores);
        if (!ratios.count) continue;
        double mean = pool_mean(&ratios), centre = median(ratios.values, ratios.count), scatter = 0;
        for (size_t j = 0; j < ratios.count; j++) scatter += fabs(ratios.values[j] - centre);
        double weight = 1 / pow(scatter / (double)ratios.count + 0.01, 2);

        struct estimate from = reading(evidence, i, cores);
        int grade = 4 * !from.extrapolated + (ratios.count < 3 ? (int)ratios.count : 3);
        from.others = ratios.count;
        from.slack += ratios.trail.slack;
        from.extrapolated |= ratios.trail.extrapolated;
        pool_offer(&similar, grade, log(from.seconds) + mean, weight, from);
        pool_offer(&middle, grade, log(from.seconds) + centre, weight, from);
    }
    struct ratio_estimates found = {pool_estimate(&similar), pool_estimate(&middle)};
    /* Likeness on one source can mislead, so its say is shared out among all that there are. */
    if (similar.count)
        found.similar.seconds =
            found.median.seconds * pow(found.similar.seconds / found.median.seconds, 1 / sources);
    return found;
}

static void from_machines(const struct evidence *evidence, double cores,
                          struct estimate *estimates) {
    const struct dataset_machine *machines = evidence->dataset->machines.at;
    const struct dataset_machine *here = &machines[evidence->curve.address.id[AXIS_MACHINE]];
    struct pool unchanged = {0}, clocked = {0};
    for (size_t i = 0; i < evidence->source_count; i++) {
        const struct source *source = &evidence->sources[i];
        if (source->axis != AXIS_MACHINE) continue;
        struct estimate from = reading(evidence, i, cores);
        /* Matched by nodes, each core is taken to be worth the same. */
        double same_cores = log(from.seconds * source->stretch);
        double clock =
            machines[source->curve->address.id[AXIS_MACHINE]].clock_ghz / here->clock_ghz;
        pool_offer(&unchanged, !from.extrapolated, same_cores, 1, from);
        if (clock > 0) pool_offer(&clocked, !from.extrapolated, same_cores + log(clock), 1, from);
    }
    struct ratio_estimates ratios = learn_ratios(evidence, AXIS_MACHINE, OTHER_APPS, cores);
    estimates[METHOD_OWN_RATIO] = learn_ratios(evidence, AXIS_MACHINE, OWN_APP, cores).similar;
    estimates[METHOD_SIMILAR_RATIO] = ratios.similar;
    estimates[METHOD_MEDIAN_RATIO] = ratios.median;
    estimates[METHOD_CLOCK] = pool_estimate(&clocked);
    estimates[METHOD_UNCHANGED] = pool_estimate(&unchanged);
}

/* A source on the size or layout axis, and how far it lies from our curve, as a logarithm. */
struct station {
    struct estimate reading;
    double offset;
    bool filled_otherwise;
};

/* The nearest source on AXIS, and a second one: on the other side, or else the next nearest.
 * Sources that were run at these cores come first. Gives how many there are. */
static size_t find_stations(const struct evidence *evidence, enum axis axis, double cores,
                            struct station found[2]) {
    size_t count = 0;
    for (int pass = 0; pass < 2 && count < 2; pass++) {
        for (size_t i = 0; i < evidence->source_count; i++) {
            const struct atlas_curve *other = evidence->sources[i].curve;
            if (evidence->sources[i].axis != axis) continue;
            struct station next = {
                reading(evidence, i, cores),
                curve_position(other, axis) - curve_position(&evidence->curve, axis),
                other->layout.cores_per_node != evidence->curve.layout.cores_per_node};
            if (isnan(next.offset) || next.reading.extrapolated != pass) continue;
            if (count && (next.offset == found[0].offset || next.filled_otherwise)) continue;
            if (count < 2)
                found[count++] = next;
            else if (found[0].offset * found[1].offset > 0 && found[0].offset * next.offset < 0)
                found[1] = next;
        }
    }
    return count;
}

/* SECONDS, as an estimate from two stations, which may be the same one. */
static struct estimate between(const struct station *a, const struct station *b, double seconds) {
    double low = fmin(a->offset, b->offset), high = fmax(a->offset, b->offset);
    return (struct estimate){seconds,
                             slack_between(low, high, 0) + fmax(a->reading.slack, b->reading.slack),
                             low > 0 || high < 0 || a->reading.extrapolated ||
                                 b->reading.extrapolated || a->filled_otherwise,
                             .sources = a->reading.sources | b->reading.sources};
}

/* The power law through two stations. */
static struct estimate trend(const struct station *a, const struct station *b) {
    double exponent = log(b->reading.seconds / a->reading.seconds) / (b->offset - a->offset);
    return between(a, b, a->reading.seconds * exp(-exponent * a->offset));
}

static void from_sizes(const struct evidence *evidence, double cores, struct estimate *estimates) {
    estimates[METHOD_SIZE_RATIO] = learn_ratios(evidence, AXIS_SIZE, OWN_APP, cores).similar;
    struct station found[2];
    const struct station *a = &found[0], *b = &found[1];
    size_t count = find_stations(evidence, AXIS_SIZE, cores, found);
    if (count)
        estimates[METHOD_SIZE_PROPORTIONAL] = between(a, a, a->reading.seconds / exp(a->offset));
    if (count < 2) return;
    double slope = (b->reading.seconds - a->reading.seconds) / (exp(b->offset) - exp(a->offset));
    /* More work in less time is noise, and must not be carried beyond the measured sizes. */
    if (slope < 0 && a->offset * b->offset > 0) return;
    estimates[METHOD_SIZE_TREND] = trend(a, b);
    estimates[METHOD_SIZE_LINE] = between(a, b, a->reading.seconds + slope * (1 - exp(a->offset)));
}

static void from_layouts(const struct evidence *evidence, double cores,
                         struct estimate *estimates) {
    estimates[METHOD_LAYOUT_RATIO] = learn_ratios(evidence, AXIS_LAYOUT, ANY_APP, cores).similar;
    struct station found[2];
    const struct station *a = &found[0], *b = &found[1];
    size_t count = find_stations(evidence, AXIS_LAYOUT, cores, found);
    if (count) estimates[METHOD_LAYOUT_NEAREST] = between(a, a, a->reading.seconds);
    if (count == 2 && a->offset * b->offset < 0) estimates[METHOD_LAYOUT_TREND] = trend(a, b);
}

static bool reads_past_runs(const struct evidence *evidence, struct estimate estimate,
                            double cores) {
    for (size_t i = 0; i < evidence->source_count; i++)
        if (estimate.sources >> i & 1 && reading(evidence, i, cores).extrapolated) return true;
    return false;
}

/* Beyond its probes, a relative on this machine only guesses at the scaling that another machine
 * has measured. Rehearsals cannot show that: they are played on curves with fuller relatives. */
static void drop_guessed_scaling(const struct evidence *evidence, double cores,
                                 struct estimate *estimates) {
    struct estimate carried = estimates[METHOD_OWN_RATIO];
    if (!(carried.seconds > 0) || reads_past_runs(evidence, carried, cores)) return;
    for (enum method method = 0; method < METHODS; method++)
        if (reads_past_runs(evidence, estimates[method], cores))
            estimates[method] = (struct estimate){0};
}

void estimate_without_runs(const struct evidence *evidence, double cores,
                           struct estimate *estimates) {
    from_machines(evidence, cores, estimates);
    from_sizes(evidence, cores, estimates);
    from_layouts(evidence, cores, estimates);
    drop_guessed_scaling(evidence, cores, estimates);
}
