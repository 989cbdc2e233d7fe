#include "trace/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "trace/sorter.h"

enum { SORT_MEMORY = 32 << 20 };

struct timeline {
    struct sorter *sorter;
    struct trace_record *packed; /* a record, followed at once by any pairs */
    size_t room;
    struct error failure;
};

struct timeline *timeline_new(void) {
    struct timeline *timeline = memory_new(1, sizeof *timeline);
    timeline->sorter = sorter_new(NULL, SORT_MEMORY);
    return timeline;
}

uint64_t record_key(const struct trace_record *record) {
    return trace_order(record->kind, record->kind == RECORD_STATE ? record->state.begin
                                     : record->kind == RECORD_EVENTS
                                         ? record->events.time
                                         : record->message.physical_send);
}

static size_t size_before_pairs(enum trace_record_kind kind) {
    return offsetof(struct trace_record, state) + (kind == RECORD_STATE ? sizeof(struct trace_state)
                                                   : kind == RECORD_EVENTS
                                                       ? sizeof(struct trace_events)
                                                       : sizeof(struct trace_message));
}

void timeline_add(struct timeline *timeline, uint64_t key, const struct trace_record *record) {
    if (timeline->failure.status) return;
    size_t head = size_before_pairs(record->kind);
    size_t pairs =
        record->kind == RECORD_EVENTS ? record->events.count * sizeof(struct trace_pair) : 0;
    if (sizeof *record + pairs > timeline->room) {
        timeline->room = sizeof *record + pairs;
        timeline->packed = memory_resize(timeline->packed, timeline->room, 1);
    }
    char *after = mempcpy(timeline->packed, record, head);
    if (pairs) memcpy(after, record->events.pairs, pairs);
    sorter_add(timeline->sorter, key, timeline->packed, head + pairs, &timeline->failure);
}

int timeline_next(struct timeline *timeline, uint64_t *key, struct trace_record *record,
                  struct error *err) {
    if (timeline->failure.status)
        return error_work(err, "%s; set TMPDIR to a folder with more room",
                          timeline->failure.message);
    struct sorted_item item;
    int more = sorter_next(timeline->sorter, &item, err);
    if (more <= 0) return more;
    if (key) *key = item.key;
    char *packed = memcpy(timeline->packed, item.bytes, item.length);
    size_t head = size_before_pairs(timeline->packed->kind);
    memcpy(record, packed, head);
    if (record->kind == RECORD_EVENTS) record->events.pairs = (void *)(packed + head);
    return 1;
}

void timeline_free(struct timeline *timeline) {
    if (!timeline) return;
    sorter_free(timeline->sorter);
    free(timeline->packed);
    free(timeline);
}
