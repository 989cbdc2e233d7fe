/* Rung 4 with fewer counters: which groups of them earn their cost. */
#pragma once

#include "models/profiles.h"

/* Add to STUDY, which has its ladders, the machines that have a group to leave out. */
void ablations_add(struct study *study, const struct profiles *profiles);
