/* Rates and ratios derived from a dataset's counters. */
#pragma once

#include <math.h>

#include "core/text.h"
#include "store/dataset.h"

enum metric_use {
    METRIC_NUMBER,
    METRIC_SHARE, /* 0 to 1 */
    METRIC_TERM,  /* only a part of later formulas */
};

struct derived_metric {
    const char *name;  /* its column in derived.csv, and its name in formulas */
    const char *title; /* with its unit */
    enum metric_use use;
    struct words formulas; /* those that gave a value to some row */
    struct words remarks;  /* one for each formula: its limits, or "" */
    double *values;        /* for each of the dataset's rows; NAN where it is unknown */
};

/* Only metrics that some row has. */
struct derived LIST_OF(struct derived_metric);

static inline const struct derived_metric *derived_find(const struct derived *derived,
                                                        const char *name) {
    for (size_t i = 0; i < derived->count; i++)
        if (text_equal(derived->at[i].name, name)) return &derived->at[i];
    return NULL;
}
