/* Each configuration's median time, with how much that median would vary if it were measured again.
 */
#pragma once

#include "store/good_runs.h"

struct timed {
    const struct dataset_row *row;
    double seconds, runs;
    /* Of the logarithm of one run's time, and its degrees of freedom; both 0 if it is unknown. */
    double variance, freedom;
};

/* In the order of a dataset's rows. */
struct timed_list LIST_OF(struct timed);

/* The variance of the logarithm of TIMED's median, if that of one run is VARIANCE. */
double median_variance(const struct timed *timed, double variance);

/* DATASET's rows of MACHINE and VARIANT; NULL stands for any. A row's noise is taken from RUNS if
 * they hold the runs behind it, and otherwise from its `runs` and `spread`. */
struct timed_list timed_rows(struct arena *arena, const struct dataset *dataset,
                             const struct good_runs *runs, const char *machine,
                             const char *variant);

/* The configurations that CAMPAIGN ran, each by its newest build. NULL stands for every campaign.
 */
struct timed_list timed_runs(struct arena *arena, const struct good_runs *runs,
                             const char *campaign);
