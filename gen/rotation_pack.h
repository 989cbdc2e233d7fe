/* Packs events into few sets that can be counted together, by asking the hardware. */
#pragma once

#include <stdbool.h>

#include "core/words.h"

struct event_sets LIST_OF(struct words);

struct event_trial {
    bool (*accepts)(const struct words *events, void *context);
    void *context;
};

/* Sets that TRIAL accepted, which hold each of EVENTS once, in the order of EVENTS. TRIAL must
 * accept each event alone. The first event is then repeated in every set that has room for it. */
struct event_sets rotation_pack(struct arena *arena, const struct words *events,
                                const struct event_trial *trial);
