/* What the study's models may know of each run. No runtime enters it. */
#pragma once

#include "models/learning.h"

/* Nodes, cores, ranks and threads come first. Each counter follows, per instruction, or per cycle
 * in a dataset without instructions. */
enum { CONFIGURATION_COLUMNS = 4 };

struct machine_profile {
    enum basis basis;
    bool has_cycles, has_clock;
    struct indexes columns; /* those that it has any value in */
};

struct profiles {
    const struct dataset *dataset;
    size_t cycles, divisor; /* counters, or DATASET_NONE */
    size_t width;
    float *features;    /* `width` for each row */
    double *analytic_s; /* for each row; NAN where its machine's basis is missing */
    struct machine_profile *machines;
};

struct profiles profiles_of(struct arena *arena, const struct dataset *dataset);

size_t profile_place(const struct profiles *profiles, const struct dataset_row *row);

/* The frequency that ROW asked for, or else its machine's clock. */
double profile_clock_ghz(const struct profiles *profiles, const struct dataset_row *row);

/* ROW as an example of TARGET, whose prediction goes to PLACE. */
struct example profile_example(const struct profiles *profiles, const struct dataset_row *row,
                               double target, size_t place);

/* The rows of MACHINE that have an analytic time, as examples of eta, placed from its first row. */
struct examples profile_etas(struct arena *arena, const struct profiles *profiles, size_t machine);
