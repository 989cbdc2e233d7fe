#include "models/evidence.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { MOST_LOOKED_AT = 64, SHAPE_TIMINGS = 48 };

struct search {
    struct atlas *atlas;
    const struct atlas_curve *curve;
    struct evidence *evidence;
};

enum acquaintance acquaintance_of(struct atlas *atlas, const struct atlas_curve *curve) {
    size_t itself = curve->series.count > 0;
    unsigned app_here = SAME_MACHINE | SAME_APP;
    if (atlas_like(atlas, curve->address, app_here | SAME_SIZE).count > itself) return KNOWS_SIZE;
    return atlas_like(atlas, curve->address, app_here).count > itself ? KNOWS_APP : KNOWS_NOTHING;
}

double curve_position(const struct atlas_curve *curve, enum axis axis) {
    return log(axis == AXIS_SIZE ? curve->work : curve->layout.threads + curve->layout.ranks);
}

static bool agree(const struct atlas_curve *a, const struct atlas_curve *b, enum axis axis) {
    return a->address.id[axis] == b->address.id[axis];
}

static bool is_visible(const struct search *search, const struct atlas_curve *other) {
    const struct atlas_curve *curve = search->curve;
    if (!agree(curve, other, AXIS_MACHINE) || !agree(curve, other, AXIS_APP)) return true;
    if (!agree(curve, other, AXIS_SIZE)) return search->evidence->known >= KNOWS_APP;
    return !agree(curve, other, AXIS_LAYOUT) && search->evidence->known == KNOWS_SIZE;
}

/* The inverse square of how much the ratio of two curves varies where both were run. */
static double likeness(struct series ours, struct series theirs, double stretch) {
    const double noise = 0.01, unknown = 0.3;
    struct timing room[SHAPE_TIMINGS];
    double ratios[SHAPE_TIMINGS];
    size_t count = 0;
    ours = series_sample(ours, room, SHAPE_TIMINGS);
    for (const struct timing *run = ours.at; run < ours.at + ours.count; run++)
        if (series_covers(theirs, stretched(run->cores, stretch)))
            ratios[count++] =
                log(run->seconds / series_amdahl(theirs, stretched(run->cores, stretch)));
    double variation = count > 1 ? gsl_stats_sd(ratios, 1, count) : unknown;
    return 1 / pow(variation + noise, 2);
}

/* Add to SOURCE's analogues from the curves that agree with ours on the axes in SAME: those of our
 * application if it is among the axes, and otherwise those of the others. */
static void add_analogues(const struct search *search, struct source *source, unsigned same) {
    struct atlas_curves targets = atlas_like(search->atlas, search->curve->address, same);
    size_t looks = targets.count < MOST_LOOKED_AT ? targets.count : MOST_LOOKED_AT;
    size_t most = same & SAME_APP ? MOST_ANALOGUES / 2 : MOST_ANALOGUES;
    for (size_t i = 0; i < looks && source->analogue_count < most; i++) {
        const struct atlas_curve *target = targets.at[spread_place(i, looks, targets.count)];
        if (!(same & SAME_APP) && agree(search->curve, target, AXIS_APP)) continue;
        struct address address = target->address;
        address.id[source->axis] = source->curve->address.id[source->axis];
        const struct atlas_curve *counterpart = atlas_find(search->atlas, address);
        if (!counterpart || !is_visible(search, target) || !is_visible(search, counterpart))
            continue;
        source->analogues[source->analogue_count++] = (struct analogue){
            counterpart, target, likeness(source->curve->series, counterpart->series, 1)};
    }
}

static void add_source(const struct search *search, const struct atlas_curve *curve,
                       enum axis axis) {
    struct source *source = &search->evidence->sources[search->evidence->source_count++];
    size_t here = search->curve->address.id[AXIS_MACHINE], there = curve->address.id[AXIS_MACHINE];
    *source = (struct source){curve, axis, .stretch = atlas_stretch(search->atlas, here, there)};
    if (search->curve->series.count)
        source->weight = likeness(search->curve->series, curve->series, source->stretch);
    add_analogues(search, source, 1u << axis | SAME_APP);
    /* A size means nothing to another application. */
    if (axis != AXIS_SIZE) add_analogues(search, source, 1u << axis | SAME_MACHINE);
}

/* The order in which sources are taken: the fullest machines, the nearest sizes and layouts. */
static double remoteness(const struct atlas_curve *curve, const struct atlas_curve *other,
                         enum axis axis) {
    if (axis == AXIS_MACHINE) return -(double)other->series.count;
    const double far = 100;
    return fmin(fabs(curve_position(curve, axis) - curve_position(other, axis)), far) +
           far * (curve->layout.cores_per_node != other->layout.cores_per_node);
}

/* The place in a size's SIBLINGS, which rise with it, from which to look at MOST_LOOKED_AT. */
static size_t first_look(const struct atlas_curve *curve, struct atlas_curves siblings) {
    size_t low = 0, high = siblings.count;
    while (high - low > MOST_LOOKED_AT / 2) {
        size_t middle = (low + high) / 2;
        *(strverscmp(siblings.at[middle]->size, curve->size) < 0 ? &low : &high) = middle;
    }
    return low > MOST_LOOKED_AT / 4 ? low - MOST_LOOKED_AT / 4 : 0;
}

static void add_sources(const struct search *search, enum axis axis) {
    const struct atlas_curve *curve = search->curve, *open[MOST_LOOKED_AT];
    struct atlas_curves siblings =
        atlas_like(search->atlas, curve->address, SAME_CURVE & ~(1u << axis));
    size_t count = 0;
    for (size_t i = first_look(curve, siblings); i < siblings.count && count < MOST_LOOKED_AT; i++)
        if (is_visible(search, siblings.at[i]) && siblings.at[i]->per_rank == curve->per_rank)
            open[count++] = siblings.at[i];
    for (size_t taken = 0; taken < count && taken < SOURCES_PER_AXIS; taken++) {
        size_t best = taken;
        for (size_t i = taken + 1; i < count; i++)
            if (remoteness(curve, open[i], axis) < remoteness(curve, open[best], axis)) best = i;
        add_source(search, open[best], axis);
        open[best] = open[taken];
    }
}

static void add_neighbours(const struct search *search) {
    struct evidence *evidence = search->evidence;
    struct atlas_curves others = atlas_like(search->atlas, search->curve->address, SAME_MACHINE);
    size_t looks = others.count < MOST_ANALOGUES ? others.count : MOST_ANALOGUES;
    for (size_t i = 0; i < looks; i++) {
        const struct atlas_curve *other = others.at[spread_place(i, looks, others.count)];
        if (agree(search->curve, other, AXIS_APP)) continue;
        evidence->neighbours[evidence->neighbour_count++] = (struct analogue){
            .target = other, .weight = likeness(search->curve->series, other->series, 1)};
    }
}

void evidence_gather(struct evidence *evidence, struct atlas *atlas,
                     const struct atlas_curve *curve, struct series given,
                     enum acquaintance known) {
    evidence->dataset = atlas_dataset(atlas);
    evidence->curve = *curve;
    evidence->curve.series = given;
    evidence->curve.rows = NULL;
    evidence->known = known;
    evidence->source_count = evidence->neighbour_count = 0;
    struct search search = {atlas, &evidence->curve, evidence};
    if (!atlas_node_width(atlas, curve->address.id[AXIS_MACHINE])) return;
    for (enum axis axis = 0; axis < AXIS_APP; axis++) add_sources(&search, axis);
    if (!given.count) return;
    laws_fit(given, evidence->laws);
    add_neighbours(&search);
}
