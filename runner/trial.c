#include "runner/trial.h"

#include "core/text.h"
#include "runner/summary.h"

enum { TRIAL_TIMEOUT_S = 60 };

_Static_assert((int)MAX_EVENTS <= (int)REPORT_MAX_EVENTS, "a report must hold a whole rotation");

int events_try(struct arena *arena, const struct pairs *events, const struct words *environment,
               struct pairs *uncounted, struct error *err) {
    struct launch launch = launch_alone(arena, WORDS(check_program(arena)));
    if (environment) launch.environment = *environment;
    launch.events = *events;
    launch.timeout_s = TRIAL_TIMEOUT_S;
    struct record record = BLANK_RECORD;
    launch_into(arena, &launch, &record);
    if (record.status != RUN_OK)
        return error_work(err, "cannot try the counters: %s", record.detail);
    for (size_t i = 0; i < record.uncounted.count; i++)
        *ARENA_APPEND(arena, uncounted) = record.uncounted.at[i];
    return 0;
}

const char *uncounted_describe(struct arena *arena, const struct pairs *uncounted) {
    struct text_builder builder;
    FILE *out = text_begin(&builder);
    for (size_t i = 0; i < uncounted->count; i++) {
        const struct pair *event = &uncounted->at[i];
        bool last = i + 1 == uncounted->count;
        if (!last && text_equal(event->value, event[1].value))
            fprintf(out, "%s, ", event->name);
        else
            fprintf(out, "%s: %s%s", event->name, event->value, last ? "" : ". ");
    }
    return arena_adopt(arena, text_end(&builder));
}
