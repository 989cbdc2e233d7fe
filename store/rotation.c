#include "store/rotation.h"

#include <ctype.h>
#include <string.h>

#include "store/columns.h"
#include "store/config_file.h"

enum { MAX_ROTATIONS = 200 };

const struct schema ROTATION_SCHEMA = {
    .size = sizeof(struct rotation),
    .shorthand = "events",
    .fields = (const struct field[]){
        {FIELD(rotation, events, TEXT), .shape = SHAPE_LIST, .check = event_name_check}, {0}}};

int event_name_check(struct arena *arena, const void *name, struct error *err) {
    (void)arena;
    const char *event = *(const char *const *)name;
    bool counter_column = column_is_counter(event);
    for (const char *c = event; *c; c++) counter_column &= isgraph((unsigned char)*c) && *c != ',';
    if (counter_column) return 0;
    return error_input(err,
                       "\"%s\" is no event name; expected one word that starts with a capital or "
                       "holds ::, such as PAPI_TOT_CYC or perf::CYCLES",
                       event);
}

int rotation_check(struct arena *arena, const void *rotation, struct error *err) {
    (void)arena;
    const struct words *events = &((const struct rotation *)rotation)->events;
    if (!events->count || events->count > MAX_EVENTS)
        return error_input(err, "one has %zu events; expected 1 to %d, or () for timing only",
                           events->count, MAX_EVENTS);
    for (size_t i = 1; i < events->count; i++)
        if (words_have(&(struct words){events->at, i, 0}, events->at[i]))
            return error_input(err, "%s stands twice in one; keep one", events->at[i]);
    return 0;
}

static bool is_bare_list(const config_setting_t *setting) {
    for (int i = 0; i < config_setting_length(setting); i++)
        if (config_setting_is_aggregate(config_setting_get_elem(setting, (unsigned)i)))
            return false;
    return config_setting_length(setting) > 1;
}

static bool same_events(const struct words *a, const struct words *b) {
    for (size_t i = 0; i < a->count; i++)
        if (!words_have(b, a->at[i])) return false;
    return a->count == b->count;
}

static int check_all(struct arena *arena, const struct rotations *rotations, struct error *err) {
    if (rotations->count > MAX_ROTATIONS)
        return error_input(err, "there are %zu; the limit is %d", rotations->count, MAX_ROTATIONS);
    for (size_t i = 0; i < rotations->count; i++) {
        if (rotation_check(arena, &rotations->at[i], err) < 0) return -1;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (same_events(&rotations->at[earlier].events, &rotations->at[i].events))
                return error_input(err, "two are both %s; use repeats to run one again",
                                   words_join(arena, &rotations->at[i].events, ", "));
    }
    return 0;
}

int rotations_settle(struct arena *arena, struct rotations *rotations,
                     const config_setting_t *group, struct error *err) {
    const config_setting_t *setting = config_setting_get_member(group, "rotations");
    if (!setting) return 0;
    if (is_bare_list(setting)) {
        for (size_t i = 1; i < rotations->count; i++)
            words_add_all(arena, &rotations->at[0].events, &rotations->at[i].events);
        rotations->count = 1;
    }
    if (check_all(arena, rotations, err) == 0) return 0;
    return error_context(err, "%s: rotations", setting_place(arena, setting));
}
