/* Chrome's trace event format, which Perfetto opens. Each task is a process, and each thread has
 * two tracks: one for its states and messages, and one for its calls and functions. */
#pragma once

#include "trace/reader.h"

/* READER must give the order of time. */
int chrome_write(struct trace *trace, struct trace_reader *reader, const char *path,
                 struct error *err);
