/* A sorter of structs of one size, whose failures wait in one place to be asked for. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "trace/sorter.h"

struct queue {
    struct sorter *sorter;
    size_t size;
    struct error *failure; /* zeroed until something fails; the queue is then as good as empty */
};

static inline struct queue queue_new(const char *folder, size_t size, struct error *failure) {
    enum { MEMORY = 16 << 20 };
    return (struct queue){sorter_new(folder, MEMORY), size, failure};
}

static inline void queue_add(struct queue *queue, uint64_t key, const void *item) {
    if (!queue->failure->status) sorter_add(queue->sorter, key, item, queue->size, queue->failure);
}

/* False after the last. Items of one key come in the order in which they were added. */
static inline bool queue_take(struct queue *queue, uint64_t *key, void *item) {
    struct sorted_item next;
    if (queue->failure->status || sorter_next(queue->sorter, &next, queue->failure) <= 0)
        return false;
    *key = next.key;
    memcpy(item, next.bytes, queue->size);
    return true;
}

static inline void queue_free(struct queue *queue) {
    sorter_free(queue->sorter);
    queue->sorter = NULL;
}
