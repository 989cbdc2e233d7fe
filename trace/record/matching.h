/* Pairs the sends and receives of any number of messages, in bounded memory. */
#pragma once

#include "trace/record/clocks.h"
#include "trace/writer.h"

/* It keeps files in FOLDER, and reports in the zeroed FAILURE. */
struct matching *matching_new(const char *folder, struct error *failure);
void matching_free(struct matching *matching); /* accepts NULL */

struct message_end {
    struct raw_message message; /* with local times in place of its ticks */
    uint32_t thread, node;
};

void matching_add(struct matching *matching, const struct message_end *end);

/* Once all are added. Tells CLOCKS what came before what. */
void matching_pair(struct matching *matching, struct clocks *clocks);

struct matching_outcome {
    size_t lone_sends, lone_receives;
    size_t delayed; /* arrivals that had to be moved after their sends */
    int64_t longest_delay_ns;
};

/* Once the clocks are aligned. */
struct matching_outcome matching_write(struct matching *matching, const struct clocks *clocks,
                                       struct trace_writer *writer);
