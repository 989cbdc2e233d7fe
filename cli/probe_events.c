#include "cli/probe_events.h"

#include <stdlib.h>

#include "core/index.h"
#include "core/interrupt.h"
#include "core/notice.h"
#include "gen/rotation_pack.h"
#include "runner/trial.h"

struct trials {
    const struct machine *machine;
    struct index tried; /* each trial starts two programs, so none is made twice */
    struct LIST_OF(bool) accepted;
    struct error *err;
    int result;
};

static void try_columns(struct arena *arena, struct trials *trials, const struct words *columns,
                        struct pairs *uncounted) {
    struct pairs events = {0};
    for (size_t i = 0; i < columns->count; i++)
        *ARENA_APPEND(arena, &events) =
            (struct pair){columns->at[i], machine_event(trials->machine, columns->at[i])};
    if (interrupt_pending()) trials->result = error_work(trials->err, "interrupted");
    if (trials->result == 0)
        trials->result = events_try(arena, &events, NULL, uncounted, trials->err);
}

static bool accepts(const struct words *columns, void *context) {
    struct trials *trials = context;
    if (columns->count > MAX_EVENTS || trials->result < 0) return false;
    struct arena arena = {0};
    size_t number = index_add(&trials->tried, words_join(&arena, columns, ","));
    if (number == trials->accepted.count) {
        struct pairs uncounted = {0};
        try_columns(&arena, trials, columns, &uncounted);
        *APPEND(&trials->accepted) = !uncounted.count;
        notice_count("sets of events tried", trials->accepted.count);
    }
    arena_clear(&arena);
    return trials->accepted.at[number];
}

int probe_events(struct arena *arena, const struct words *wanted, struct machine *machine,
                 struct pairs *uncounted, struct error *err) {
    struct trials trials = {.machine = machine, .err = err};
    struct words counted = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        size_t before = uncounted->count;
        try_columns(arena, &trials, &WORDS(wanted->at[i]), uncounted);
        if (uncounted->count == before) words_add(arena, &counted, wanted->at[i]);
    }
    struct event_sets sets =
        rotation_pack(arena, &counted, &(struct event_trial){accepts, &trials});
    for (size_t i = 0; i < sets.count; i++)
        ARENA_APPEND(arena, &machine->rotations)->events = sets.at[i];
    index_clear(&trials.tried);
    free(trials.accepted.at);
    return trials.result;
}
