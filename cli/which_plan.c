#include "cli/which_plan.h"

#include "store/plan_file.h"

static bool has_results(struct arena *arena, struct campaign_key wanted) {
    struct campaign_keys keys = {0};
    return campaigns_list(arena, wanted, &keys, &(struct error){0}) == 0 && keys.count;
}

struct plan *which_plan(struct campaign_key wanted, struct error *err) {
    struct arena arena = {0};
    if (wanted.machine && !has_results(&arena, (struct campaign_key){wanted.machine, NULL}))
        wanted.machine = machine_name(&arena, wanted.machine);
    if (wanted.campaign && !has_results(&arena, wanted))
        wanted.campaign = campaign_name(&arena, wanted.campaign);
    struct plan *plan = plan_load_latest(wanted, err);
    arena_clear(&arena);
    return plan;
}
