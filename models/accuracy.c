#include "models/accuracy.h"

#include <math.h>
#include <stdlib.h>

#include "core/index.h"
#include "core/median.h"
#include "models/statistics.h"

static const struct interval NO_INTERVAL = {NAN, NAN};

/* Values in ascending order, with their applications numbered from 0. */
struct ranking {
    struct grouped *ascending;
    double *values, *app_medians;
    size_t count, apps;
    struct arena arena;
};

static int by_value(const void *a, const void *b) {
    double x = ((const struct grouped *)a)->value, y = ((const struct grouped *)b)->value;
    return (x > y) - (x < y);
}

static void find_app_medians(struct ranking *ranking) {
    struct numbers *lists = arena_new(&ranking->arena, ranking->apps, sizeof *lists);
    for (size_t i = 0; i < ranking->count; i++)
        *ARENA_APPEND(&ranking->arena, &lists[ranking->ascending[i].group]) = ranking->values[i];
    ranking->app_medians = arena_new(&ranking->arena, ranking->apps, sizeof(double));
    for (size_t app = 0; app < ranking->apps; app++)
        ranking->app_medians[app] = quantile_of_sorted(lists[app].at, lists[app].count, 0.5);
}

static struct ranking rank(const double *values, const size_t *apps, size_t count) {
    struct ranking ranking = {0};
    ranking.ascending = arena_new(&ranking.arena, count, sizeof *ranking.ascending);
    ranking.values = arena_new(&ranking.arena, count, sizeof *ranking.values);
    struct index seen = {0};
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            ranking.ascending[ranking.count++] =
                (struct grouped){values[i], index_add_bytes(&seen, &apps[i], sizeof *apps)};
    ranking.apps = seen.keys.count;
    index_clear(&seen);
    qsort(ranking.ascending, ranking.count, sizeof *ranking.ascending, by_value);
    for (size_t i = 0; i < ranking.count; i++) ranking.values[i] = ranking.ascending[i].value;
    find_app_medians(&ranking);
    return ranking;
}

static struct interval interval_of(const struct ranking *ranking, double share) {
    return bootstrap_quantile(ranking->ascending, ranking->count, ranking->apps, share);
}

double error_factor(double predicted, double actual) {
    return fmax(predicted / actual, actual / predicted);
}

struct accuracy accuracy_of(const double *factors, const size_t *apps, size_t count,
                            bool with_intervals) {
    struct ranking ranking = rank(factors, apps, count);
    double sum = 0;
    for (size_t app = 0; app < ranking.apps; app++) sum += ranking.app_medians[app];
    struct accuracy accuracy = {
        .n = ranking.count,
        .apps = ranking.apps,
        .median = quantile_of_sorted(ranking.values, ranking.count, 0.5),
        .p90 = quantile_of_sorted(ranking.values, ranking.count, 0.9),
        .macro = ranking.apps ? sum / (double)ranking.apps : NAN,
        .median_interval = with_intervals ? interval_of(&ranking, 0.5) : NO_INTERVAL,
        .p90_interval = with_intervals ? interval_of(&ranking, 0.9) : NO_INTERVAL,
        .macro_interval =
            with_intervals ? bootstrap_mean(ranking.app_medians, ranking.apps) : NO_INTERVAL,
    };
    arena_clear(&ranking.arena);
    return accuracy;
}

struct paired_test paired_test_of(const double *first, const double *second, const size_t *apps,
                                  size_t count, bool with_interval) {
    double *differences = memory_new(count, sizeof *differences);
    for (size_t i = 0; i < count; i++) differences[i] = first[i] - second[i];
    struct ranking ranking = rank(differences, apps, count);
    free(differences);

    struct signed_rank signed_rank = wilcoxon(ranking.values, ranking.count);
    struct paired_test test = {
        .n = ranking.count,
        .apps = ranking.apps,
        .w = signed_rank.w,
        .p = signed_rank.p,
        .hodges_lehmann = hodges_lehmann(ranking.values, ranking.count),
        .median = quantile_of_sorted(ranking.values, ranking.count, 0.5),
        .median_interval = with_interval ? interval_of(&ranking, 0.5) : NO_INTERVAL,
    };
    for (size_t i = 0; i < ranking.count; i++) test.first_better += ranking.values[i] < 0;
    for (size_t i = 0; i < ranking.apps; i++) test.apps_first_better += ranking.app_medians[i] < 0;
    arena_clear(&ranking.arena);
    return test;
}
