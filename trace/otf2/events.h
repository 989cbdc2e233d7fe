/* Turns the events of an archive's locations into Paraver's records. */
#pragma once

#include "trace/otf2/definitions.h"
#include "trace/otf2/pairing.h"

/* States, events and ends of messages go to RECORDS and PAIRING, and the trace's duration grows
 * to hold them. The reader's event files must be open. */
int events_read(struct definitions *definitions, OTF2_Reader *reader,
                const struct location *location, struct timeline *records, struct pairing *pairing,
                struct error *err);

/* Nanoseconds in TICKS, or -1 past the trace's limit. */
int64_t ticks_to_ns(const struct definitions *definitions, uint64_t ticks);
