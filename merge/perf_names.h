/* perf's event names as the dataset's columns. */
#pragma once

#include "merge/measurement.h"

/* Rename the events of one run. A generic event takes the name that PAPI has for it, such as
 * PAPI_TOT_CYC or perf::PAGE-FAULTS; any other gets "perf::" before perf's own. */
void perf_names_to_columns(struct arena *arena, struct measured_counts *counts);

/* Whether EVENT is NAME, whatever its modifiers, as in task-clock:u. */
bool perf_name_is(const char *event, const char *name);
