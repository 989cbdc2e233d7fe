#include "models/curve.h"

#include <math.h>

#include "models/points.h"

static const double FAIRLY_FULL = 0.75;

double relative_work(const struct dataset_row *row) {
    if (row->work > 0) return row->work;
    return row->size_per_rank ? (double)row->ranks : (double)NAN;
}

void curve_rate(struct curve *curve) {
    const struct point *base = &curve->points.at[0];
    for (size_t i = 0; i < curve->points.count; i++) {
        struct point *point = &curve->points.at[i];
        point->speedup = point->speed / base->speed;
        if (curve_is_weak(curve) && !curve->figure_is_total)
            point->speedup *= relative_work(point->row) / relative_work(base->row);
        point->efficiency =
            point->speedup * curve_count(curve, base->row) / curve_count(curve, point->row);
        if (point->speedup > curve->points.at[curve->fastest].speedup) curve->fastest = i;
        if (point->efficiency > EFFICIENT_ENOUGH - 1e-9) curve->last_efficient = i;
    }
}

static double fullest_node(struct points points) {
    double cores = 0;
    for (size_t i = 0; i < points.count; i++)
        cores = fmax(cores, (double)points.at[i].row->cores / points.at[i].row->nodes);
    return cores;
}

/* If one node was tried with one core alone, two full nodes would seem a hundred times faster. */
static struct points from_fair_baseline(struct points points) {
    points_sort(points, order_by_nodes);
    struct points rest = points, fewest, next;
    points_take(&rest, order_by_nodes, &fewest);
    if (!points_take(&rest, order_by_nodes, &next) ||
        fullest_node(fewest) >= FAIRLY_FULL * fullest_node(next))
        return points;
    return (struct points){next.at, points.count - fewest.count, 0};
}

struct curve curve_strong(struct arena *arena, enum curve_kind kind, struct points points) {
    if (kind == STRONG_BY_NODES) points = from_fair_baseline(points);
    struct curve curve = {.kind = kind, .points = points_copy(arena, points)};
    curve.points.count = 0;
    point_order *order = curve_counts_nodes(&curve) ? order_by_nodes : order_by_cores;
    FOR_EACH_GROUP (rivals, points, order) curve.points.at[curve.points.count++] = rivals.at[0];
    curve_rate(&curve);
    return curve;
}

struct curve curve_weak_by_nodes(struct arena *arena, const struct curve *weak) {
    struct points fullest = {0};
    for (size_t i = 0; i < weak->points.count; i++) {
        const struct point *point = &weak->points.at[i];
        if (point == curve_last(weak) || point[1].row->nodes > point->row->nodes)
            *ARENA_APPEND(arena, &fullest) = *point;
    }
    struct curve curve = {.kind = WEAK_BY_NODES,
                          .under_filled_to = weak->under_filled_to,
                          .points = from_fair_baseline(fullest),
                          .figure_is_total = weak->figure_is_total};
    curve_rate(&curve);
    return curve;
}
