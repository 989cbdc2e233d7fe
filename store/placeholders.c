#include "store/placeholders.h"

#include <ctype.h>
#include <string.h>

#include "core/bundle.h"
#include "core/pattern.h"
#include "core/text.h"

enum placeholder {
    SIZE,
    VARIANT,
    WORKLOADS,
    RANKS,
    THREADS,
    CORES,
    NODES,
    RANKS_PER_NODE,
    ROWS,
    COLUMNS,
    GRID_X,
    GRID_Y,
    GRID_Z,
    NOT_ONE
};
static const char *const NAMES[] = {"size",   "variant", "workloads",      "ranks", "threads",
                                    "cores",  "nodes",   "ranks_per_node", "rows",  "columns",
                                    "grid_x", "grid_y",  "grid_z"};

static int squarest_rows(int ranks) {
    int best = 1;
    for (int rows = 2; rows * rows <= ranks; rows++)
        if (ranks % rows == 0) best = rows;
    return best;
}

void rank_grid(int ranks, int sides[3]) {
    sides[0] = ranks;
    sides[1] = sides[2] = 1;
    for (int z = 1; z * z * z <= ranks; z++) {
        if (ranks % z) continue;
        int y = squarest_rows(ranks / z), x = ranks / z / y;
        if (y >= z && x + y + z <= sides[0] + sides[1] + sides[2])
            memcpy(sides, (int[]){x, y, z}, 3 * sizeof *sides);
    }
}

static int count_of(enum placeholder which, const struct placeholders *values) {
    int sides[3];
    switch (which) {
    case RANKS: return values->ranks;
    case THREADS: return values->threads;
    case CORES: return values->ranks * values->threads;
    case NODES: return values->nodes;
    case RANKS_PER_NODE: return (values->ranks + values->nodes - 1) / values->nodes;
    case ROWS: return squarest_rows(values->ranks);
    case COLUMNS: return values->ranks / squarest_rows(values->ranks);
    default: rank_grid(values->ranks, sides); return sides[which - GRID_X];
    }
}

static const char *value_of(struct arena *arena, enum placeholder which,
                            const struct placeholders *values) {
    if (which == SIZE) return values->size;
    if (which == VARIANT) return values->variant;
    if (which == WORKLOADS) return bundle_path(arena, "libexec/perfcamp/workloads");
    return arena_format(arena, "%d", count_of(which, values));
}

/* The next {word} of TEXT, at or after FROM; or NULL. */
static const char *next_word(struct arena *arena, const char *text, const char *from,
                             const char **word) {
    for (const char *brace = from; (brace = strchr(brace, '{')); brace++) {
        const char *end = brace + 1;
        while (isalpha((unsigned char)*end) || *end == '_') end++;
        if (*end != '}' || end == brace + 1 || (brace > text && brace[-1] == '$')) continue;
        *word = arena_text_n(arena, brace + 1, (size_t)(end - brace - 1));
        return brace;
    }
    return NULL;
}

static enum placeholder named(const char *word) {
    enum placeholder which = SIZE;
    while (which < NOT_ONE && !text_equal(NAMES[which], word)) which++;
    return which;
}

static const char *fill(struct arena *arena, const struct placeholders *values, const char *text,
                        bool as_pattern) {
    struct words parts = {0};
    const char *rest = text, *word;
    for (const char *brace = text; (brace = next_word(arena, text, brace, &word)); brace++) {
        if (named(word) == NOT_ONE) continue;
        const char *value = value_of(arena, named(word), values);
        words_add(arena, &parts, arena_text_n(arena, rest, (size_t)(brace - rest)));
        words_add(arena, &parts, as_pattern ? pattern_literal(arena, value) : value);
        rest = brace + strlen(word) + 2;
    }
    if (!parts.count) return text;
    words_add(arena, &parts, rest);
    return words_join(arena, &parts, "");
}

const char *placeholders_fill(struct arena *arena, const struct placeholders *values,
                              const char *text) {
    return text ? fill(arena, values, text, false) : NULL;
}

const char *placeholders_fill_pattern(struct arena *arena, const struct placeholders *values,
                                      const char *pattern) {
    return fill(arena, values, pattern, true);
}

struct words placeholders_fill_words(struct arena *arena, const struct placeholders *values,
                                     const struct words *words) {
    struct words filled = {0};
    for (size_t i = 0; i < words->count; i++)
        words_add(arena, &filled, fill(arena, values, words->at[i], false));
    return filled;
}

int placeholders_check(struct arena *arena, const char *text, struct error *err) {
    const char *word;
    for (const char *brace = text; (brace = next_word(arena, text, brace, &word)); brace++) {
        if (named(word) != NOT_ONE) continue;
        struct suggestion suggestion = {.typed = word};
        for (size_t i = 0; i < COUNT_OF(NAMES); i++) suggestion_offer(&suggestion, NAMES[i]);
        if (suggestion.best)
            return error_input(err, "{%s} is no placeholder; did you mean {%s}?", word,
                               suggestion.best);
    }
    return 0;
}
