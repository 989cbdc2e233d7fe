#include "models/weak.h"

#include <math.h>
#include <string.h>

#include "models/curve.h"
#include "models/points.h"

/* Sizes are whole numbers, so a cube's side can only come near to doubling the work. Efficiency
 * allows for the difference. */
static const double SAME_SHARE = 1.05;

struct search {
    struct arena *arena;
    const struct dataset *dataset;
    struct app_scaling *app;
    const bool *on_strong_curve;
    struct curve pattern; /* the kind and filling being sought */
};

/* Without a `work`, only rows of one size can be related to each other. */
static int order_by_family(const struct point *a, const struct point *b) {
    bool known = a->row->work > 0;
    if (known != (b->row->work > 0)) return known ? -1 : 1;
    return known ? 0 : strverscmp(a->row->size, b->row->size);
}

static double share(const struct point *point, int count) {
    return relative_work(point->row) / count;
}

static int order_by_core_share(const struct point *a, const struct point *b) {
    return ORDER_OF(share(a, a->row->cores), share(b, b->row->cores));
}

static int order_by_node_share(const struct point *a, const struct point *b) {
    return ORDER_OF(share(a, a->row->nodes), share(b, b->row->nodes));
}

static int order_by_work(const struct point *a, const struct point *b) {
    return ORDER_OF(relative_work(a->row), relative_work(b->row));
}

/* Sizes that each ran on many core counts hold weak series only by chance. */
static bool is_intended(const struct search *search, const struct points *points) {
    for (size_t i = 0; i < points->count; i++) {
        const struct dataset_row *row = points->at[i].row;
        if (row->size_per_rank || !search->on_strong_curve[row - search->dataset->rows.at])
            return true;
    }
    return false;
}

/* GFLOP/s counts the work of all ranks, while steps a second does not. Times the runtime, the first
 * grows with the work, and the second stays as it is. */
static bool figure_is_total(const struct yardstick *yardstick, const struct curve *curve) {
    if (yardstick_is_seconds(yardstick)) return false;
    const struct point *first = &curve->points.at[0], *last = curve_last(curve);
    double growth = last->speed * last->row->runtime_s / (first->speed * first->row->runtime_s);
    return growth > sqrt(relative_work(last->row) / relative_work(first->row));
}

/* ALIKE have nearly the same work for each core or node. */
static void add_curve(struct search *search, struct points alike) {
    struct curve curve = search->pattern;
    curve.points = (struct points){alike.at, 0, alike.count};
    FOR_EACH_GROUP (rivals, alike, order_by_work) {
        int count = curve_count(&curve, rivals.at[0].row);
        if (!curve.points.count || count > curve_count(&curve, curve_last(&curve)->row))
            curve.points.at[curve.points.count++] = rivals.at[0];
    }
    bool intended = is_intended(search, &curve.points);
    if (curve.points.count < (intended ? 2 : 3)) return;
    curve.points = points_copy(search->arena, curve.points);
    curve.figure_is_total = figure_is_total(&search->app->yardstick, &curve);
    curve_rate(&curve);
    *ARENA_APPEND(search->arena, &search->app->weak) = curve;
    if (!intended) return;
    struct curve by_nodes = curve_weak_by_nodes(search->arena, &curve);
    if (by_nodes.points.count > 1)
        *ARENA_APPEND(search->arena, &search->app->weak_by_nodes) = by_nodes;
}

static void add_curves(struct search *search, struct points points) {
    const struct curve *pattern = &search->pattern;
    FOR_EACH_GROUP (family, points, order_by_family) {
        points_sort(family,
                    curve_counts_nodes(pattern) ? order_by_node_share : order_by_core_share);
        for (size_t first = 0, end = 0; first < family.count; first = end) {
            const struct point *at = family.at;
            double limit = SAME_SHARE * share(&at[first], curve_count(pattern, at[first].row));
            while (end < family.count &&
                   share(&at[end], curve_count(pattern, at[end].row)) <= limit)
                end++;
            add_curve(search, (struct points){family.at + first, end - first, 0});
        }
    }
}

void find_weak_curves(struct arena *arena, const struct dataset *dataset, struct app_scaling *app,
                      struct points points, const bool *on_strong_curve) {
    struct search search = {arena, dataset, app, on_strong_curve, {0}};
    struct arena scratch = {0};
    struct points sized = {0};
    for (size_t i = 0; i < points.count; i++)
        if (relative_work(points.at[i].row) > 0) *ARENA_APPEND(&scratch, &sized) = points.at[i];

    FOR_EACH_GROUP (runs, sized, order_by_machine_and_variant) {
        size_t found_before = app->weak.count;
        struct fillings fillings = points_by_filling(&scratch, dataset, runs);
        for (size_t i = 0; i < fillings.count; i++) {
            search.pattern = (struct curve){.kind = WEAK_BY_CORES,
                                            .under_filled_to = fillings.at[i].under_filled_to};
            add_curves(&search, fillings.at[i].points);
        }
        search.pattern = (struct curve){.kind = WEAK_BY_NODES};
        if (app->weak.count == found_before) add_curves(&search, runs);
    }
    arena_clear(&scratch);
}
