/* Reads a trace one record at a time, in memory that does not grow with its length. */
#pragma once

#include "trace/trace.h"

enum reading_order {
    ORDER_OF_FILE, /* the quick way; the trace is complete only after the last record */
    ORDER_OF_TIME, /* as trace_order() gives it; opening reads and sorts all the records */
};

/* PATH is an OTF2 archive's .otf2 file, or else a .prv, which may be gzipped. Fills TRACE, which
 * must be empty and which the caller clears even after a failure. Gives NULL on failure. */
struct trace_reader *trace_open(struct trace *trace, const char *path, enum reading_order order,
                                struct error *err);

/* 1 with a record, whose pairs last until the next call; 0 after the last; or -1. A record's
 * places are in the trace, its times are within trace_time_limit(), and a state does not overlap
 * the one before it on its thread. */
int trace_read(struct trace_reader *reader, struct trace_record *record, struct error *err);

void trace_close(struct trace_reader *reader); /* accepts NULL */
