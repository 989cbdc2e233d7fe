#include "models/eta.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/median.h"
#include "models/accuracy.h"
#include "models/forest.h"

static int by_cores(const void *a, const void *b) {
    return ((const struct example *)a)->row->cores - ((const struct example *)b)->row->cores;
}

static struct examples sorted_by_cores(struct arena *arena, const struct examples *examples) {
    struct examples sorted = *examples;
    sorted.at = memcpy(arena_new(arena, sorted.count, sizeof *sorted.at), examples->at,
                       sorted.count * sizeof *sorted.at);
    SORT(&sorted, by_cores);
    return sorted;
}

/* The lower median target of the twentieth of TRAIN, and at least five, that is nearest to CORES by
 * ratio, ties included. Those before ABOVE have fewer cores. */
static double median_near(const struct examples *train, size_t above, double cores, double *spare) {
    size_t wanted = MAX(5, train->count / 20), below = above, count = 0;
    for (double reach = 0; count < train->count;) {
        double down = below ? cores / train->at[below - 1].row->cores : INFINITY;
        double up = above < train->count ? train->at[above].row->cores / cores : INFINITY;
        if (count >= wanted && fmin(down, up) > reach) break;
        reach = fmin(down, up);
        spare[count++] = train->at[down < up ? --below : above++].target;
    }
    return gsl_stats_select(spare, 1, count, (count - 1) / 2);
}

static void predict_from_nearest(const struct task *task, double *predicted) {
    struct arena arena = {0};
    struct examples train = sorted_by_cores(&arena, &task->train);
    struct examples test = sorted_by_cores(&arena, &task->test);
    double *spare = arena_new(&arena, train.count, sizeof *spare), eta = NAN;
    for (size_t i = 0, above = 0; i < test.count; i++) {
        int cores = test.at[i].row->cores;
        while (above < train.count && train.at[above].row->cores < cores) above++;
        if (!i || cores != test.at[i - 1].row->cores)
            eta = median_near(&train, above, cores, spare);
        predicted[test.at[i].place] = eta;
    }
    arena_clear(&arena);
}

void eta_predict(const struct task *task, double *const etas[PREDICTOR_COUNT]) {
    for (size_t i = 0; i < task->test.count; i++) etas[BY_CYCLES][task->test.at[i].place] = 1;
    median_held_out(task, etas[BY_CONSTANT_ETA]);
    learn_held_out(forest_predict, task, etas[BY_LEARNED_ETA]);
    learn_held_out(predict_from_nearest, task, etas[BY_NEAREST_ETA]);
}

/* The logarithms of a model's median error factors. */
struct record {
    double pooled;
    struct numbers by_app;
};

/* The examples of an application lie together. */
static struct record record_of(struct arena *arena, const struct examples *examples,
                               const double *etas) {
    struct record record = {0};
    double *errors = arena_new(arena, examples->count, sizeof *errors);
    for (size_t i = 0, first = 0; i < examples->count; i++) {
        const struct example *example = &examples->at[i];
        errors[i] = log(error_factor(etas[i], example->target));
        if (i + 1 < examples->count && example[1].row->app == example->row->app) continue;
        *ARENA_APPEND(arena, &record.by_app) = median(&errors[first], i + 1 - first);
        first = i + 1;
    }
    record.pooled = median(errors, examples->count);
    return record;
}

/* A one-sided paired t-test over applications. */
static bool clearly_better(struct arena *arena, const struct record *rival,
                           const struct record *baseline) {
    enum { FEWEST_APPS = 4 };
    const double confidence = 0.975;
    size_t apps = rival->by_app.count;
    if (apps < FEWEST_APPS) return false;
    double *gains = arena_new(arena, apps, sizeof *gains);
    for (size_t i = 0; i < apps; i++) gains[i] = baseline->by_app.at[i] - rival->by_app.at[i];
    double standard_error = gsl_stats_sd(gains, 1, apps) / sqrt((double)apps);
    return gsl_stats_mean(gains, 1, apps) >
           standard_error * gsl_cdf_tdist_Pinv(confidence, (double)apps - 1);
}

void eta_choose(const struct task *task, double *predicted) {
    enum { INNER_FOLDS = 5, INNER_TREE_SHARE = 5 };
    struct arena arena = {0};
    struct task inner = {.columns = task->columns};
    for (size_t i = 0; i < task->train.count; i++) {
        *ARENA_APPEND(&arena, &inner.train) = task->train.at[i];
        inner.train.at[i].place = i;
    }
    inner.test = inner.train;
    inner.effort = (struct effort){MAX(task->effort.trees / INNER_TREE_SHARE, 5), INNER_FOLDS,
                                   inner.train.count, true};
    double *etas[PREDICTOR_COUNT] = {0};
    for (size_t p = BY_CYCLES; p <= BY_NEAREST_ETA; p++)
        etas[p] = predictions_new(&arena, inner.train.count);
    eta_predict(&inner, etas);

    struct record baseline = record_of(&arena, &inner.train, etas[BY_CONSTANT_ETA]);
    size_t choice = BY_CONSTANT_ETA;
    /* Where the call is close, a rival wins just those folds whose held-out application it suits
     * worst, and the choice does worse than either. So the gain must be large. */
    double to_beat = baseline.pooled / 3;
    for (size_t p = BY_CYCLES; p <= BY_NEAREST_ETA; p++) {
        struct record rival = record_of(&arena, &inner.train, etas[p]);
        if (rival.pooled < to_beat && clearly_better(&arena, &rival, &baseline)) {
            choice = p;
            to_beat = rival.pooled;
        }
    }
    for (size_t i = 0; i < task->test.count; i++)
        predicted[task->test.at[i].place] = (double)choice;
    arena_clear(&arena);
}
