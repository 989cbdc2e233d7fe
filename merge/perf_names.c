#include "merge/perf_names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/text.h"

/* Cache and stall events are absent: the presets nearest to them differ from CPU to CPU. */
static const struct {
    const char *perf, *papi;
} SYNONYMS[] = {
    {"cycles", "PAPI_TOT_CYC"},       {"cpu-cycles", "PAPI_TOT_CYC"},
    {"ref-cycles", "PAPI_REF_CYC"},   {"instructions", "PAPI_TOT_INS"},
    {"branches", "PAPI_BR_INS"},      {"branch-instructions", "PAPI_BR_INS"},
    {"branch-misses", "PAPI_BR_MSP"}, {"cs", "perf::CONTEXT-SWITCHES"},
    {"faults", "perf::PAGE-FAULTS"},  {"migrations", "perf::CPU-MIGRATIONS"},
};

struct generic {
    const char *column; /* NULL if the event is not generic */
    bool user_only;     /* as PAPI counts */
};

bool perf_name_is(const char *event, const char *name) {
    size_t length = strlen(name);
    return !strncasecmp(event, name, length) && (!event[length] || event[length] == ':');
}

/* EVENT is NAME, NAME:MODIFIERS, or cpu[_KIND]/NAME/MODIFIERS. */
static struct generic as_generic(struct arena *arena, const char *event) {
    const char *slash = strchr(event, '/');
    if (slash && text_starts(event, "cpu")) event = slash + 1;
    size_t length = 0;
    while (isalnum((unsigned char)event[length]) || event[length] == '-') length++;
    const char *modifiers = event + length;
    if (*modifiers && *modifiers != ':' && *modifiers != '/') return (struct generic){0};
    modifiers += strspn(modifiers, ":/");
    if (*modifiers && !text_equal(modifiers, "u") && !text_equal(modifiers, "u/"))
        return (struct generic){0};

    char *name = arena_text_n(arena, event, length);
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (!strcasecmp(name, SYNONYMS[i].perf))
            return (struct generic){SYNONYMS[i].papi, *modifiers != '\0'};
    if (!strchr(name, '-') || (slash && event != slash + 1)) return (struct generic){0};
    for (char *letter = name; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
    return (struct generic){arena_format(arena, "perf::%s", name), *modifiers != '\0'};
}

/* Two kinds of core both offer "cycles". perf scales each up to the whole run, so neither they
 * nor their sum is the total, and both keep their own names. */
static bool has_rival(const struct generic *generics, size_t count, size_t which) {
    for (size_t i = 0; i < count; i++)
        if (i != which && text_equal(generics[i].column, generics[which].column) &&
            generics[i].user_only >= generics[which].user_only)
            return true;
    return false;
}

void perf_names_to_columns(struct arena *arena, struct measured_counts *counts) {
    struct generic *generics = arena_new(arena, counts->count, sizeof *generics);
    for (size_t i = 0; i < counts->count; i++) generics[i] = as_generic(arena, counts->at[i].event);
    for (size_t i = 0; i < counts->count; i++) {
        const char **event = &counts->at[i].event;
        bool renamed = generics[i].column && !has_rival(generics, counts->count, i);
        *event = renamed ? generics[i].column : arena_format(arena, "perf::%s", *event);
    }
}
