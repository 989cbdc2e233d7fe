/* How good predictions were. An error factor is max(predicted / actual, actual / predicted). */
#pragma once

#include <stddef.h>

/* 95%, from a bootstrap over applications. Both ends are NAN where there is none. */
struct interval {
    double low, high;
};

enum { FEWEST_APPS_FOR_INTERVAL = 5 };

/* The factors are NAN where n is 0. */
struct accuracy {
    size_t n, apps;
    double median, p90; /* over all rows */
    double macro;       /* the mean of the applications' medians */
    struct interval median_interval, p90_interval, macro_interval;
};

/* Of the differences d = first error factor - second: negative favours the first. */
struct paired_test {
    size_t n, first_better, apps, apps_first_better;
    double w, p;           /* Wilcoxon's; these take rows to be independent */
    double hodges_lehmann; /* the typical d */
    double median;
    struct interval median_interval;
};
