/* Receives the ranks' reports over TCP, so that no rank needs a file of its own. */
#pragma once

#include <poll.h>

#include "core/words.h"
#include "runner/rank_report.h"

enum { COLLECTOR_SOCKETS = 129 };

struct reports LIST_OF(struct rank_report);

struct collector;

/* Listens on loopback alone, unless there are OTHER_NODES. NULL on failure. */
struct collector *collector_open(int ranks, bool other_nodes, struct error *err);

/* Add the flags that tell perfcamp-rank where to report. */
void collector_add_flags(const struct collector *collector, struct arena *arena,
                         struct words *line);

/* Fill SOCKETS for poll(); then serve them, adding each rank's first report to REPORTS. */
void collector_watch(const struct collector *collector, struct pollfd sockets[COLLECTOR_SOCKETS]);
void collector_serve(struct collector *collector, const struct pollfd sockets[COLLECTOR_SOCKETS],
                     struct reports *reports);

void collector_close(struct collector *collector); /* accepts NULL */
