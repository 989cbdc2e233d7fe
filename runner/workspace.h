/* The fresh folder of an attempt: its inputs, its set-up, and what is kept of it. */
#pragma once

#include "runner/node.h"

struct workspace {
    struct arena *arena;
    struct node *node;
    const struct configuration *configuration;
    const struct words *environment;
    const char *binary; /* the program's hash, so that a new build is set up anew */
    const char *folder; /* absolute; workspace_make() sets it */
    const char *cause;  /* of a failure */
    struct output *setup_output;
};

/* Make the folder of the run whose id is RUN, with no trace of an earlier attempt. A failure sets
 * `cause`, unless the folder itself could not be made. */
int workspace_make(struct workspace *workspace, const char *run, struct error *err);

/* Move the files that the recipe keeps to DESTINATION. Gives how many there were. */
int workspace_keep(struct workspace *workspace, const char *destination, struct error *err);

int workspace_empty(const struct workspace *workspace, struct error *err);

/* Fails if the folder's disk has no room left. */
int workspace_check_room(const struct workspace *workspace, struct error *err);

/* Accepts one that was never made. */
void workspace_remove(struct workspace *workspace);
