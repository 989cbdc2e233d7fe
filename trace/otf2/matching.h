/* OTF2 records the two ends of a message apart. This joins them by MPI's rule: between two tasks,
 * on one communicator and with one tag, the Nth send goes to the Nth receive posted. */
#pragma once

#include <stdbool.h>

#include "trace/timeline.h"

struct message_end {
    bool receives;
    uint32_t thread, peer_task, communicator, tag;
    int64_t size;
    int64_t logical, physical;
    int64_t posted; /* decides its turn */
};

struct matching *matching_new(void);
int matching_add(struct matching *matching, const struct message_end *end, struct error *err);

/* Add the messages to RECORDS, and warn on TRACE of ends that stay alone. */
int matching_finish(struct matching *matching, struct trace *trace, struct timeline *records,
                    struct error *err);

void matching_free(struct matching *matching);
