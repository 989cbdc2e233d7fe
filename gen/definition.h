/* A configuration's id: a hash of all that decides its results, and of nothing else. Timeouts,
 * figures and kept files are left out, so that editing them runs nothing again. */
#pragma once

#include "store/plan.h"

/* Set `plan`, and leave the rest zeroed. */
struct definer {
    struct plan *plan;
    struct index shapes;
    struct LIST_OF(uint64_t) maps; /* a hash of each shape's placement */
};

/* Set CONFIGURATION's ids, and add the files that it reads to the plan's sources. */
int configuration_define(struct definer *definer, struct configuration *configuration,
                         struct error *err);

void definer_clear(struct definer *definer);
