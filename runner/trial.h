/* Whether events really count, which only adding, starting and reading them can show. */
#pragma once

#include "store/schema.h"

/* Count EVENTS (each column, and its event) as one set, on a moment's work on this node. Adds to
 * UNCOUNTED each column that gave no count, with the reason. ENVIRONMENT may be NULL for this
 * program's own. Needs interrupt_hold(). Fails only if the trial itself cannot run. */
int events_try(struct arena *arena, const struct pairs *events, const struct words *environment,
               struct pairs *uncounted, struct error *err);

/* Such as "PAPI_TOT_CYC, PAPI_TOT_INS: PAPI finds no counters here". */
const char *uncounted_describe(struct arena *arena, const struct pairs *uncounted);
