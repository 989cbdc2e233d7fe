/* An archive's global definitions, in the terms of a Paraver trace. */
#pragma once

#include "trace/otf2/library.h"
#include "trace/trace.h"

/* Types for metrics that are not counters, and for parameters, add their number to these. */
enum { PRV_OTF2_METRIC = 91000000, PRV_OTF2_PARAMETER = 92000000 };

enum { NO_TASK = UINT32_MAX, SAME_STATE = UINT32_MAX };

struct region {
    const char *name, *where;
    struct trace_pair opening;
    uint32_t state; /* or SAME_STATE as outside it */
    bool is_mpi, labelled;
};

struct metric_member {
    uint32_t type;
    bool accumulated;
    uint64_t last_value; /* on the location below */
    OTF2_LocationRef last_location;
};

struct metric {
    struct metric_member **members;
    size_t count;
};

struct rank_group {
    OTF2_GroupType type;
    bool global_ranks;
    uint64_t *members;
    size_t count;
};

struct communicator {
    int64_t id;
    const struct rank_group *groups[2]; /* an intercommunicator has both */
};

struct location {
    OTF2_LocationRef id;
    const char *name;
    uint64_t events;
    struct process_group *process;
    uint32_t thread;
};

enum definition_kind {
    DEFINED_STRING,       /* char */
    DEFINED_REGION,       /* struct region */
    DEFINED_METRIC,       /* struct metric */
    DEFINED_COMMUNICATOR, /* struct communicator */
    DEFINED_PARAMETER,    /* uint32_t: its event type, or 0 for perfcamp's states */
    DEFINED_MEMBER,
    DEFINED_GROUP,
    DEFINED_LOCATION,
    DEFINED_PROCESS,
    DEFINED_NODE,
};

struct definitions {
    struct trace *trace;
    bool ours; /* perfcamp wrote the archive */
    uint64_t ticks_per_second, first_tick, ticks;
    struct LIST_OF(struct location *) locations; /* those that are threads */
    size_t other_locations;
    struct LIST_OF(struct communicator *) communicators;
    const struct rank_group *mpi_locations;
    struct index keys;
    struct LIST_OF(void *) items; /* beside the keys; all live in the trace's arena */
};

/* Read them, and give the trace its nodes, tasks, threads and communicators. */
int definitions_read(struct definitions *definitions, OTF2_Reader *reader, struct error *err);

/* NULL if the archive does not define it. */
void *definition(const struct definitions *definitions, enum definition_kind kind,
                 uint64_t reference);

/* The task that RANK of the communicator is to the task ASKING, or NO_TASK. */
uint32_t task_of_rank(const struct definitions *definitions,
                      const struct communicator *communicator, uint32_t asking, uint32_t rank);

void definitions_clear(struct definitions *definitions);
