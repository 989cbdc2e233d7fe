/* Many allocations with one lifetime. A zeroed arena is empty and ready. */
#pragma once

#include <stddef.h>

#include "core/error.h"
#include "core/memory.h"

struct arena {
    struct arena_block *newest;
};

/* COUNT zeroed items. */
void *arena_new(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* A copy of TEXT, or NULL for NULL. */
char *arena_text(struct arena *arena, const char *text);
char *arena_text_n(struct arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull));

/* Move TEXT, which came from malloc(), into the arena. NULL stays NULL. */
char *arena_adopt(struct arena *arena, char *text);

/* Free everything. The arena is then empty, and can be used again. */
void arena_clear(struct arena *arena);

/* APPEND() for a list whose items live in ARENA. */
#define ARENA_APPEND(arena, list)                                                                  \
    ((list)->at =                                                                                  \
         arena_grow(arena, (list)->at, (list)->count, &(list)->capacity, sizeof *(list)->at),      \
     &(list)->at[(list)->count++])

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
