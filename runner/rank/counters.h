/* Counts a process, with all its threads and descendants, from outside. */
#pragma once

#include <sys/types.h>

#include "runner/rank_report.h"

struct counters {
    const char *events[REPORT_MAX_EVENTS];
    int count;
    int set, witness;
    bool started;
};

/* Start counting CHILD, which has not yet called exec. Each event that cannot be counted gets
 * its reason in REPORT, and the others go on. */
void counters_start(struct counters *counters, pid_t child, struct rank_report *report);

/* USER_S is the time that the kernel says the child ran in user mode. */
void counters_finish(struct counters *counters, double user_s, struct rank_report *report);
