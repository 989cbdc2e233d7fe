/* The time of each good run in a runs.csv, those of earlier builds included. */
#pragma once

#include "store/dataset.h"

struct good_run {
    const struct dataset_row *row; /* its configuration alone */
    const char *campaign, *binary, *started;
    double seconds;
    bool superseded;
};

/* A zeroed one is empty. */
struct good_runs {
    struct LIST_OF(struct good_run) list; /* in the order of a dataset's rows */
    struct dataset *configurations;       /* owns all the memory; NULL if no table was read */
};

/* Read PATH. A table with no `status` column is not perfcamp's runs.csv, and leaves RUNS empty.
 * Call good_runs_clear() whether or not this fails. */
int good_runs_load(struct good_runs *runs, const char *path, struct error *err);
void good_runs_clear(struct good_runs *runs);
