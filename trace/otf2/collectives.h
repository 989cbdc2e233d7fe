/* In OTF2 every member of a collective names its root, but in Paraver only the root says so. One
 * pass over the trace learns the roots, and a second recalls them. */
#pragma once

#include "trace/otf2/library.h"
#include "trace/trace.h"

enum { NO_OPERATION = UINT8_MAX };

/* NO_OPERATION for anything but the entry to a blocking collective. */
OTF2_CollectiveOp collective_operation(struct trace_pair opening);

struct collective {
    OTF2_CommRef communicator; /* the trace's index + 1, or 0 for all tasks */
    uint32_t root;
    uint64_t sent, received;
};

struct collectives *collectives_new(const struct trace *trace);

/* Pair AT of EVENTS enters a collective. Each task's must come in order in both passes. */
void collectives_learn(struct collectives *collectives, const struct trace_events *events,
                       size_t at);
struct collective collectives_recall(struct collectives *collectives,
                                     const struct trace_events *events, size_t at);

void collectives_free(struct collectives *collectives);
