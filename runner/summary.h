/* From the ranks' reports to a record. */
#pragma once

#include "runner/launch.h"
#include "store/record.h"

/* Mark RECORD as failed, for CAUSE. */
void record_fail(struct arena *arena, struct record *record, const char *cause, const char *format,
                 ...) PRINTF_LIKE(4);

/* Run LAUNCH, and fill in RECORD's status and all that was measured. False if that tells nothing
 * of the run: it was suspended, or this program was told to stop before it could end well. */
bool launch_into(struct arena *arena, const struct launch *launch, struct record *record);
