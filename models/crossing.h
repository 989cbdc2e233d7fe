/* From one machine to another: the transfer of eta models, and the non-circular experiment. */
#pragma once

#include "models/profiles.h"

/* Add the pairs and their pool to STUDY, which has its ladders. */
void crossings_add(struct study *study, const struct profiles *profiles);
