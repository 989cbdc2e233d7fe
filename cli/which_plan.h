/* The flags by which commands name a plan. */
#pragma once

#include "cli/options.h"
#include "store/plan.h"

// clang-format off
#define WHICH_PLAN_FLAGS(key)                                                                      \
    {"machine", "M", "the latest plan for this machine", .text = &(key).machine},                  \
    {"campaign", "C", "the latest plan of this campaign", .text = &(key).campaign}
// clang-format on

/* The latest plan that WANTED names: by the names of its machine and campaign, or by the files
 * that `plan` was given. The caller frees it with plan_free(). NULL on failure. */
struct plan *which_plan(struct campaign_key wanted, struct error *err);
