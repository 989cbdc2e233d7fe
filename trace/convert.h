/* From one trace format to another, by the endings of the files' names. */
#pragma once

#include "trace/trace.h"

/* TRACE must be empty. It then holds any warnings; the caller clears it even after a failure. */
int trace_convert(struct trace *trace, const char *from, const char *to, struct error *err);
