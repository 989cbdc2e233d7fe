#include "models/pairing.h"

#include <sys/param.h>

#include "models/matching.h"
#include "models/trial.h"

/* All pairs would cost machines x rows. Past these, a source is paired only with the machines that
 * follow it, so that each machine still takes part. */
enum { MOST_MATCHES = 300000, MOST_PAIRS = 2000, MOST_LOOKUPS = 3000000 };

struct rows LIST_OF(const struct dataset_row *);

struct matches {
    struct rows sources, targets;
};

/* Gives how many were added: none, unless they are of several applications. */
static size_t match(struct arena *arena, struct matches *matches, const struct dataset *dataset,
                    size_t source, size_t target) {
    const struct dataset_machine *machine = &dataset->machines.at[target];
    size_t first = matches->targets.count;
    for (size_t i = 0; i < machine->row_count; i++) {
        const struct dataset_row *row = &dataset->rows.at[machine->first_row + i];
        const struct dataset_row *twin = matching_row(dataset, source, row);
        if (!twin) continue;
        *ARENA_APPEND(arena, &matches->sources) = twin;
        *ARENA_APPEND(arena, &matches->targets) = row;
    }
    size_t end = matches->targets.count;
    if (end > first && matches->targets.at[first]->app != matches->targets.at[end - 1]->app)
        return end - first;
    matches->sources.count = matches->targets.count = first;
    return 0;
}

static struct matches match_machines(struct study *study) {
    const struct dataset *dataset = study->dataset;
    size_t machines = dataset->machines.count, rows = dataset->rows.count;
    struct matches matches = {0};
    for (size_t source = 0; source < machines; source++) {
        size_t most_targets = MAX(1, MIN(MOST_MATCHES / rows, MOST_PAIRS / machines));
        size_t most_steps = MAX(1, MOST_LOOKUPS / rows), targets = 0, step = 1;
        for (; step < machines && step <= most_steps && targets < most_targets; step++) {
            size_t count =
                match(&study->arena, &matches, dataset, source, (source + step) % machines);
            if (!count) continue;
            ARENA_APPEND(&study->arena, &study->pairs)->trial.count = count;
            targets++;
        }
        study->pairs_left_out |= step < machines;
    }
    return matches;
}

static void name_trials(struct crossing *crossing, const char *source, const char *target) {
    crossing->trial.source = crossing->probed.source = source;
    crossing->trial.target = crossing->probed.target = target;
}

void pairing_find(struct study *study) {
    struct matches matches = match_machines(study);
    struct arena *arena = &study->arena;
    struct crossing *pooled = &study->pooled;
    size_t count = matches.targets.count;
    pooled->trial = pooled->probed = (struct trial){.count = count, .rows = matches.targets.at};
    name_trials(pooled, "all", "all");
    trial_enter(arena, &pooled->trial, BY_CONSTANT, BY_CONSTANT);
    trial_enter(arena, &pooled->trial, BY_CYCLES, BY_LEARNED_ETA);
    trial_enter(arena, &pooled->trial, BY_SOURCE_CONSTANT_ETA, BY_ORACLE);
    trial_enter(arena, &pooled->probed, BY_UNCHANGED, BY_CLOCK);
    trial_enter(arena, &pooled->probed, BY_MEDIAN_RATIO, BY_LEARNED_RATIO);
    trial_enter(arena, &pooled->probed, BY_LOW_PROBE, BY_LEARNED_TWO_PROBES);
    pooled->source_rows = matches.sources.at;
    pooled->filled_differently = arena_new(arena, count, sizeof(bool));
    for (size_t i = 0; i < count; i++)
        pooled->filled_differently[i] =
            fill_nodes_differently(study->dataset, matches.sources.at[i], matches.targets.at[i]);

    for (size_t i = 0, first = 0; i < study->pairs.count; i++) {
        struct crossing *pair = &study->pairs.at[i];
        pair->trial = trial_part(&pooled->trial, first, pair->trial.count);
        pair->probed = trial_part(&pooled->probed, first, pair->trial.count);
        pair->source_rows = pooled->source_rows + first;
        pair->filled_differently = pooled->filled_differently + first;
        name_trials(pair, pair->source_rows[0]->machine, pair->trial.rows[0]->machine);
        first += pair->trial.count;
    }
}
