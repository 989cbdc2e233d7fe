#include "models/crossing.h"

#include <math.h>
#include <string.h>

#include "core/index.h"
#include "core/median.h"
#include "core/notice.h"
#include "models/forest.h"
#include "models/pairing.h"
#include "models/probe_trial.h"
#include "models/trial.h"

static const enum predictor COMPARISONS[][2] = {
    {BY_SOURCE_LEARNED_ETA, BY_SOURCE_CONSTANT_ETA},
    {BY_CLOCK, BY_UNCHANGED},
    {BY_SOURCE_CYCLES, BY_CLOCK},
    {BY_STATIC_RATIOS, BY_CLOCK},
    {BY_MEDIAN_RATIO, BY_CLOCK},
    {BY_LEARNED_RATIO, BY_MEDIAN_RATIO},
};
static const enum predictor PROBE_COMPARISONS[][2] = {
    {BY_TWO_PROBES, BY_MEDIAN_RATIO},
    {BY_LEARNED_TWO_PROBES, BY_TWO_PROBES},
};

enum { FEWEST_TARGETS_FOR_STATIC = 3 };

/* The work on one source's pairs. */
struct source {
    struct study *study;
    const struct profiles *profiles;
    size_t machine;
    struct crossing *pairs;
    size_t pair_count;
    struct arena scratch;
};

/* Fit TASK's forests with the effort that PAIR's share of all rows allows. */
static void learn_forests(struct source *source, const struct crossing *pair, struct task *task,
                          double *predicted) {
    struct study *study = source->study;
    struct effort effort = task->effort =
        effort_for(task, (double)pair->trial.count / (double)study->pooled.trial.count);
    struct effort *least = &study->least_pair_effort;
    if (effort.reduced && (!least->reduced || effort.trees < least->trees)) *least = effort;
    learn_held_out(forest_predict, task, predicted);
}

/* The ladder's own prediction of ROW. */
static double from_ladder(const struct study *study, const struct dataset_row *row,
                          enum predictor predictor) {
    const struct trial *trial = &study->ladders.at[row->machine_id].trial;
    return trial->predicted[predictor][row - trial->rows[0]];
}

static double clock_ratio(const struct source *source, const struct crossing *pair, size_t i) {
    return profile_clock_ghz(source->profiles, pair->trial.rows[i]) /
           profile_clock_ghz(source->profiles, pair->source_rows[i]);
}

static void carry_over(const struct source *source, struct crossing *pair) {
    double *const *predicted = pair->trial.predicted;
    for (size_t i = 0; i < pair->trial.count; i++) {
        const struct dataset_row *from = pair->source_rows[i], *to = pair->trial.rows[i];
        double slowdown =
            profile_clock_ghz(source->profiles, from) / profile_clock_ghz(source->profiles, to);
        predicted[BY_UNCHANGED][i] = from->runtime_s;
        predicted[BY_CLOCK][i] = from->runtime_s * slowdown;
        predicted[BY_SOURCE_CYCLES][i] =
            from_ladder(source->study, from, BY_LEARNED_ETA) * slowdown;
        for (enum predictor p = BY_CYCLES; p <= BY_LEARNED_ETA; p++)
            predicted[p][i] = from_ladder(source->study, to, p);
    }
}

static void learn_ratios(struct source *source, struct crossing *pair) {
    double *const *predicted = pair->trial.predicted;
    struct task task = {.columns = source->profiles->machines[source->machine].columns};
    for (size_t i = 0; i < pair->trial.count; i++)
        *ARENA_APPEND(&source->scratch, &task.train) = profile_example(
            source->profiles, pair->source_rows[i], pair->trial.rows[i]->runtime_s, i);
    task.test = task.train;
    median_held_out(&task, predicted[BY_CONSTANT]);

    for (size_t i = 0; i < task.train.count; i++)
        task.train.at[i].target /= pair->source_rows[i]->runtime_s;
    median_held_out(&task, predicted[BY_MEDIAN_RATIO]);
    learn_forests(source, pair, &task, predicted[BY_LEARNED_RATIO]);
    for (size_t i = 0; i < pair->trial.count; i++) {
        predicted[BY_MEDIAN_RATIO][i] *= pair->source_rows[i]->runtime_s;
        predicted[BY_LEARNED_RATIO][i] *= pair->source_rows[i]->runtime_s;
    }
}

/* Each application's own median ratio, within a variant. */
static void consult_oracle(struct source *source, struct crossing *pair) {
    struct index seen = {0};
    struct numbers *ratios = arena_new(&source->scratch, pair->trial.count, sizeof *ratios);
    size_t *group = arena_new(&source->scratch, pair->trial.count, sizeof *group);
    for (size_t i = 0; i < pair->trial.count; i++) {
        const struct dataset_row *row = pair->trial.rows[i];
        const char *key[] = {row->app, row->variant};
        group[i] = index_add_bytes(&seen, key, sizeof key);

        *ARENA_APPEND(&source->scratch, &ratios[group[i]]) =
            row->runtime_s / pair->source_rows[i]->runtime_s;
    }
    for (size_t i = 0; i < seen.keys.count; i++) values_sort(ratios[i].at, ratios[i].count);
    index_clear(&seen);
    for (size_t i = 0; i < pair->trial.count; i++) {
        const struct numbers *own = &ratios[group[i]];
        pair->trial.predicted[BY_ORACLE][i] =
            pair->source_rows[i]->runtime_s * quantile_of_sorted(own->at, own->count, 0.5);
    }
}

/* Train on the source's rows, and predict from the counters that the target has too. */
static void transfer_eta(struct source *source, struct crossing *pair,
                         const struct examples *etas) {
    const struct profiles *profiles = source->profiles;
    const struct indexes *own = &profiles->machines[source->machine].columns;
    const struct indexes *other = &profiles->machines[pair->trial.rows[0]->machine_id].columns;
    struct task task = {.train = *etas};
    for (size_t i = 0, j = 0; i < own->count; i++) {
        while (j + 1 < other->count && other->at[j] < own->at[i]) j++;
        if (other->at[j] == own->at[i]) *ARENA_APPEND(&source->scratch, &task.columns) = own->at[i];
    }
    double *const *predicted = pair->trial.predicted;
    for (size_t i = 0; i < pair->trial.count; i++)
        if (!isnan(predicted[BY_CYCLES][i]))
            *ARENA_APPEND(&source->scratch, &task.test) =
                profile_example(profiles, pair->trial.rows[i], NAN, i);
    if (!task.train.count || !task.test.count) return;
    median_held_out(&task, predicted[BY_SOURCE_CONSTANT_ETA]);
    learn_forests(source, pair, &task, predicted[BY_SOURCE_LEARNED_ETA]);
    for (size_t p = BY_SOURCE_CONSTANT_ETA; p <= BY_SOURCE_LEARNED_ETA; p++)
        for (size_t i = 0; i < pair->trial.count; i++)
            predicted[p][i] = predicted[BY_CYCLES][i] / predicted[p][i];
}

enum { STATIC_COLUMNS = 5 };

/* How far the target's time is from clock scaling, with the source's times and the ratios of the
 * machines' descriptions as further features. */
static struct examples static_examples(struct source *source, const struct crossing *pair) {
    const struct profiles *profiles = source->profiles;
    const struct dataset_machine *machines = profiles->dataset->machines.at;
    const struct dataset_machine *from = &machines[source->machine];
    const struct dataset_machine *to = &machines[pair->trial.rows[0]->machine_id];
    struct examples examples = {0};
    for (size_t i = 0; i < pair->trial.count; i++) {
        const struct dataset_row *row = pair->source_rows[i];
        double target = pair->trial.rows[i]->runtime_s / pair->trial.predicted[BY_CLOCK][i];
        if (isnan(target)) continue;
        struct example example = profile_example(profiles, row, target, i);
        const double further[STATIC_COLUMNS] = {
            row->runtime_s, profiles->analytic_s[profile_place(profiles, row)],
            clock_ratio(source, pair, i), to->mem_bw_gbs / from->mem_bw_gbs,
            to->cores_per_node / from->cores_per_node};
        float *features =
            arena_new(&source->scratch, profiles->width + STATIC_COLUMNS, sizeof *features);
        memcpy(features, example.features, profiles->width * sizeof *features);
        for (size_t f = 0; f < STATIC_COLUMNS; f++)
            features[profiles->width + f] = (float)further[f];
        example.features = features;
        *ARENA_APPEND(&source->scratch, &examples) = example;
    }
    return examples;
}

/* With enough targets, each is predicted from the others, so that its description has to speak for
 * it. With fewer, the forest learns from the pair itself, where the descriptions never vary. */
static void learn_static_ratios(struct source *source) {
    struct arena *scratch = &source->scratch;
    const struct indexes *own = &source->profiles->machines[source->machine].columns;
    struct task task = {0};
    for (size_t i = 0; i < own->count + STATIC_COLUMNS; i++)
        *ARENA_APPEND(scratch, &task.columns) =
            i < own->count ? own->at[i] : source->profiles->width + i - own->count;
    struct examples *examples = arena_new(scratch, source->pair_count, sizeof *examples);
    size_t targets = 0;
    for (size_t i = 0; i < source->pair_count; i++) {
        examples[i] = static_examples(source, &source->pairs[i]);
        targets += examples[i].count > 0;
    }
    for (size_t i = 0; i < source->pair_count; i++) {
        struct crossing *pair = &source->pairs[i];
        pair->static_identified = targets >= FEWEST_TARGETS_FOR_STATIC;
        task.test = examples[i];
        task.train.count = 0;
        for (size_t other = 0; other < source->pair_count; other++)
            for (size_t e = 0; (other != i) == pair->static_identified && e < examples[other].count;
                 e++)
                *ARENA_APPEND(scratch, &task.train) = examples[other].at[e];
        double *const *predicted = pair->trial.predicted;
        learn_forests(source, pair, &task, predicted[BY_STATIC_RATIOS]);
        for (size_t r = 0; r < pair->trial.count; r++)
            predicted[BY_STATIC_RATIOS][r] *= predicted[BY_CLOCK][r];
    }
}

/* Do cycle counts carry over, and is the speed-up the clock ratio? */
static void diagnose(struct source *source, struct crossing *pair) {
    const struct profiles *profiles = source->profiles;
    const struct dataset_row **rows = pair->trial.rows;
    size_t count = pair->trial.count;
    double *cycles = predictions_new(&source->scratch, count);
    double *speedups = predictions_new(&source->scratch, count);
    double *clocks = predictions_new(&source->scratch, count);
    for (size_t i = 0, first = 0; i < count; i++) {
        clocks[i] = clock_ratio(source, pair, i);
        speedups[i] = pair->source_rows[i]->runtime_s / rows[i]->runtime_s;
        cycles[i] = clocks[i] * profiles->analytic_s[profile_place(profiles, rows[i])] /
                    profiles->analytic_s[profile_place(profiles, pair->source_rows[i])];
        if (i + 1 < count && rows[i + 1]->app == rows[i]->app) continue;
        *ARENA_APPEND(&source->study->arena, &pair->apps) =
            (struct app_ratios){rows[i]->app, distribution_of(&cycles[first], i + 1 - first).median,
                                distribution_of(&speedups[first], i + 1 - first).median};
        first = i + 1;
    }
    pair->clock_ratio = distribution_of(clocks, count).median;
    pair->cycles = distribution_of(cycles, count);
    pair->speedup = distribution_of(speedups, count);
}

static void cross_from(struct source *source) {
    struct examples etas = profile_etas(&source->scratch, source->profiles, source->machine);
    for (size_t i = 0; i < source->pair_count; i++) {
        struct crossing *pair = &source->pairs[i];
        carry_over(source, pair);
        learn_ratios(source, pair);
        consult_oracle(source, pair);
        transfer_eta(source, pair, &etas);
        diagnose(source, pair);
    }
    learn_static_ratios(source);
    arena_clear(&source->scratch);
}

static void score(struct arena *arena, struct crossing *crossing, bool with_intervals) {
    trial_score(arena, &crossing->trial, COMPARISONS, COUNT_OF(COMPARISONS), with_intervals);
    trial_score(arena, &crossing->probed, PROBE_COMPARISONS, COUNT_OF(PROBE_COMPARISONS),
                with_intervals);
}

void crossings_add(struct study *study, const struct profiles *profiles) {
    pairing_find(study);
    struct crossing *pairs = study->pairs.at;
    size_t count = study->pairs.count;
    if (!count) return;
    for (size_t first = 0, end = 0; first < count; first = end) {
        notice_progress("Predicting across machines, pairs", first, count);
        while (end < count && pairs[end].trial.source == pairs[first].trial.source) end++;
        cross_from(&(struct source){study,
                                    profiles,
                                    pairs[first].source_rows[0]->machine_id,
                                    &pairs[first],
                                    end - first,
                                    {0}});
    }
    probe_trials_run(study);
    for (size_t i = 0; i < count; i++)
        score(&study->arena, &pairs[i], count <= MOST_DETAILED_PAIRS);
    score(&study->arena, &study->pooled, true);
}
