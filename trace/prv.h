/* Reads the records of a .prv in the order of the file. trace/reader.h is the way to use it. */
#pragma once

#include "trace/trace.h"

/* Fills an empty TRACE from the header, and from any .pcf and .row beside PATH. */
struct prv *prv_open(struct trace *trace, const char *path, struct error *err);

/* 1 with a record and its line, 0 at the end, or -1. */
int prv_read(struct prv *prv, struct trace_record *record, struct error *err);

void prv_close(struct prv *prv); /* accepts NULL */
