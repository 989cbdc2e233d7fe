/* Which variant, and which machine, is faster. Each side is represented by its best split. */
#pragma once

#include "store/scaling.h"

/* Fill APP's contrasts from POINTS, which are all of its own. The reference is the variant named
 * default, or else the first; and the first machine. */
void find_contrasts(struct arena *arena, const struct dataset *dataset, struct app_scaling *app,
                    struct points points);
