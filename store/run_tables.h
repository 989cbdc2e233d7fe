/* What runs.csv and gaps.csv, beside a dataset, say about how its campaigns went. */
#pragma once

#include "store/dataset.h"

/* One machine's runs that have one status. */
struct run_tally {
    const char *machine, *status;
    size_t runs;
    double node_hours;
    const char *first_start, *last_start; /* "" if unknown */
};

/* One application's runs on one machine that are missing for one cause. */
struct gap {
    const char *machine, *app, *cause;
    size_t configurations, runs;
    const char *size, *cores, *detail, *log, *rerun; /* of the first such configuration */
};

struct run_tables {
    bool has_gaps_file;
    struct LIST_OF(struct run_tally) tallies;
    struct LIST_OF(struct gap) gaps; /* most runs first */
};

/* Fill the zeroed TABLES, in ARENA. Either file may be absent, and a runs.csv with no `status`
 * column is taken for someone else's. */
int run_tables_load(struct arena *arena, struct run_tables *tables, const char *dataset_path,
                    struct error *err);
