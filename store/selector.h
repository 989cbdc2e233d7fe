/* Picks configurations for `show` and `plan --only`: by the start of an id, by an application's
 * name, or by columns, as in "app=triad,cores=4". */
#pragma once

#include "store/plan.h"

/* Add the numbers of PLAN's configurations that TEXT picks. Fails if there are none. */
int selector_pick(struct arena *arena, const struct plan *plan, const char *text,
                  struct indexes *picked, struct error *err);
