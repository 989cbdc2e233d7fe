#include "models/scaling.h"

#include <math.h>
#include <stdlib.h>

#include "core/text.h"
#include "models/contrasts.h"
#include "models/curve.h"
#include "models/points.h"
#include "models/weak.h"

struct analysis {
    struct arena *arena;
    const struct dataset *dataset;
    bool *on_strong_curve, *on_weak_curve_by_nodes; /* for each row */
};

/* An application's metric serves only if every row has it, since two yardsticks cannot be mixed. */
static struct yardstick choose_yardstick(const struct dataset *dataset, struct points points) {
    const struct dataset_row *named = NULL;
    for (size_t i = 0; i < points.count && !named; i++)
        if (*points.at[i].row->metric && !text_equal(points.at[i].row->metric, "runtime_s"))
            named = points.at[i].row;
    if (!named) return (struct yardstick){0};

    size_t figure = dataset_find_figure(dataset, named->metric);
    for (size_t i = 0; i < points.count; i++) {
        const struct dataset_row *row = points.at[i].row;
        bool agrees =
            !*row->metric || (row->metric == named->metric &&
                              row->metric_lower_is_better == named->metric_lower_is_better);
        if (figure == DATASET_NONE || !agrees || !(row->figures[figure] > 0))
            return (struct yardstick){.unusable = named->metric};
    }
    return (struct yardstick){named->metric, !named->metric_lower_is_better, NULL};
}

static void measure(const struct dataset *dataset, struct yardstick yardstick,
                    struct points points) {
    size_t figure =
        yardstick.figure ? dataset_find_figure(dataset, yardstick.figure) : DATASET_NONE;
    for (size_t i = 0; i < points.count; i++) {
        struct point *point = &points.at[i];
        point->figure = yardstick.figure;
        point->value = yardstick.figure ? point->row->figures[figure] : point->row->runtime_s;
        point->speed = yardstick.higher_is_better ? point->value : 1 / point->value;
        point->node_hours = point->row->nodes * point->row->runtime_s / 3600;
    }
}

static void add_energy_choice(struct arena *arena, struct problem *problem, struct points points) {
    struct energy_choice choice = {0};
    for (size_t i = 0; i < points.count; i++) {
        const struct point *point = &points.at[i];
        if (!(point->row->energy_j > 0)) continue;
        if (!choice.candidates++) choice.thriftiest = choice.fastest = *point;
        if (point->row->energy_j < choice.thriftiest.row->energy_j) choice.thriftiest = *point;
        if (point->speed > choice.fastest.speed) choice.fastest = *point;
    }
    if (choice.candidates) *ARENA_APPEND(arena, &problem->energy) = choice;
}

/* RUNS are one variant of PROBLEM on one machine. */
static void add_curves(struct analysis *analysis, struct problem *problem, struct points runs) {
    struct arena *arena = analysis->arena;
    *ARENA_APPEND(arena, &problem->by_nodes) = curve_strong(arena, STRONG_BY_NODES, runs);
    struct fillings fillings = points_by_filling(arena, analysis->dataset, runs);
    for (size_t i = 0; i < fillings.count; i++) {
        struct curve *curve = ARENA_APPEND(arena, &problem->by_cores);
        *curve = curve_strong(arena, STRONG_BY_CORES, fillings.at[i].points);
        curve->under_filled_to = fillings.at[i].under_filled_to;
        curve->splits = fillings.at[i].points;
        for (size_t k = 0; k < curve->splits.count && curve->points.count > 1; k++)
            analysis->on_strong_curve[curve->splits.at[k].row - analysis->dataset->rows.at] = true;
    }
}

static void add_problem(struct analysis *analysis, struct app_scaling *app, struct points points) {
    struct problem *problem = ARENA_APPEND(analysis->arena, &app->problems);
    FOR_EACH_GROUP (machine, points, order_by_machine) {
        add_energy_choice(analysis->arena, problem, machine);
        FOR_EACH_GROUP (runs, machine, order_by_machine_and_variant)
            add_curves(analysis, problem, runs);
    }
    problem->example = curve_baseline(&problem->by_cores.at[0]);
}

/* Alone, a point would be its own baseline, and look perfectly efficient. */
static void drop_lone_points(struct analysis *analysis, struct app_scaling *app) {
    const struct dataset_row *rows = analysis->dataset->rows.at;
    for (size_t i = 0; i < app->weak_by_nodes.count; i++) {
        const struct points *points = &app->weak_by_nodes.at[i].points;
        for (size_t k = 0; k < points->count; k++)
            analysis->on_weak_curve_by_nodes[points->at[k].row - rows] = true;
    }
    for (size_t p = 0; p < app->problems.count; p++) {
        struct curves *curves = &app->problems.at[p].by_nodes;
        size_t kept = 0;
        for (size_t i = 0; i < curves->count; i++) {
            const struct curve *curve = &curves->at[i];
            if (curve->points.count > 1 ||
                !analysis->on_weak_curve_by_nodes[curve_baseline(curve) - rows])
                curves->at[kept++] = *curve;
        }
        curves->count = kept;
    }
}

/* Longer is better; then strong scaling, full nodes, the default variant and more work. */
static int order_by_claim_to_lead(const void *first, const void *second) {
    const struct curve *a = *(const struct curve *const *)first;
    const struct curve *b = *(const struct curve *const *)second;
    const int orders[] = {
        order_by_machine(a->points.at, b->points.at),
        ORDER_OF(b->points.count, a->points.count),
        ORDER_OF(a->kind, b->kind),
        ORDER_OF(a->under_filled_to, b->under_filled_to),
        order_by_variant(a->points.at, b->points.at),
        order_by_problem(b->points.at, a->points.at),
        ORDER_OF(curve_baseline(a), curve_baseline(b)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i]) return orders[i];
    return 0;
}

static void choose_leading_curves(struct arena *arena, struct app_scaling *app) {
    struct LIST_OF(const struct curve *) all = {0};
    for (size_t p = 0; p < app->problems.count; p++) {
        struct problem *problem = &app->problems.at[p];
        for (size_t i = 0; i < problem->by_nodes.count; i++)
            problem->by_nodes.at[i].problem = problem;
        for (size_t i = 0; i < problem->by_cores.count; i++) {
            problem->by_cores.at[i].problem = problem;
            *APPEND(&all) = &problem->by_cores.at[i];
        }
    }
    for (size_t i = 0; i < app->weak.count; i++) *APPEND(&all) = &app->weak.at[i];
    SORT(&all, order_by_claim_to_lead);
    for (size_t i = 0; i < all.count; i++)
        if (!i || order_by_machine(all.at[i - 1]->points.at, all.at[i]->points.at))
            *ARENA_APPEND(arena, &app->leading) = all.at[i];
    free(all.at);
}

static struct app_scaling analyse_app(struct analysis *analysis, struct points points) {
    struct app_scaling app = {.name = points.at[0].row->app,
                              .yardstick = choose_yardstick(analysis->dataset, points)};
    measure(analysis->dataset, app.yardstick, points);
    FOR_EACH_GROUP (equal_work, points, order_by_problem) add_problem(analysis, &app, equal_work);
    find_weak_curves(analysis->arena, analysis->dataset, &app, points, analysis->on_strong_curve);
    drop_lone_points(analysis, &app);
    find_contrasts(analysis->arena, analysis->dataset, &app, points);
    choose_leading_curves(analysis->arena, &app);
    return app;
}

static int order_by_app(const struct point *a, const struct point *b) {
    return ORDER_OF(a->row->app_id, b->row->app_id);
}

struct scaling scaling_analyse(struct arena *arena, const struct dataset *dataset) {
    struct analysis analysis = {arena, dataset, arena_new(arena, dataset->rows.count, sizeof(bool)),
                                arena_new(arena, dataset->rows.count, sizeof(bool))};
    struct points all = {0};
    for (size_t i = 0; i < dataset->rows.count; i++)
        if (!dataset_row_has_flag(&dataset->rows.at[i], "older-build"))
            APPEND(&all)->row = &dataset->rows.at[i];

    struct scaling scaling = {0};
    FOR_EACH_GROUP (points, all, order_by_app)
        *ARENA_APPEND(arena, &scaling) = analyse_app(&analysis, points);
    free(all.at);
    return scaling;
}
