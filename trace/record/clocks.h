/* One time axis for the clocks of all nodes.
 *
 * A node's ticks first become local time, by its own wall clock. Then the nodes' local times are
 * shifted, no more than it takes for no message to arrive before it was sent: by a constant if
 * that will do, else along a line, else along ever more pieces. */
#pragma once

#include <stdint.h>

#include "trace/record/raw.h"

struct clocks *clocks_new(void);
void clocks_free(struct clocks *clocks); /* accepts NULL */

/* Learn NODE's clock from a process that ran there. Nodes are numbered from 0 without gaps. */
void clocks_add_process(struct clocks *clocks, uint32_t node, const struct raw_header *header);

/* Nanoseconds of local time, for a tick of HEADER's process; and back. */
int64_t clocks_local(const struct clocks *clocks, uint32_t node, const struct raw_header *header,
                     uint64_t tick);
uint64_t clocks_tick(const struct clocks *clocks, uint32_t node, const struct raw_header *header,
                     int64_t local);

struct moment {
    uint32_t node;
    int64_t local;
};

/* Say that the trace holds MOMENT. The first and last of each node must come before any order. */
void clocks_include(struct clocks *clocks, struct moment moment);

/* Say that CAUSE came before EFFECT. */
void clocks_order(struct clocks *clocks, struct moment cause, struct moment effect);

void clocks_align(struct clocks *clocks);

/* After that: nanoseconds since the earliest moment, and those of the latest. */
int64_t clocks_time(const struct clocks *clocks, struct moment moment);
int64_t clocks_duration(const struct clocks *clocks);
