#include "models/study.h"

#include <stdlib.h>

#include "core/notice.h"
#include "models/ablation.h"
#include "models/crossing.h"
#include "models/ladder.h"

struct study *study_of(const struct dataset *dataset) {
    struct study *study = memory_new(1, sizeof *study);
    study->dataset = dataset;
    struct profiles profiles = profiles_of(&study->arena, dataset);
    for (size_t machine = 0; machine < dataset->machines.count; machine++) {
        notice_progress("Climbing the baseline ladder, machines", machine, dataset->machines.count);
        struct ladder ladder = ladder_of(&study->arena, &profiles, machine);
        *ARENA_APPEND(&study->arena, &study->ladders) = ladder;
    }
    ablations_add(study, &profiles);
    crossings_add(study, &profiles);
    return study;
}

void study_free(struct study *study) {
    arena_clear(&study->arena);
    free(study);
}
