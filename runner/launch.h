/* Start a command's ranks, each under a perfcamp-rank, and see them all to their end. */
#pragma once

#include "runner/collector.h"
#include "runner/output.h"

struct launch {
    struct words command;
    struct words environment; /* NAME=value */
    const char *folder;       /* NULL for the working folder */
    enum launcher_kind kind;
    struct words launcher;
    struct launch_shape shape; /* with no CPUs, one unbound process */
    struct pairs events;
    double timeout_s; /* 0 for none */
    long long stack_bytes;
    const char *input;     /* a file for rank 0 */
    struct output *output; /* NULL to give the command this program's own streams */
};

struct outcome {
    struct reports reports; /* as they came; the caller frees reports.at */
    int launcher_status;
    double reading_s; /* spent on its output, while it may have waited to write more */
    bool overdue;     /* the launcher itself had to be ended, well past the timeout */
};

/* Needs interrupt_hold(). No process of the launch outlives the call. Fails only if the launcher
 * cannot be started. */
int launch_run(struct arena *arena, const struct launch *launch, struct outcome *outcome,
               struct error *err);

/* A launch of one unbound process with no launcher, in this program's environment. */
struct launch launch_alone(struct arena *arena, struct words command);

const char *rank_program(struct arena *arena);

/* The small program that trials launch in an application's place. */
const char *check_program(struct arena *arena);
