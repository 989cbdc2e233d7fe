/* Instructions per cycle, miss rates, flops and memory traffic, from whichever counters a row has.
 */
#pragma once

#include "store/derived.h"

/* The result lives in ARENA. The counters of a row flagged impossible-counts are not used. */
struct derived derive_metrics(struct arena *arena, const struct dataset *dataset);
