/* Weak scaling: configurations whose work grows in step with their cores or nodes. */
#pragma once

#include "store/scaling.h"

/* Fill APP's weak curves from POINTS, which are all of its own. ON_STRONG_CURVE tells, for each of
 * the dataset's rows, whether its problem also ran on another core count. */
void find_weak_curves(struct arena *arena, const struct dataset *dataset, struct app_scaling *app,
                      struct points points, const bool *on_strong_curve);
