/* Runs what is left of a plan, or of one of its tasks, on this node: one run at a time. */
#pragma once

#include "store/plan.h"

enum { ALL_TASKS = -1 };

struct task_orders {
    int task;
    bool retry;          /* all that has fallen short so far */
    double retry_before; /* or all that had by this time; 0 for none */
    double deadline;     /* by clock_seconds(); INFINITY for none */
};

struct tally {
    size_t good, failed, skipped;
    size_t done_before, failed_before;
    size_t elsewhere; /* another process has them */
    size_t left;      /* for want of time or budget, or after an interruption */
};

/* A run that fails does not make this fail. TALLY is filled in either way. */
int task_run(const struct plan *plan, const struct task_orders *orders, struct tally *tally,
             struct error *err);
