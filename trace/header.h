/* The text that describes a trace's nodes, tasks and threads. */
#pragma once

#include <stdio.h>

#include "trace/trace.h"

/* The top of a .prv: its first line, the communicators, and the reasons why it is partial. */
void header_write(const struct trace *trace, FILE *out);

/* A .row file. */
void rows_write(const struct trace *trace, FILE *out);

struct header {
    int64_t unit_ns; /* of the file's times */
    int64_t communicators;
};

/* Fill an empty TRACE from the first line of a .prv. Nothing is allocated for a bad one. */
int header_read(struct trace *trace, struct header *header, const char *line, struct error *err);

/* Add what a line that starts with "c:" or "i:" defines. */
int communicator_read(struct trace *trace, const char *line, struct error *err);

/* Name TRACE's nodes and threads from the .row file at PATH. */
int rows_read(struct trace *trace, const char *path, struct error *err);
