#include "models/counter_groups.h"

#include <fnmatch.h>

/* The first kind with a matching pattern wins. */
static const struct {
    const char *name, *patterns;
} KINDS[] = {
    {"TLB", "*TLB*"},
    {"stalls", "*STALL* *_STL* *IDLE*"},
    {"branches", "*BRANCH* *BR_*"},
    {"floating point", "*FP* *FLOP* *_[SD]P_OPS *VEC* PAPI_F??_INS *AVX* *SSE_*"},
    {"memory", "*DRAM* *MEM* *CAS_*"},
    {"caches", "*CACHE* *L[123]* *LLC* *PREFETCH*"},
    {"other", "*"},
};

static size_t kind_of(struct arena *arena, const char *counter) {
    for (size_t kind = 0;; kind++) {
        struct words patterns = {0};
        words_add_parts(arena, &patterns, KINDS[kind].patterns, " ");
        for (size_t i = 0; i < patterns.count; i++)
            if (fnmatch(patterns.at[i], counter, FNM_CASEFOLD) == 0) return kind;
    }
}

static void add_group(struct arena *arena, struct ablation *ablation, struct counter_group group) {
    if (group.counters.count) *ARENA_APPEND(arena, &ablation->groups) = group;
}

static void group_by_kind(struct arena *arena, struct ablation *ablation,
                          const struct words *essential, const struct words *counters) {
    struct words of_kind[COUNT_OF(KINDS)] = {0};
    for (size_t i = 0; i < counters->count; i++)
        if (!words_have(essential, counters->at[i]))
            words_add(arena, &of_kind[kind_of(arena, counters->at[i])], counters->at[i]);
    add_group(arena, ablation, (struct counter_group){"essential", *essential, true});
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        add_group(arena, ablation, (struct counter_group){KINDS[i].name, of_kind[i], false});
}

static struct counter_group *first_group_with(struct ablation *ablation, const char *counter) {
    for (size_t i = 0; i < ablation->groups.count; i++)
        if (words_have(&ablation->groups.at[i].counters, counter)) return &ablation->groups.at[i];
    return NULL;
}

static void group_by_rotation(struct arena *arena, struct ablation *ablation,
                              const struct dataset *dataset, const struct dataset_machine *machine,
                              const struct words *essential, const struct words *counters) {
    for (size_t r = 0; r < machine->rotations.count; r++) {
        const struct dataset_rotation *rotation = &machine->rotations.at[r];
        struct counter_group group = {.name = arena_format(arena, "rotation %s", rotation->name)};
        for (size_t e = 0; e < rotation->events.count; e++) {
            size_t counter = dataset_find_counter(dataset, rotation->events.at[e]);
            if (counter != DATASET_NONE && words_have(counters, dataset->counters.at[counter]))
                words_add(arena, &group.counters, dataset->counters.at[counter]);
        }
        add_group(arena, ablation, group);
    }
    struct counter_group rest = {.name = "in no rotation"};
    for (size_t i = 0; i < counters->count; i++)
        if (!first_group_with(ablation, counters->at[i]))
            words_add(arena, &rest.counters, counters->at[i]);
    add_group(arena, ablation, rest);
    /* Cycles are often in every rotation, so the one with the instructions is looked at first. */
    const struct counter_group *required = NULL;
    for (size_t i = 0; i < essential->count; i++) {
        if (required && words_have(&required->counters, essential->at[i])) continue;
        struct counter_group *group = first_group_with(ablation, essential->at[i]);
        group->required = true;
        required = group;
    }
}

void counter_groups_find(struct arena *arena, struct ablation *ablation,
                         const struct profiles *profiles, size_t machine) {
    const struct indexes *columns = &profiles->machines[machine].columns;
    if (columns->count == CONFIGURATION_COLUMNS) return;
    const char **names = profiles->dataset->counters.at;
    struct words essential = {0}, counters = {0};
    words_add(arena, &essential, names[profiles->divisor]);
    words_add(arena, &counters, names[profiles->divisor]);
    for (size_t i = CONFIGURATION_COLUMNS; i < columns->count; i++) {
        size_t counter = columns->at[i] - CONFIGURATION_COLUMNS;
        words_add(arena, &counters, names[counter]);
        if (counter == profiles->cycles) words_add(arena, &essential, names[counter]);
    }
    const struct dataset_machine *own = &profiles->dataset->machines.at[machine];
    ablation->by_rotation = own->rotations.count && own->rotations.count <= MOST_ROTATIONS_ABLATED;
    if (ablation->by_rotation)
        group_by_rotation(arena, ablation, profiles->dataset, own, &essential, &counters);
    else
        group_by_kind(arena, ablation, &essential, &counters);
}
