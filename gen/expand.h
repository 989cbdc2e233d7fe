/* Campaign × machine → the configurations that can run. */
#pragma once

#include "store/plan.h"

/* Combinations that cannot run, for one reason. */
struct omission {
    const char *app, *reason;
    size_t count;
};
struct omissions LIST_OF(struct omission);

/* Fill PLAN, whose machine is loaded, with CAMPAIGN's recipes and configurations. Fails if there
 * are none, or too many. */
int plan_expand(struct plan *plan, const struct campaign *campaign, struct omissions *omissions,
                struct error *err);
