/* Reasons to doubt a dataset's rows. */
#pragma once

#include "store/dataset.h"

/* Runs whose times differ by more than this share of their median are noisy. */
#define NOISY_SPREAD 0.1

/* Start-up is a large part of a run that takes fewer seconds than this. */
#define SHORT_RUN_S 0.5

struct doubt {
    const char *name; /* a flag of docs/results.md, or unpinned, noisy or short */
    size_t rows;
    const struct dataset_row *example;
};

struct doubts {
    struct LIST_OF(struct doubt) list; /* most rows first */
    size_t repeated_rows, single_run_rows;
    double median_spread, p90_spread; /* over the repeated rows */
};

/* Add the names of ROW's doubts: its flags, and those that follow from its other columns. */
void row_doubts(struct arena *arena, struct words *names, const struct dataset_row *row);

/* Whether ROW's time, and not only its counts, may be wrong. */
bool row_time_is_doubtful(const struct dataset_row *row);
