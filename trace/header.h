/* The text that describes a trace's nodes, tasks and threads. */
#pragma once

#include <stdio.h>

#include "trace/trace.h"

/* The top of a .prv: its first line, the communicators, and the reasons why it is partial. */
void header_write(const struct trace *trace, FILE *out);

/* A .row file. */
void rows_write(const struct trace *trace, FILE *out);
