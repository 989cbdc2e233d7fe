/* What a rank's parent sends the driver when the rank has ended. Both ends are one build on one
 * kind of node, so the struct travels as it is; the driver answers with one byte. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { REPORT_MAX_EVENTS = 32 };

enum rank_ending {
    RANK_ENDED, /* by itself: see wait_status */
    RANK_TIMED_OUT,
    RANK_TERMINATED, /* its parent was told to stop */
    /* These come with a `problem`. */
    RANK_WRONG_NODE,
    RANK_NOT_BOUND,
    RANK_NOT_STARTED,
    RANK_ALONE, /* its MPI library could not reach the other ranks */
};

enum event_state {
    EVENT_COUNTED,
    EVENT_NO_PMU,
    EVENT_FORBIDDEN,
    EVENT_UNKNOWN,
    EVENT_NO_ROOM,
    EVENT_NEVER_RAN,
};

enum binding {
    BINDING_UNSEEN, /* the run ended before its threads could be read */
    BINDING_HELD,
    BINDING_STRAYED, /* a thread left its rank's CPUs */
    BINDING_CROWDED, /* threads shared a CPU, or some CPUs had none */
};

struct rank_report {
    uint64_t token;
    int rank, local_rank;
    char node[64];

    enum rank_ending ending;
    int wait_status;
    char problem[256];
    bool suspended; /* it was stopped and continued, so its time is not its own */

    double runtime_s, cpu_s, max_rss_mib;
    double parent_cpu_s;
    double node_busy_s, node_energy_j; /* from each node's first rank; else NAN */

    enum binding binding;
    char masks[2560];

    int papi_version;
    bool estimated; /* the counts are scaled up from part of the run */
    enum event_state states[REPORT_MAX_EVENTS];
    long long counts[REPORT_MAX_EVENTS];
};
