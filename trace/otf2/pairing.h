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

struct pairing *pairing_new(void);
int pairing_add(struct pairing *pairing, const struct message_end *end, struct error *err);

/* Add the messages to RECORDS, and warn on TRACE of ends that stay alone. */
int pairing_finish(struct pairing *pairing, struct trace *trace, struct timeline *records,
                   struct error *err);

void pairing_free(struct pairing *pairing);
