#pragma once

#include "store/doubts.h"

/* How many rows have each doubt, and how much repeated runs differ. The result lives in ARENA. */
struct doubts doubts_count(struct arena *arena, const struct dataset *dataset);
