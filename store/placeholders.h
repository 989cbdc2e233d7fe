/* {size}, {ranks} and the like. Other text in braces, and any that follows a $, stays as it is. */
#pragma once

#include "core/words.h"

struct placeholders {
    const char *size, *variant;
    int nodes, ranks, threads;
};

/* The result is TEXT itself where it holds none. Values are never read for placeholders again. */
const char *placeholders_fill(struct arena *arena, const struct placeholders *values,
                              const char *text);
struct words placeholders_fill_words(struct arena *arena, const struct placeholders *values,
                                     const struct words *words);

/* The same, with each value escaped so that it matches itself. */
const char *placeholders_fill_pattern(struct arena *arena, const struct placeholders *values,
                                      const char *pattern);

/* Fails if TEXT holds what looks like a misspelt placeholder. */
int placeholders_check(struct arena *arena, const char *text, struct error *err);

/* The most cubic grid of RANKS, longest side first. */
void rank_grid(int ranks, int sides[3]);
