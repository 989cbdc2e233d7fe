/* Writes a Paraver trace: PREFIX.prv, PREFIX.pcf and PREFIX.row.
 *
 * Records may come in any order, such as thread after thread: the writer sorts them by time, in
 * bounded memory and with one open file. Those of one kind and time keep their order. */
#pragma once

#include "trace/trace.h"

/* PATH is the prefix, or ends in ".prv", or in ".prv.gz" for compression. TRACE must outlive the
 * writer, and may grow until it is finished; only a record's threads must be there before it. */
struct trace_writer *trace_writer_new(struct trace *trace, const char *path);

/* Times must not be negative. A failure is kept for trace_writer_finish() to report. */
void trace_write_state(struct trace_writer *writer, const struct trace_state *state);
void trace_write_events(struct trace_writer *writer, const struct trace_events *events);
void trace_write_message(struct trace_writer *writer, const struct trace_message *message);

/* One event. Those that follow each other at one place and time share a line. */
void trace_write_event(struct trace_writer *writer, struct trace_place place, int64_t time,
                       uint32_t type, int64_t value);

/* Write the three files, or leave any earlier ones as they were. Standard event types that were
 * used get their standard labels. */
int trace_writer_finish(struct trace_writer *writer, struct error *err);

void trace_writer_free(struct trace_writer *writer); /* accepts NULL */
