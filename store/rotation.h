/* Events that are counted together. */
#pragma once

#include "store/schema.h"

enum { MAX_EVENTS = 32 };

struct rotation {
    struct words events; /* the names of their columns */
};
struct rotations LIST_OF(struct rotation);

extern const struct schema ROTATION_SCHEMA;

/* Checks for a field of rotations, and for an event's name. */
int rotation_check(struct arena *arena, const void *rotation, struct error *err);
int event_name_check(struct arena *arena, const void *name, struct error *err);

/* Check the ROTATIONS that GROUP's `rotations` setting gave, if it has one. A bare list of events
 * becomes one rotation. */
int rotations_settle(struct arena *arena, struct rotations *rotations,
                     const config_setting_t *group, struct error *err);

#define ROTATIONS_FIELD(owner)                                                                     \
    FIELD(owner, rotations, GROUP), .shape = SHAPE_LIST, .inner = &ROTATION_SCHEMA,                \
                                    .check = rotation_check
