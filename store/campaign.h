/* Campaign files, and the application descriptors that they name. */
#pragma once

#include "store/machine.h"
#include "store/recipe.h"

/* How much to run and when to stop, which a plan keeps. */
struct policy {
    int repeats;
    int max_repeats;       /* equal to `repeats` unless they are adaptive */
    double interval_width; /* as a share of the median */
    int max_failures;      /* 0 for no limit */
};
extern const struct schema POLICY_SCHEMA;

struct campaign {
    const char *name;
    const char *place; /* "file:line" of its applications */
    struct rotations rotations;
    struct policy policy;
    int max_nodes, task_minutes, runs_per_task;
    struct recipes recipes; /* every variant of every application, as it is on the machine */
};

/* Read the campaign that NAME means, for MACHINE. All that it points to is in ARENA. */
int campaign_load(struct arena *arena, const char *name, const struct machine *machine,
                  struct campaign *campaign, struct error *err);

/* What the campaign that NAME means calls itself. */
const char *campaign_name(struct arena *arena, const char *name);
