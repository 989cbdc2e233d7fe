/* Speed-up, efficiency, cost and energy of what was measured. Nothing here is fitted. */
#pragma once

#include "store/scaling.h"

/* The result lives in ARENA. Rows flagged older-build are left out. */
struct scaling scaling_analyse(struct arena *arena, const struct dataset *dataset);
