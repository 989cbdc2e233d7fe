/* The groups that a machine's counters can be bought in. */
#pragma once

#include "models/profiles.h"

/* Set the groups of ABLATION: the machine's rotations, or kinds of counter where those are not
 * known or are too many. */
void counter_groups_find(struct arena *arena, struct ablation *ablation,
                         const struct profiles *profiles, size_t machine);
