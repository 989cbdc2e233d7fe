/* Hands Slurm the tasks that still have work, as far as the queue and the budget allow. */
#pragma once

#include "store/plan.h"

struct submission {
    struct words jobs;      /* their ids */
    size_t sent, waiting;   /* tasks */
    size_t queued;          /* the campaign's tasks that were there before */
    size_t failed;          /* runs that only a retry would send */
    size_t failed_in_queue; /* runs to retry, whose tasks have yet to end */
    const char *obstacle;   /* what the rest wait for */
};

/* ACCOUNT may be NULL. SUBMISSION is filled in even after a failure. */
int plan_submit(struct arena *arena, const struct plan *plan, const char *account, bool retry,
                struct submission *submission, struct error *err);

/* Fails, with Slurm's message, if sbatch would refuse the script of ARRAY. */
int script_test(struct arena *arena, const struct plan *plan, size_t array, const char *account,
                struct error *err);

/* Run the plan's node checks as one short job, on two nodes if it uses several, and wait for it.
 * Sets *REPORT to what it printed, and gives its exit status or -1. */
int doctor_job(struct arena *arena, const struct plan *plan, const char *account,
               const char **report, struct error *err);
