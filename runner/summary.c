#include "runner/summary.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/notice.h"
#include "core/process.h"
#include "core/text.h"
#include "runner/totals.h"

/* When Slurm ends a job, the ranks may hear of it a moment before the driver does. */
static const double NEWS_DELAY_S = 1.5;

static const double MOST_READING = 0.05, LEAST_READING_S = 0.1;

void record_fail(struct arena *arena, struct record *record, const char *cause, const char *format,
                 ...) {
    char detail[sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    record->status = RUN_FAILED;
    record->cause = cause;
    record->detail = arena_text(arena, detail);
}

/* The first rank to fail of its own accord: the others were ended because of it. */
static const struct rank_report *first_failure(const struct reports *reports) {
    for (size_t i = 0; i < reports->count; i++) {
        const struct rank_report *report = &reports->at[i];
        if (report->ending != RANK_TERMINATED &&
            (report->ending != RANK_ENDED || report->wait_status))
            return report;
    }
    return NULL;
}

static void blame_rank(struct arena *arena, const struct launch *launch,
                       const struct rank_report *report, struct record *record) {
    static const char *const CAUSES[] = {[RANK_WRONG_NODE] = "node-mismatch",
                                         [RANK_NOT_BOUND] = "binding",
                                         [RANK_NOT_STARTED] = "not-started",
                                         [RANK_ALONE] = "separate-ranks"};
    const char *who = launch->shape.ranks > 1
                          ? arena_format(arena, "rank %d on %s", report->rank, report->node)
                          : "it";
    int status = report->wait_status;
    record->exit_status = process_status(status);
    if (report->ending != RANK_ENDED)
        record_fail(arena, record, CAUSES[report->ending], "%s: %s", report->node, report->problem);
    else if (WIFSIGNALED(status))
        record_fail(arena, record, "signal", "%s was killed by signal %d (%s)", who,
                    WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        record_fail(arena, record, "exit", "%s exited with status %d", who, WEXITSTATUS(status));
}

static void judge(struct arena *arena, const struct launch *launch, const struct outcome *outcome,
                  struct record *record) {
    const struct rank_report *failure = first_failure(&outcome->reports);
    record->exit_status = outcome->launcher_status;
    if (failure ? failure->ending == RANK_TIMED_OUT : outcome->overdue) {
        record_fail(arena, record, "timeout", "it had not ended after its timeout of %g s",
                    launch->timeout_s);
        record->status = RUN_TIMEOUT;
        record->exit_status = NAN;
    } else if (failure) {
        blame_rank(arena, launch, failure, record);
    } else if (outcome->launcher_status || outcome->reports.count != (size_t)launch->shape.ranks) {
        record_fail(arena, record, "launcher",
                    "%s exited with status %d, and %zu of %d ranks reported",
                    launch->launcher.count ? launch->launcher.at[0] : "perfcamp-rank",
                    outcome->launcher_status, outcome->reports.count, launch->shape.ranks);
    }
}

static int by_node(const void *left, const void *right) {
    const struct rank_report *a = left, *b = right;
    int order = strverscmp(a->node, b->node);
    return order ? order : a->rank - b->rank;
}

static void summarise(struct arena *arena, const struct launch *launch, struct outcome *outcome,
                      struct record *record) {
    judge(arena, launch, outcome, record);
    SORT(&outcome->reports, by_node);
    totals_add(arena, launch, &outcome->reports, record);
    record->disturbed |=
        outcome->reading_s > fmax(LEAST_READING_S, MOST_READING * record->runtime_s);
    if (record->status == RUN_OK && record->hosts.count != (size_t)launch->shape.nodes)
        record_fail(arena, record, "launcher", "the ranks ran on %zu nodes, and %d were planned",
                    record->hosts.count, launch->shape.nodes);
}

static bool was_ended_from_outside(const struct record *record) {
    if (text_equal(record->cause, "launcher")) return true;
    int signal = text_equal(record->cause, "signal") ? (int)record->exit_status - 128 : 0;
    return signal == SIGTERM || signal == SIGKILL || signal == SIGINT || signal == SIGHUP;
}

static bool was_suspended(const struct reports *reports) {
    const struct rank_report *failure = first_failure(reports);
    if (failure) return failure->suspended;
    for (size_t i = 0; i < reports->count; i++)
        if (reports->at[i].suspended && reports->at[i].ending == RANK_ENDED) return true;
    return false;
}

bool launch_into(struct arena *arena, const struct launch *launch, struct record *record) {
    struct outcome outcome;
    struct error err;
    if (launch_run(arena, launch, &outcome, &err) < 0) {
        record_fail(arena, record, "launcher", "%s", err.message);
        return true;
    }
    summarise(arena, launch, &outcome, record);
    /* Launchers also send SIGCONT, to the ranks that they end after a failure. */
    bool suspended = record->status != RUN_FAILED && was_suspended(&outcome.reports);
    record->disturbed |= suspended;
    free(outcome.reports.at);
    if (launch->output) output_finish(launch->output, launch->folder);
    if (suspended) notice("The run was suspended for a while, so its time is no measurement.");
    if (suspended || record->status == RUN_OK) return !suspended;
    return !interrupt_await(was_ended_from_outside(record) ? NEWS_DELAY_S : 0);
}
