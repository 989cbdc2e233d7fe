#include "models/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/median.h"
#include "core/memory.h"

static int by_magnitude(const void *a, const void *b) {
    double x = fabs(*(const double *)a), y = fabs(*(const double *)b);
    return (x > y) - (x < y);
}

struct signed_rank wilcoxon(const double *differences, size_t count) {
    struct numbers ranked = {0};
    for (size_t i = 0; i < count; i++)
        if (differences[i] != 0) *APPEND(&ranked) = differences[i];
    SORT(&ranked, by_magnitude);

    double n = (double)ranked.count, positive = 0, variance = n * (n + 1) * (2 * n + 1) / 24;
    for (size_t first = 0, end; first < ranked.count; first = end) {
        double above_zero = 0;
        for (end = first; end < ranked.count && !by_magnitude(&ranked.at[first], &ranked.at[end]);
             end++)
            above_zero += ranked.at[end] > 0;
        double tied = (double)(end - first);
        positive += above_zero * (double)(first + 1 + end) / 2;
        variance -= (tied * tied * tied - tied) / 48;
    }
    free(ranked.at);
    if (n == 0) return (struct signed_rank){0, NAN};
    double total = n * (n + 1) / 2, w = fmin(positive, total - positive);
    return (struct signed_rank){w, 2 * gsl_cdf_ugaussian_P((w - total / 2) / sqrt(variance))};
}

/* Of the sums x[i] + x[j] over i <= j. */
struct around_pivot {
    size_t up_to;        /* how many are at most the pivot */
    double below, above; /* the largest of those, and the smallest of the rest */
};

static struct around_pivot sums_around(const double *ascending, size_t count, double pivot) {
    const double *x = ascending;
    struct around_pivot sums = {0, -INFINITY, INFINITY};
    for (size_t i = 0, end = count; i < count && i <= end; i++) {
        while (end > i && x[i] + x[end - 1] > pivot) end--;
        sums.up_to += end - i;
        if (end > i) sums.below = MAX(sums.below, x[i] + x[end - 1]);
        if (end < count) sums.above = MIN(sums.above, x[i] + x[end]);
    }
    return sums;
}

double hodges_lehmann(const double *values, size_t count) {
    if (!count) return NAN;
    double *sorted = memcpy(memory_new(count, sizeof *sorted), values, count * sizeof *sorted);
    values_sort(sorted, count);
    /* Bisect for the lower middle sum. Each bound moves to a sum, so they end by meeting. */
    size_t pairs = count * (count + 1) / 2;
    double low = 2 * sorted[0], high = 2 * sorted[count - 1];
    while (low < high) {
        double pivot = fmin(low / 2 + high / 2, nextafter(high, low));
        struct around_pivot sums = sums_around(sorted, count, pivot);
        if (sums.up_to > (pairs - 1) / 2)
            high = sums.below;
        else
            low = sums.above;
    }
    struct around_pivot sums = sums_around(sorted, count, low);
    free(sorted);
    return (low + (sums.up_to > pairs / 2 ? low : sums.above)) / 4;
}

/* A statistic of the data in which each group occurs TIMES[group] times. */
typedef double statistic(const void *data, const size_t *times, size_t groups);

static struct interval bootstrap(statistic *measure, const void *data, size_t groups) {
    if (groups < FEWEST_APPS_FOR_INTERVAL) return (struct interval){NAN, NAN};
    enum { MOST_DRAWS = 1000, FEWEST_DRAWS = 200, MANY_GROUPS = 1000 };
    size_t draws = groups < MANY_GROUPS ? MOST_DRAWS : FEWEST_DRAWS;
    double results[MOST_DRAWS];
    size_t *times = memory_new(groups, sizeof *times);
    gsl_rng *generator = memory_checked(gsl_rng_alloc(gsl_rng_taus2));
    gsl_rng_set(generator, 1);
    for (size_t draw = 0; draw < draws; draw++) {
        memset(times, 0, groups * sizeof *times);
        for (size_t i = 0; i < groups; i++)
            times[(size_t)(gsl_rng_uniform(generator) * (double)groups)]++;
        results[draw] = measure(data, times, groups);
    }
    gsl_rng_free(generator);
    free(times);
    return (struct interval){quantile(results, draws, 0.025), quantile(results, draws, 0.975)};
}

static double weighted_mean(const void *data, const size_t *times, size_t groups) {
    const double *values = data;
    double sum = 0;
    for (size_t i = 0; i < groups; i++) sum += (double)times[i] * values[i];
    return sum / (double)groups;
}

struct interval bootstrap_mean(const double *one_per_group, size_t groups) {
    return bootstrap(weighted_mean, one_per_group, groups);
}

/* A draw's quantile lies near the data's own, so the search for it starts there. */
struct quantile_search {
    const struct grouped *ascending;
    double share;
    size_t start;
    size_t *sizes, *before_start; /* of each group */
};

static double weighted_quantile(const void *data, const size_t *times, size_t groups) {
    const struct quantile_search *search = data;
    size_t total = 0, before = 0;
    for (size_t i = 0; i < groups; i++) {
        total += times[i] * search->sizes[i];
        before += times[i] * search->before_start[i];
    }
    double position = search->share * (double)(total - 1), neighbours[2];
    size_t ranks[2] = {(size_t)position, (size_t)ceil(position)};
    const struct grouped *at = &search->ascending[search->start];
    for (size_t i = 0; i < 2; i++) {
        while (before > ranks[i]) before -= times[(--at)->group];
        while (before + times[at->group] <= ranks[i]) before += times[(at++)->group];
        neighbours[i] = at->value;
    }
    return neighbours[0] + (position - floor(position)) * (neighbours[1] - neighbours[0]);
}

struct interval bootstrap_quantile(const struct grouped *ascending, size_t count, size_t groups,
                                   double share) {
    if (!count) return (struct interval){NAN, NAN};
    struct quantile_search search = {ascending, share, (size_t)(share * (double)(count - 1)),
                                     memory_new(groups, sizeof(size_t)),
                                     memory_new(groups, sizeof(size_t))};
    for (size_t i = 0; i < count; i++) {
        search.sizes[ascending[i].group]++;
        search.before_start[ascending[i].group] += i < search.start;
    }
    struct interval interval = bootstrap(weighted_quantile, &search, groups);
    free(search.sizes);
    free(search.before_start);
    return interval;
}
