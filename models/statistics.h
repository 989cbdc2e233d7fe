/* Statistics that assume no distribution. Values must not be NAN. */
#pragma once

#include "store/accuracy.h"

struct signed_rank {
    double w; /* the smaller rank sum */
    double p; /* two-sided; NAN if every difference is zero */
};

/* Wilcoxon's test: zeros are dropped, ties get their mid-rank, and p is from the normal
 * approximation, corrected for ties and not for continuity. */
struct signed_rank wilcoxon(const double *differences, size_t count);

/* The median of (x[i] + x[j]) / 2 over i <= j, exactly, without forming the pairs. */
double hodges_lehmann(const double *values, size_t count);

/* A value, and the group whose other values it is not independent of. */
struct grouped {
    double value;
    size_t group;
};

/* An interval for the quantile SHARE, or for the mean, from drawing whole groups at random with a
 * fixed seed. Groups are numbered from 0 to GROUPS - 1, and none is empty. */
struct interval bootstrap_quantile(const struct grouped *ascending, size_t count, size_t groups,
                                   double share);
struct interval bootstrap_mean(const double *one_per_group, size_t groups);
