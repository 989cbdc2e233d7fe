#include "core/index.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct index_key {
    const char *bytes;
    uint32_t length, hash;
};

static struct index_key key_of(const void *bytes, size_t length) {
    return (struct index_key){bytes, (uint32_t)length, (uint32_t)XXH3_64bits(bytes, length)};
}

/* The slot that holds KEY's number plus one, or the empty slot where that belongs. */
static uint32_t *slot_of(const struct index *index, struct index_key key) {
    for (size_t probe = key.hash;; probe++) {
        uint32_t *slot = &index->slots[probe & (index->slot_count - 1)];
        if (!*slot) return slot;
        const struct index_key *held = &index->keys.at[*slot - 1];
        if (held->hash == key.hash && held->length == key.length &&
            memcmp(held->bytes, key.bytes, key.length) == 0)
            return slot;
    }
}

static void enlarge(struct index *index) {
    free(index->slots);
    index->slot_count = index->slot_count ? 2 * index->slot_count : 16;
    index->slots = memory_new(index->slot_count, sizeof *index->slots);
    for (uint32_t i = 0; i < index->keys.count; i++) *slot_of(index, index->keys.at[i]) = i + 1;
}

size_t index_add_bytes(struct index *index, const void *key, size_t length) {
    if (2 * index->keys.count >= index->slot_count) enlarge(index);
    struct index_key wanted = key_of(key, length);
    uint32_t *slot = slot_of(index, wanted);
    if (!*slot) {
        wanted.bytes = arena_text_n(&index->arena, key, length);
        *APPEND(&index->keys) = wanted;
        *slot = (uint32_t)index->keys.count;
    }
    return *slot - 1;
}

size_t index_add(struct index *index, const char *key) {
    return index_add_bytes(index, key, strlen(key));
}

size_t index_find_bytes(const struct index *index, const void *key, size_t length) {
    uint32_t held = index->slot_count ? *slot_of(index, key_of(key, length)) : 0;
    return held ? held - 1 : INDEX_NONE;
}

size_t index_find(const struct index *index, const char *key) {
    return index_find_bytes(index, key, strlen(key));
}

const char *index_key(const struct index *index, size_t number) {
    return index->keys.at[number].bytes;
}

const char *index_intern(struct index *index, const char *text) {
    return text ? index_key(index, index_add(index, text)) : NULL;
}

void index_clear(struct index *index) {
    free(index->keys.at);
    free(index->slots);
    arena_clear(&index->arena);
    *index = (struct index){0};
}
