/* The arrows between OpenMP's tasks: from where each was created to where it started, and from
 * the end of each task that it depends on. The dependences are those of the depend clauses, and
 * not only those that made a task wait in this run. */
#pragma once

#include "core/index.h"
#include "trace/record/raw.h"
#include "trace/writer.h"

/* It keeps files in FOLDER, and reports in the zeroed FAILURE. */
struct task_graph *task_graph_new(const char *folder, struct error *failure);
void task_graph_free(struct task_graph *graph); /* accepts NULL */

/* Task ids must differ between processes, and leave the top bit free. */
void task_graph_step(struct task_graph *graph, uint64_t task, enum raw_task_step step,
                     uint32_t thread, int64_t time);

/* What the children of one task have accessed so far. A zeroed one is empty. */
struct siblings {
    struct index addresses;
    struct LIST_OF(struct accessors) accessors;
};

void task_graph_access(struct task_graph *graph, struct siblings *siblings,
                       struct raw_access access);
void siblings_clear(struct siblings *siblings);

void task_graph_write(struct task_graph *graph, struct trace_writer *writer);
