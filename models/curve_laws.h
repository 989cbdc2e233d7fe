/* Each measured curve's scaling law, its knee, and its cheapest configurations. */
#pragma once

#include "store/laws.h"

/* One for each of SCALING's curves by cores that has a choice of configurations, in ARENA. */
struct curve_laws curve_laws_fit(struct arena *arena, const struct scaling *scaling);
