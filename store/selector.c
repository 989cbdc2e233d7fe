#include "store/selector.h"

#include <string.h>

#include "core/text.h"

enum { SHORTEST_ID = 6 };

static const struct schema COLUMNS = {
    .fields = (const struct field[]){COORDINATE_FIELDS(configuration), {0}}};

struct selector {
    const char *word; /* an id or a name */
    struct pairs columns;
};

static int parse(struct arena *arena, const char *text, struct selector *selector,
                 struct error *err) {
    *selector = (struct selector){.word = strchr(text, '=') ? NULL : text};
    struct words parts = {0};
    if (!selector->word) words_add_parts(arena, &parts, text, ",");
    for (size_t i = 0; i < parts.count; i++) {
        char *value = arena_text(arena, parts.at[i]), *name = text_trim(strsep(&value, "="));
        if (!value || !schema_field(&COLUMNS, name))
            return error_input(err,
                               "\"%s\" picks nothing; expected COLUMN=VALUE with app, size, "
                               "variant, nodes, cores, ranks or threads",
                               parts.at[i]);
        *ARENA_APPEND(arena, &selector->columns) = (struct pair){name, value};
    }
    return 0;
}

static bool matches(const struct selector *selector, const struct configuration *configuration) {
    const char *word = selector->word;
    if (word)
        return text_equal(word, configuration->at.app) ||
               (strlen(word) >= SHORTEST_ID && text_starts(configuration->id, word));
    for (size_t i = 0; i < selector->columns.count; i++) {
        const struct pair *wanted = &selector->columns.at[i];
        const struct field *field = schema_field(&COLUMNS, wanted->name);
        const void *member = (const char *)configuration + field->offset;
        long long number;
        bool same = field->type == FIELD_TEXT
                        ? text_equal(*(const char *const *)member, wanted->value)
                        : text_to_integer(wanted->value, &number) && number == *(const int *)member;
        if (!same) return false;
    }
    return true;
}

int selector_pick(struct arena *arena, const struct plan *plan, const char *text,
                  struct indexes *picked, struct error *err) {
    struct selector selector;
    if (parse(arena, text, &selector, err) < 0) return -1;
    for (size_t i = 0; i < plan->configurations.count; i++)
        if (matches(&selector, &plan->configurations.at[i])) *ARENA_APPEND(arena, picked) = i;
    if (picked->count) return 0;
    const struct coordinates *at = &plan->configurations.at[0].at;
    return error_input(
        err,
        "\"%s\" picks no configuration of %s; one of them is app=%s,size=%s,cores=%d,threads=%d",
        text, plan->campaign, at->app, at->size, at->cores, at->threads);
}
