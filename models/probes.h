/* The few runs on a new machine that carry a study to it. */
#pragma once

#include "store/dataset.h"

struct probes {
    bool *chosen; /* for each planned configuration */
    /* Their share of the full cost, going by the measured machine's times, among the problems that
     * it ran; NAN if it ran none. */
    double node_hour_share, core_hour_share;
    struct words uncarried; /* the problems that it never ran, which leave nothing to carry */
};

/* Choose at most EACH of the COUNT PLANNED configurations of every application, size and variant,
 * so that `predict` can carry the rest from the machine numbered LIKE in DATASET. PLANNED needs
 * only a query's columns but the machine, and `size_per_rank`. The result lives in ARENA. */
struct probes probes_choose(struct arena *arena, const struct dataset *dataset, size_t like,
                            const struct dataset_row *planned, size_t count, size_t each);
