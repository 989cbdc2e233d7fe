#include "models/curve_laws.h"

#include <math.h>
#include <stdlib.h>

#include "models/law.h"

enum { KNEE_STEPS = 512 };

/* Past the least of cores x time^2, doubling the cores gains less than the root of two. Under
 * Amdahl's law this is where half the time is serial, and under a roofline it is the bend. */
static int find_knee(const struct law *law, double lowest, double highest) {
    double knee = highest, least = INFINITY;
    for (int step = KNEE_STEPS; step >= 0; step--) {
        double cores = round(lowest * pow(highest / lowest, (double)step / KNEE_STEPS));
        double product = cores * pow(law_at(law, cores), 2);
        if (product < least) least = product, knee = cores;
    }
    return knee < highest ? (int)knee : 0;
}

static void fit(struct arena *arena, struct curve_law *fitted) {
    struct points points = fitted->curve->points;
    struct timing *timings = memory_new(points.count, sizeof *timings);
    for (size_t i = 0; i < points.count; i++)
        timings[i] = (struct timing){points.at[i].row->cores, points.at[i].row->runtime_s};
    struct law laws[LAW_FORMS];
    laws_fit((struct series){timings, points.count}, laws);
    fitted->law = *laws_best(laws, points.count);
    fitted->fitted_s = arena_new(arena, points.count, sizeof *fitted->fitted_s);
    for (size_t i = 0; i < points.count; i++)
        fitted->fitted_s[i] = law_at(&fitted->law, timings[i].cores);
    if (!curve_is_weak(fitted->curve))
        fitted->knee = find_knee(&fitted->law, timings[0].cores, timings[points.count - 1].cores);
    free(timings);
}

static double core_seconds(const struct point *point) {
    return point->row->cores * point->row->runtime_s;
}

/* Of two that cost the same, the faster is the better buy. */
static bool is_better_buy(double cost, const struct point *point, double other_cost,
                          const struct point *other) {
    return cost == other_cost ? point->speed > other->speed : cost < other_cost;
}

static void find_cheapest(struct curve_law *fitted) {
    struct points splits = fitted->curve->splits;
    fitted->fewest_node_hours = fitted->fewest_core_hours = splits.at;
    for (const struct point *point = splits.at; point < splits.at + splits.count; point++) {
        const struct point *nodes = fitted->fewest_node_hours, *cores = fitted->fewest_core_hours;
        if (is_better_buy(point->node_hours, point, nodes->node_hours, nodes))
            fitted->fewest_node_hours = point;
        if (is_better_buy(core_seconds(point), point, core_seconds(cores), cores))
            fitted->fewest_core_hours = point;
    }
}

static void add_curves(struct arena *arena, struct curve_laws *laws, const struct app_scaling *app,
                       struct curves curves) {
    for (const struct curve *curve = curves.at; curve < curves.at + curves.count; curve++) {
        bool weak = curve_is_weak(curve), enough = curve->points.count >= FEWEST_COUNTS_FOR_A_LAW;
        if (curve_counts_nodes(curve) || (weak ? !enough : curve->splits.count < 2)) continue;
        struct curve_law *fitted = ARENA_APPEND(arena, laws);
        fitted->curve = curve;
        for (size_t i = 0; i < app->leading.count; i++)
            fitted->leading |= app->leading.at[i] == curve;
        if (enough) fit(arena, fitted);
        if (!weak) find_cheapest(fitted);
    }
}

struct curve_laws curve_laws_fit(struct arena *arena, const struct scaling *scaling) {
    struct curve_laws laws = {0};
    for (size_t a = 0; a < scaling->count; a++) {
        const struct app_scaling *app = &scaling->at[a];
        for (size_t p = 0; p < app->problems.count; p++)
            add_curves(arena, &laws, app, app->problems.at[p].by_cores);
        add_curves(arena, &laws, app, app->weak);
    }
    return laws;
}
