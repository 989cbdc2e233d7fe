#include "trace/record/task_graph.h"

#include <stdlib.h>

#include "trace/record/queue.h"
#include "trace/vocabulary.h"

struct tasks LIST_OF(uint64_t);

/* The latest tasks to access one address in one way, and those that they all wait for. */
struct accessors {
    uint64_t kind;
    struct tasks latest, earlier;
};

/* A moment of a task; or, among the ends, a task that waits for it. */
struct step {
    uint64_t task; /* the one that waits */
    int64_t time;
    uint32_t thread, tag;
};

/* Each queue has a task's own moment first, and then the arrows that touch it. */
struct task_graph {
    struct queue ends, starts;
};

static uint64_t key_of(uint64_t task, bool is_arrow) {
    return task << 1 | is_arrow;
}

struct task_graph *task_graph_new(const char *folder, struct error *failure) {
    struct task_graph *graph = memory_new(1, sizeof *graph);
    graph->ends = queue_new(folder, sizeof(struct step), failure);
    graph->starts = queue_new(folder, sizeof(struct step), failure);
    return graph;
}

void task_graph_free(struct task_graph *graph) {
    if (!graph) return;
    queue_free(&graph->ends);
    queue_free(&graph->starts);
    free(graph);
}

void task_graph_step(struct task_graph *graph, uint64_t task, enum raw_task_step step,
                     uint32_t thread, int64_t time) {
    struct step moment = {.time = time, .thread = thread, .tag = TAG_TASK_CREATED};
    if (step == RAW_TASK_CREATED) queue_add(&graph->starts, key_of(task, true), &moment);
    if (step == RAW_TASK_STARTED) queue_add(&graph->starts, key_of(task, false), &moment);
    if (step == RAW_TASK_FINISHED) queue_add(&graph->ends, key_of(task, false), &moment);
}

void task_graph_access(struct task_graph *graph, struct siblings *siblings,
                       struct raw_access access) {
    size_t number = index_add_bytes(&siblings->addresses, &access.address, sizeof access.address);
    if (number == siblings->accessors.count) APPEND(&siblings->accessors)->kind = RAW_WRITES;
    struct accessors *known = &siblings->accessors.at[number];
    if (access.kind == RAW_WRITES || access.kind != known->kind) {
        struct tasks spare = known->earlier;
        spare.count = 0;
        *known = (struct accessors){access.kind, .latest = spare, .earlier = known->latest};
    }
    *APPEND(&known->latest) = access.task;
    for (size_t i = 0; i < known->earlier.count; i++)
        if (known->earlier.at[i] != access.task)
            queue_add(&graph->ends, key_of(known->earlier.at[i], true),
                      &(struct step){.task = access.task});
}

void siblings_clear(struct siblings *siblings) {
    for (size_t i = 0; i < siblings->accessors.count; i++) {
        free(siblings->accessors.at[i].latest.at);
        free(siblings->accessors.at[i].earlier.at);
    }
    free(siblings->accessors.at);
    index_clear(&siblings->addresses);
    *siblings = (struct siblings){0};
}

/* The next arrow whose task has a moment in QUEUE, which a pause or an early end may have cost. */
struct walk {
    struct queue *queue;
    uint64_t moment_key;
    struct step moment, arrow;
};

static bool walk_on(struct walk *walk) {
    for (uint64_t key; queue_take(walk->queue, &key, &walk->arrow);) {
        if (key % 2 && key == walk->moment_key + 1) return true;
        if (key % 2) continue;
        walk->moment_key = key;
        walk->moment = walk->arrow;
    }
    return false;
}

void task_graph_write(struct task_graph *graph, struct trace_writer *writer) {
    struct walk ends = {.queue = &graph->ends}, starts = {.queue = &graph->starts};
    /* A task may depend on another through several addresses. */
    for (struct step last = {0}; walk_on(&ends);) {
        if (last.task == ends.arrow.task && last.time == ends.moment.time &&
            last.thread == ends.moment.thread)
            continue;
        last =
            (struct step){ends.arrow.task, ends.moment.time, ends.moment.thread, TAG_TASK_DEPENDS};
        queue_add(&graph->starts, key_of(last.task, true), &last);
    }
    while (walk_on(&starts)) {
        struct step from = starts.arrow, to = starts.moment;
        if (from.time > to.time) from.time = to.time;
        trace_write_message(writer, &(struct trace_message){{from.thread, 0},
                                                            {to.thread, 0},
                                                            from.time,
                                                            from.time,
                                                            to.time,
                                                            to.time,
                                                            .tag = from.tag});
    }
}
