#include "models/noise.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/median.h"
#include "core/text.h"

/* Times that agree better than this were rounded, or lucky. */
static const double FINEST_DEVIATION = 0.001;

double median_variance(const struct timed *timed, double variance) {
    /* The median of one or two runs is their mean; that of many is less efficient. */
    double inefficiency = timed->runs < 3 ? 1 : timed->runs < 5 ? 1.35 : M_PI / 2;
    return inefficiency * variance / timed->runs;
}

static void set_noise(struct timed *timed, double deviation, double freedom) {
    timed->variance = pow(fmax(deviation, FINEST_DEVIATION), 2);
    timed->freedom = freedom;
}

/* The outer sixth at each end is winsorised, as in Yuen's test, so that one disturbed run among
 * many hides no change. SECONDS is overwritten. */
static struct timed summarise(const struct dataset_row *row, struct numbers seconds) {
    size_t count = seconds.count, cut = count / 6;
    struct timed timed = {row, median(seconds.at, count), .runs = (double)count};
    if (count < 2) return timed;
    double low = seconds.at[cut], high = seconds.at[count - 1 - cut];
    for (size_t i = 0; i < count; i++) seconds.at[i] = log(fmin(fmax(seconds.at[i], low), high));
    double freedom = (double)(count - 2 * cut - 1);
    set_noise(&timed, gsl_stats_sd(seconds.at, 1, count) * (timed.runs - 1) / freedom, freedom);
    return timed;
}

/* From the range alone: n normal values span about twice Blom's score for the largest. */
static struct timed summarise_row(const struct dataset_row *row) {
    struct timed timed = {row, row->runtime_s, .runs = row->runs >= 1 ? fmin(row->runs, 1e6) : 1};
    if (timed.runs < 2 || isnan(row->spread)) return timed;
    double span = 2 * gsl_cdf_ugaussian_Pinv((timed.runs - 0.375) / (timed.runs + 0.25));
    set_noise(&timed, 2 * asinh(row->spread / 2) / span, pow(timed.runs - 1, 0.9));
    return timed;
}

static bool allows(const char *wanted, const char *name) {
    return !wanted || text_equal(wanted, name);
}

struct timed_list timed_rows(struct arena *arena, const struct dataset *dataset,
                             const struct good_runs *runs, const char *machine,
                             const char *variant) {
    struct timed_list list = {0};
    struct timed_list finer = timed_runs(arena, runs, NULL);
    for (size_t i = 0, next = 0; i < dataset->rows.count; i++) {
        const struct dataset_row *row = &dataset->rows.at[i];
        if (!allows(machine, row->machine) || !allows(variant, row->variant)) continue;
        if (dataset_row_has_flag(row, "older-build")) continue;
        while (next < finer.count && dataset_row_order(finer.at[next].row, row) < 0) next++;
        const struct timed *found = next < finer.count ? &finer.at[next] : NULL;
        /* A saved dataset may lie beside a runs.csv that has since been merged again. */
        bool behind = found && !dataset_row_order(found->row, row) &&
                      fabs(found->seconds / row->runtime_s - 1) < 1e-6 &&
                      !islessgreater(found->runs, row->runs);
        struct timed *timed = ARENA_APPEND(arena, &list);
        *timed = behind ? *found : summarise_row(row);
        timed->row = row;
    }
    return list;
}

static bool is_newer(const struct good_run *run, const struct good_run *other) {
    if (run->superseded != other->superseded) return other->superseded;
    return strcmp(run->started, other->started) > 0;
}

/* Put in SECONDS the times of the newest build among one configuration's runs, FIRST to END. */
static void newest_times(struct numbers *seconds, const struct good_run *first,
                         const struct good_run *end, const char *campaign) {
    const struct good_run *newest = NULL;
    for (const struct good_run *run = first; run < end; run++)
        if (allows(campaign, run->campaign) && (!newest || is_newer(run, newest))) newest = run;
    seconds->count = 0;
    for (const struct good_run *run = first; newest && run < end; run++)
        if (allows(campaign, run->campaign) && run->superseded == newest->superseded &&
            (!run->superseded || text_equal(run->binary, newest->binary)))
            *APPEND(seconds) = run->seconds;
}

struct timed_list timed_runs(struct arena *arena, const struct good_runs *runs,
                             const char *campaign) {
    struct timed_list list = {0};
    struct numbers seconds = {0};
    const struct good_run *all = runs->list.at;
    for (size_t first = 0, end = 0; first < runs->list.count; first = end) {
        while (end < runs->list.count && !dataset_row_order(all[first].row, all[end].row)) end++;
        newest_times(&seconds, &all[first], &all[end], campaign);
        if (seconds.count) *ARENA_APPEND(arena, &list) = summarise(all[first].row, seconds);
    }
    free(seconds.at);
    return list;
}
