/* A core/index.h for keys of two integers, with a cache in front for loops over every record.
 * A zeroed one is empty and ready, and index_clear() on its index frees it. */
#pragma once

#include <stdbool.h>

#include "core/index.h"

enum { NUMBERING_CACHE_BITS = 10 };

struct numbering {
    struct index index;
    struct numbering_slot {
        uint64_t wide;
        uint32_t narrow, number_plus_one;
    } cache[1 << NUMBERING_CACHE_BITS];
};

/* The key's number. A new key's equals the count of those before it. */
static inline size_t numbering_add(struct numbering *numbering, uint32_t narrow, uint64_t wide) {
    const uint64_t scatter = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (wide + ((uint64_t)narrow << 23)) * scatter >> (64 - NUMBERING_CACHE_BITS);
    struct numbering_slot *slot = &numbering->cache[hash];
    if (__builtin_expect(slot->narrow != narrow || slot->wide != wide || !slot->number_plus_one,
                         0)) {
        uint64_t key[] = {narrow, wide};
        size_t number = index_add_bytes(&numbering->index, key, sizeof key);
        *slot = (struct numbering_slot){wide, narrow, (uint32_t)number + 1};
    }
    return slot->number_plus_one - 1;
}

static inline bool numbering_has(const struct numbering *numbering, uint32_t narrow,
                                 uint64_t wide) {
    uint64_t key[] = {narrow, wide};
    return index_find_bytes(&numbering->index, key, sizeof key) != INDEX_NONE;
}
