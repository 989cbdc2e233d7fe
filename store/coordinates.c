#include "store/coordinates.h"

#include <string.h>

#include "core/hash.h"
#include "core/text.h"

uint64_t coordinates_hash(const struct coordinates *at) {
    uint64_t hash = hash_words(0, &WORDS(at->app, at->size, at->variant));
    const int counts[] = {at->nodes, at->ranks, at->threads};
    for (size_t i = 0; i < COUNT_OF(counts); i++) hash = hash_integer(hash, (uint64_t)counts[i]);
    return hash;
}

int coordinates_compare(const struct coordinates *a, const struct coordinates *b) {
    int order = strcmp(a->app, b->app);
    if (!order) order = strcmp(a->variant, b->variant);
    if (!order) order = strverscmp(a->size, b->size);
    if (!order) order = a->cores - b->cores;
    if (!order) order = a->nodes - b->nodes;
    return order ? order : a->threads - b->threads;
}

const char *coordinates_describe(struct arena *arena, const struct coordinates *at) {
    struct text_builder builder;
    FILE *out = text_begin(&builder);
    fputs(at->app, out);
    if (!text_equal(at->variant, "default")) fprintf(out, " (%s)", at->variant);
    if (!text_equal(at->size, "default")) fprintf(out, " %s", at->size);
    fprintf(out, ", %d rank%s x %d thread%s", at->ranks, text_plural((size_t)at->ranks),
            at->threads, text_plural((size_t)at->threads));
    if (at->nodes > 1) fprintf(out, " on %d nodes", at->nodes);
    return arena_adopt(arena, text_end(&builder));
}
