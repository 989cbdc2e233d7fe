/* Numbers distinct keys 0, 1, 2, ... in the order that they are first seen, so that a list
 * beside the index makes a hash table. A zeroed index is empty and ready. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/arena.h"

#define INDEX_NONE SIZE_MAX

struct index {
    struct LIST_OF(struct index_key) keys; /* keys.count is how many there are */
    uint32_t *slots;
    size_t slot_count;
    struct arena arena;
};

/* The number of KEY, which is copied if it is new; it then equals the earlier keys.count. */
size_t index_add(struct index *index, const char *key);
size_t index_add_bytes(struct index *index, const void *key, size_t length);

/* The number of KEY, or INDEX_NONE. */
size_t index_find(const struct index *index, const char *key);
size_t index_find_bytes(const struct index *index, const void *key, size_t length);

/* The index's copy of a key, with a NUL after it. It lasts until index_clear(). */
const char *index_key(const struct index *index, size_t number);

/* One lasting copy of TEXT for all callers that give the same text. NULL stays NULL. */
const char *index_intern(struct index *index, const char *text);

void index_clear(struct index *index);
