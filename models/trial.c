#include "models/trial.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "core/median.h"
#include "core/parallel.h"
#include "models/accuracy.h"
#include "models/learning.h"

void trial_enter(struct arena *arena, struct trial *trial, enum predictor first,
                 enum predictor last) {
    for (size_t p = first; p <= last; p++)
        trial->predicted[p] = predictions_new(arena, trial->count);
}

struct trial trial_part(const struct trial *whole, size_t first, size_t count) {
    struct trial part = {.count = count, .rows = whole->rows + first};
    for (size_t p = 0; p < PREDICTOR_COUNT; p++)
        if (whole->predicted[p]) part.predicted[p] = whole->predicted[p] + first;
    return part;
}

/* Each predictor is a job, and then each pair. */
struct scoring {
    struct trial *trial;
    const enum predictor (*pairs)[2];
    struct comparison *comparisons;
    size_t *apps;
    bool with_intervals;
};

static double *factors_of(const struct trial *trial, size_t predictor) {
    double *factors = memory_new(trial->count, sizeof *factors);
    for (size_t i = 0; i < trial->count; i++)
        factors[i] = trial->predicted[predictor]
                         ? error_factor(trial->predicted[predictor][i], trial->rows[i]->runtime_s)
                         : NAN;
    return factors;
}

static void score(void *context, size_t job) {
    const struct scoring *scoring = context;
    struct trial *trial = scoring->trial;
    if (job < PREDICTOR_COUNT) {
        double *factors = factors_of(trial, job);
        trial->accuracy[job] =
            accuracy_of(factors, scoring->apps, trial->count, scoring->with_intervals);
        free(factors);
        return;
    }
    size_t pair = job - PREDICTOR_COUNT;
    struct comparison *comparison = &scoring->comparisons[pair];
    double *first = factors_of(trial, comparison->first = scoring->pairs[pair][0]);
    double *second = factors_of(trial, comparison->second = scoring->pairs[pair][1]);
    comparison->test =
        paired_test_of(first, second, scoring->apps, trial->count, scoring->with_intervals);
    size_t both = 0;
    for (size_t i = 0; i < trial->count; i++)
        if (isfinite(first[i] - second[i])) {
            first[both] = first[i];
            second[both++] = second[i];
        }
    comparison->first_median = median(first, both);
    comparison->second_median = median(second, both);
    free(first);
    free(second);
}

void trial_score(struct arena *arena, struct trial *trial, const enum predictor (*pairs)[2],
                 size_t pair_count, bool with_intervals) {
    struct scoring scoring = {trial, pairs, memory_new(pair_count, sizeof *scoring.comparisons),
                              memory_new(trial->count, sizeof *scoring.apps), with_intervals};
    for (size_t i = 0; i < trial->count; i++) scoring.apps[i] = trial->rows[i]->app_id;
    parallel_for(PREDICTOR_COUNT + pair_count, score, &scoring);
    for (size_t i = 0; i < pair_count; i++)
        if (scoring.comparisons[i].test.n)
            *ARENA_APPEND(arena, &trial->comparisons) = scoring.comparisons[i];
    free(scoring.comparisons);
    free(scoring.apps);
}

struct distribution distribution_of(const double *values, size_t count) {
    double *known = memory_new(count, sizeof *known);
    size_t n = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && values[i] > 0) known[n++] = values[i];
    values_sort(known, n);
    struct distribution distribution = {
        .n = n,
        .least = quantile_of_sorted(known, n, 0),
        .lower_quartile = quantile_of_sorted(known, n, 0.25),
        .median = quantile_of_sorted(known, n, 0.5),
        .upper_quartile = quantile_of_sorted(known, n, 0.75),
        .most = quantile_of_sorted(known, n, 1),
    };
    for (size_t i = 0; i < n; i++) known[i] = log10(known[i]);
    distribution.sd_log10 = n > 1 ? gsl_stats_sd(known, 1, n) : NAN;
    free(known);
    return distribution;
}
