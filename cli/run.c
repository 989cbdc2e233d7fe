#include <math.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/doctor.h"
#include "cli/which_plan.h"
#include "core/clock.h"
#include "core/interrupt.h"
#include "core/notice.h"
#include "core/text.h"
#include "queue/slurm.h"
#include "runner/task.h"
#include "store/plan_file.h"

static double deadline_of(const struct plan *plan, int task) {
    const char *job = getenv("SLURM_JOB_ID");
    if (!job) return INFINITY;
    double now = clock_seconds(), left_s = slurm_seconds_left(job);
    if (!isnan(left_s)) return now + left_s;
    return task == ALL_TASKS ? INFINITY : now + plan_array_of(plan, (size_t)task)->minutes * 60.0;
}

static void print_tally(const struct tally *tally) {
    printf("%zu run%s good, %zu failed, %zu skipped; %zu done before", tally->good,
           text_plural(tally->good), tally->failed, tally->skipped, tally->done_before);
    if (tally->elsewhere) printf("; %zu being run by another job", tally->elsewhere);
    puts(".");
    fflush(stdout);
    if (tally->skipped)
        notice("WARNING: %zu runs were skipped because this node cannot count their events, so the "
               "dataset will lack those counters. --retry runs them where it can.",
               tally->skipped);
    if (tally->failed || tally->failed_before)
        notice("%zu run%s failed in all: perfcamp status says why, and --retry runs them again.",
               tally->failed + tally->failed_before,
               tally->failed + tally->failed_before == 1 ? " has" : "s have");
    if (tally->left)
        notice("%zu run%s left, %s; run or submit again for them.", tally->left,
               tally->left == 1 ? " is" : "s are",
               interrupt_pending()
                   ? "after an interruption"
                   : "for want of time, budget or disk space, or after a suspension");
}

static int run_plan(const struct plan *plan, struct task_orders orders, struct error *err) {
    if (orders.task >= (int)plan->tasks.count)
        return error_input(err, "--task is %d; plan %s has tasks 0 to %zu", orders.task, plan->id,
                           plan->tasks.count - 1);
    orders.deadline = deadline_of(plan, orders.task);
    struct tally tally;
    int result = task_run(plan, &orders, &tally, err);
    if (result == 0 || tally.good || tally.failed) print_tally(&tally);
    if (result < 0) return -1;
    return tally.failed || (tally.left && interrupt_pending()) ? EXIT_WORK_FAILED : EXIT_DONE;
}

int command_run(int argc, char **argv, struct error *err) {
    struct campaign_key key = {0};
    struct task_orders orders = {.task = ALL_TASKS};
    const char *id = NULL;
    bool doctor = false;
    const struct usage usage = {
        .synopsis = "run [--task N] [options]",
        .summary = "Run what is left of the latest plan, or one of its array tasks, here and one "
                   "run at a time.",
        .example = "perfcamp run --retry",
        .flags = (const struct flag[]){
            WHICH_PLAN_FLAGS(key),
            {"task", "N", "only this task, counted from 0", .integer = &orders.task},
            {"retry", NULL, "also run failed and skipped runs again", .on = &orders.retry},
            {"plan", "ID", "for job scripts: this plan and not the latest", .text = &id},
            {"retry-before", "TIME", "for job scripts: retry what fell short by then",
             .number = &orders.retry_before},
            {"doctor", NULL, "for job scripts: check this node, and run nothing", .on = &doctor},
            {0}}};
    if (options_parse(&usage, argc, argv, err) < 0) return -1;
    if (id && (!key.machine || !key.campaign))
        return error_input(err, "--plan needs --machine and --campaign");
    struct plan *plan = id ? plan_load(key, id, err) : which_plan(key, err);
    int status = !plan ? -1 : doctor ? doctor_node(plan, err) : run_plan(plan, orders, err);
    plan_free(plan);
    return status;
}
