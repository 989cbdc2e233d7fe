#include "models/ladder.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "models/eta.h"
#include "models/forest.h"
#include "models/trial.h"

static const enum predictor COMPARISONS[][2] = {
    {BY_CONFIGURATION, BY_CONSTANT},   {BY_CYCLES, BY_CONFIGURATION},
    {BY_CONSTANT_ETA, BY_CYCLES},      {BY_LEARNED_ETA, BY_CONSTANT_ETA},
    {BY_NEAREST_ETA, BY_CONSTANT_ETA}, {BY_CHOSEN_ETA, BY_CONSTANT_ETA},
};

static void predict_times(struct arena *scratch, struct ladder *ladder,
                          const struct profiles *profiles, struct task task, double share) {
    task.train = (struct examples){0};
    for (size_t i = 0; i < ladder->trial.count; i++) {
        const struct dataset_row *row = ladder->trial.rows[i];
        if (ladder->basis == BASIS_NONE || !isnan(ladder->analytic_s[i]))
            *ARENA_APPEND(scratch, &task.train) = profile_example(profiles, row, row->runtime_s, i);
    }
    task.test = task.train;
    /* Every rung gets the folds and trees that rung 4 can afford. */
    ladder->effort = task.effort = effort_for(&task, share);
    task.columns.count = CONFIGURATION_COLUMNS;
    median_held_out(&task, ladder->trial.predicted[BY_CONSTANT]);
    learn_held_out(forest_predict, &task, ladder->trial.predicted[BY_CONFIGURATION]);
}

static void explain_times(struct arena *scratch, struct ladder *ladder, const struct task *task) {
    double *const *predicted = ladder->trial.predicted;
    double *choices = predictions_new(scratch, ladder->trial.count);
    eta_predict(task, predicted);
    learn_held_out(eta_choose, task, choices);
    for (size_t i = 0; i < ladder->trial.count; i++) {
        for (size_t p = BY_CYCLES; p <= BY_NEAREST_ETA; p++)
            predicted[p][i] = ladder->analytic_s[i] / predicted[p][i];
        if (isnan(choices[i])) continue;
        ladder->chosen[i] = (enum predictor)choices[i];
        predicted[BY_CHOSEN_ETA][i] = predicted[ladder->chosen[i]][i];
    }
}

static void describe_eta(struct arena *scratch, struct ladder *ladder,
                         const struct examples *etas) {
    size_t count = etas->count;
    double *values = arena_new(scratch, 3 * count, sizeof *values);
    double *log_analytic = values + count, *log_actual = log_analytic + count;
    for (size_t i = 0; i < count; i++) {
        values[i] = etas->at[i].target;
        log_analytic[i] = log(ladder->analytic_s[etas->at[i].place]);
        log_actual[i] = log(etas->at[i].row->runtime_s);
    }
    ladder->eta = distribution_of(values, count);
    ladder->correlation =
        count > 2 ? gsl_stats_correlation(log_analytic, 1, log_actual, 1, count) : NAN;
}

static void share_out_gain(struct ladder *ladder) {
    const struct accuracy *rungs = ladder->trial.accuracy;
    double gain = rungs[0].median - rungs[RUNG_COUNT - 1].median;
    for (size_t i = 0; i < RUNG_COUNT; i++)
        ladder->gain_share[i] =
            i && gain > 0 ? (rungs[i - 1].median - rungs[i].median) / gain : NAN;
}

struct ladder ladder_of(struct arena *arena, const struct profiles *profiles, size_t machine) {
    const struct dataset *dataset = profiles->dataset;
    const struct dataset_machine *own = &dataset->machines.at[machine];
    const struct machine_profile *profile = &profiles->machines[machine];
    struct ladder ladder = {
        .trial = {own->name, own->name, own->row_count,
                  .rows = arena_new(arena, own->row_count, sizeof *ladder.trial.rows)},
        .basis = profile->basis,
        .has_cycles = profile->has_cycles,
        .has_clock = profile->has_clock,
        .analytic_s = profiles->analytic_s + own->first_row,
        .chosen = arena_new(arena, own->row_count, sizeof *ladder.chosen),
    };
    for (size_t i = 0; i < own->row_count; i++)
        ladder.trial.rows[i] = &dataset->rows.at[own->first_row + i];
    for (size_t i = CONFIGURATION_COLUMNS; i < profile->columns.count; i++)
        words_add(arena, &ladder.ratios,
                  dataset->counters.at[profile->columns.at[i] - CONFIGURATION_COLUMNS]);
    trial_enter(arena, &ladder.trial, BY_CONSTANT, BY_CHOSEN_ETA);

    struct arena scratch = {0};
    struct task task = {.columns = profile->columns};
    predict_times(&scratch, &ladder, profiles, task,
                  (double)own->row_count / (double)dataset->rows.count);
    task.effort = ladder.effort;
    task.train = task.test = profile_etas(&scratch, profiles, machine);
    explain_times(&scratch, &ladder, &task);
    describe_eta(&scratch, &ladder, &task.train);
    arena_clear(&scratch);

    trial_score(arena, &ladder.trial, COMPARISONS, COUNT_OF(COMPARISONS),
                machine < MOST_DETAILED_MACHINES);
    share_out_gain(&ladder);
    return ladder;
}
