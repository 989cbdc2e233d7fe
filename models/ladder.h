/* The baseline ladder: predictors of growing cost, on one machine's configurations. */
#pragma once

#include "models/profiles.h"

struct ladder ladder_of(struct arena *arena, const struct profiles *profiles, size_t machine);
