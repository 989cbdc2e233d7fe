#include "trace/otf2/matching.h"

#include <stdlib.h>
#include <string.h>

#include "trace/sorter.h"

enum { SORT_MEMORY = 16 << 20 };

/* The ends that wait for a partner, all of one side, from `first` on. */
struct channel {
    struct LIST_OF(struct message_end) ends;
    size_t first;
};

struct matching {
    struct sorter *ends;
    struct index keys;
    struct LIST_OF(struct channel) channels;
};

struct matching *matching_new(void) {
    struct matching *matching = memory_new(1, sizeof *matching);
    matching->ends = sorter_new(NULL, SORT_MEMORY);
    return matching;
}

int matching_add(struct matching *matching, const struct message_end *end, struct error *err) {
    return sorter_add(matching->ends, (uint64_t)end->posted, end, sizeof *end, err);
}

static struct channel *channel_of(struct matching *matching, const struct trace *trace,
                                  const struct message_end *end) {
    uint32_t key[] = {end->peer_task, end->peer_task, end->communicator, end->tag};
    key[end->receives] = trace->threads.at[end->thread].task;
    size_t number = index_add_bytes(&matching->keys, key, sizeof key);
    return number == matching->channels.count ? APPEND(&matching->channels)
                                              : &matching->channels.at[number];
}

static struct message_end take_first(struct channel *channel) {
    struct message_end first = channel->ends.at[channel->first++];
    if (2 * channel->first >= channel->ends.count) {
        channel->ends.count -= channel->first;
        memmove(channel->ends.at, channel->ends.at + channel->first,
                channel->ends.count * sizeof first);
        channel->first = 0;
    }
    return first;
}

static void add_message(struct timeline *records, const struct message_end *send,
                        const struct message_end *receive) {
    struct trace_record record = {.kind = RECORD_MESSAGE,
                                  .message = {{.thread = send->thread},
                                              {.thread = receive->thread},
                                              send->logical,
                                              send->physical,
                                              receive->logical,
                                              receive->physical,
                                              send->size,
                                              (int32_t)send->tag}};
    timeline_add(records, record_key(&record), &record);
}

int matching_finish(struct matching *matching, struct trace *trace, struct timeline *records,
                    struct error *err) {
    struct sorted_item item;
    size_t alone = 0;
    int more;
    while ((more = sorter_next(matching->ends, &item, err)) > 0) {
        struct message_end end;
        memcpy(&end, item.bytes, sizeof end);
        struct channel *channel = channel_of(matching, trace, &end);
        if (!channel->ends.count || channel->ends.at[channel->first].receives == end.receives) {
            *APPEND(&channel->ends) = end;
            alone++;
            continue;
        }
        struct message_end partner = take_first(channel);
        add_message(records, end.receives ? &partner : &end, end.receives ? &end : &partner);
        alone--;
    }
    if (alone)
        trace_warn(trace, "left out %zu of the sends and receives, which have no other end", alone);
    return more;
}

void matching_free(struct matching *matching) {
    for (size_t i = 0; i < matching->channels.count; i++) free(matching->channels.at[i].ends.at);
    free(matching->channels.at);
    index_clear(&matching->keys);
    sorter_free(matching->ends);
    free(matching);
}
