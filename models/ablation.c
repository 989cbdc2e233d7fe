#include "models/ablation.h"

#include <stdlib.h>

#include "core/notice.h"
#include "models/accuracy.h"
#include "models/counter_groups.h"
#include "models/forest.h"

enum {
    MOST_OPTIONAL_FOR_EVERY_SET = 5,
    MOST_ROWS = 5000,
    SHARES_OF_EFFORT = 4, /* all ablations together may cost as much as four ladders' rung 4 */
};

struct search {
    struct arena *arena, scratch;
    struct ablation *ablation;
    const struct dataset *dataset;
    struct task task; /* with every column */
    uint32_t all, required;
    struct indexes optional;
};

static struct accuracy accuracy_on(const struct examples *examples, const double *etas) {
    double *factors = memory_new(examples->count, sizeof *factors);
    size_t *apps = memory_new(examples->count, sizeof *apps);
    for (size_t i = 0; i < examples->count; i++) {
        factors[i] = error_factor(etas[i], examples->at[i].target);
        apps[i] = examples->at[i].row->app_id;
    }
    struct accuracy accuracy = accuracy_of(factors, apps, examples->count, true);
    free(factors);
    free(apps);
    return accuracy;
}

static bool has_column(const struct search *search, uint32_t groups, size_t column) {
    if (column < CONFIGURATION_COLUMNS) return true;
    const char *counter = search->dataset->counters.at[column - CONFIGURATION_COLUMNS];
    for (size_t i = 0; i < search->ablation->groups.count; i++)
        if (groups >> i & 1 && words_have(&search->ablation->groups.at[i].counters, counter))
            return true;
    return false;
}

/* The accuracy with GROUPS, which joins the sets unless it is among them. */
static struct accuracy try_set(struct search *search, uint32_t groups) {
    struct ablation *ablation = search->ablation;
    for (size_t i = 0; i < ablation->sets.count; i++)
        if (ablation->sets.at[i].groups == groups) return ablation->sets.at[i].accuracy;
    struct task task = search->task;
    task.columns = (struct indexes){0};
    for (size_t i = 0; i < search->task.columns.count; i++)
        if (has_column(search, groups, search->task.columns.at[i]))
            *ARENA_APPEND(&search->scratch, &task.columns) = search->task.columns.at[i];
    double *etas = predictions_new(&search->scratch, task.test.count);
    learn_held_out(forest_predict, &task, etas);
    struct counter_set set = {.groups = groups, .accuracy = accuracy_on(&task.test, etas)};
    *ARENA_APPEND(search->arena, &ablation->sets) = set;
    return set.accuracy;
}

static int cheapest_first(const void *a, const void *b) {
    const struct counter_set *x = a, *y = b;
    int order = __builtin_popcount(x->groups) - __builtin_popcount(y->groups);
    if (!order)
        order =
            (x->accuracy.median > y->accuracy.median) - (x->accuracy.median < y->accuracy.median);
    return order ? order : (int)x->groups - (int)y->groups;
}

/* Each group alone, all but each, and then the groups one by one, the best alone first. */
static void try_likely_sets(struct search *search) {
    struct ablation *ablation = search->ablation;
    for (size_t i = 0; i < search->optional.count; i++)
        try_set(search, search->required | 1U << search->optional.at[i]);
    SORT(&ablation->sets, cheapest_first);
    uint32_t groups = search->required;
    try_set(search, groups);
    for (size_t i = 0; i < search->optional.count; i++) {
        try_set(search, groups |= ablation->sets.at[i].groups);
        try_set(search, search->all & ~(1U << search->optional.at[i]));
    }
}

static bool as_good(const struct accuracy *set, const struct accuracy *full) {
    return set->median <= full->median * AS_GOOD_MEDIAN && set->p90 <= full->p90 * AS_GOOD_P90;
}

static void judge(struct ablation *ablation, uint32_t all) {
    SORT(&ablation->sets, cheapest_first);
    const struct accuracy *full = &ablation->sets.at[ablation->sets.count - 1].accuracy;
    ablation->constant_eta.as_good = as_good(&ablation->constant_eta.accuracy, full);
    for (size_t i = ablation->sets.count; i--;) {
        struct counter_set *set = &ablation->sets.at[i];
        set->as_good = as_good(&set->accuracy, full);
        uint32_t left_out = all & ~set->groups;
        if (set->as_good) ablation->cheapest = i;
        if (!set->as_good && __builtin_popcount(left_out) == 1) ablation->earning |= left_out;
    }
}

static void ablate(struct arena *arena, struct ablation *ablation, const struct profiles *profiles,
                   double share) {
    size_t machine = dataset_find_machine(profiles->dataset, ablation->machine);
    struct search search = {.arena = arena, .ablation = ablation, .dataset = profiles->dataset};
    for (size_t i = 0; i < ablation->groups.count; i++) {
        search.all |= 1U << i;
        if (ablation->groups.at[i].required)
            search.required |= 1U << i;
        else
            *ARENA_APPEND(&search.scratch, &search.optional) = i;
    }
    struct examples etas = profile_etas(&search.scratch, profiles, machine);
    for (size_t i = 0; i < etas.count; i++)
        ablation->node_hours += etas.at[i].row->nodes * etas.at[i].row->runtime_s / 3600;
    struct task *task = &search.task;
    task->train = task->test = examples_sample(&search.scratch, &etas, MOST_ROWS);
    for (size_t i = 0; i < task->train.count; i++) task->train.at[i].place = i;
    task->columns = profiles->machines[machine].columns;

    ablation->exhaustive = search.optional.count <= MOST_OPTIONAL_FOR_EVERY_SET;
    size_t sets = ablation->exhaustive ? 1U << search.optional.count : 3 * search.optional.count;
    ablation->effort = task->effort = effort_for(task, SHARES_OF_EFFORT * share / (double)sets);
    ablation->effort.reduced |= task->train.count < etas.count;
    if (!ablation->exhaustive) try_likely_sets(&search);
    for (uint32_t groups = 0; ablation->exhaustive && groups <= search.all; groups++)
        try_set(&search, groups | search.required);

    double *constant = predictions_new(&search.scratch, task->test.count);
    median_held_out(task, constant);
    ablation->constant_eta.accuracy = accuracy_on(&task->test, constant);
    judge(ablation, search.all);
    arena_clear(&search.scratch);
}

static bool has_optional_group(const struct ablation *ablation) {
    for (size_t i = 0; i < ablation->groups.count; i++)
        if (!ablation->groups.at[i].required) return true;
    return false;
}

void ablations_add(struct study *study, const struct profiles *profiles) {
    for (size_t machine = 0; machine < study->ladders.count; machine++) {
        const struct trial *trial = &study->ladders.at[machine].trial;
        if (!trial->accuracy[BY_LEARNED_ETA].n) continue;
        struct ablation ablation = {.machine = trial->target};
        counter_groups_find(&study->arena, &ablation, profiles, machine);
        if (!has_optional_group(&ablation)) continue;
        if (study->ablations.count < MOST_DETAILED_MACHINES)
            *ARENA_APPEND(&study->arena, &study->ablations) = ablation;
        else
            study->ablations_left_out++;
    }
    for (size_t i = 0; i < study->ablations.count; i++) {
        notice_progress("Leaving out counters, machines", i, study->ablations.count);
        ablate(&study->arena, &study->ablations.at[i], profiles,
               1 / (double)study->ablations.count);
    }
}
