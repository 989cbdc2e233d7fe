#include "models/learning.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/index.h"
#include "core/parallel.h"

/* The examples of one variant, and those that are predicted from them. */
struct lesson {
    struct examples train, test;
    bool several_apps;
};
struct lessons LIST_OF(struct lesson);

static void add_to_train(struct arena *arena, struct lesson *lesson,
                         const struct example *example) {
    *ARENA_APPEND(arena, &lesson->train) = *example;
    lesson->several_apps |= example->row->app != lesson->train.at->row->app;
}

static bool can_teach(const struct lesson *lesson, const struct dataset_row *row) {
    return lesson->several_apps || (lesson->train.count && lesson->train.at->row->app != row->app);
}

static struct lessons lessons_of(struct arena *arena, const struct task *task) {
    enum { EVERY_VARIANT, DEFAULT_VARIANT };
    struct index variants = {0};
    index_add(&variants, "");
    index_add(&variants, "default");
    struct lessons lessons = {0};
    ARENA_APPEND(arena, &lessons);
    ARENA_APPEND(arena, &lessons);
    for (size_t i = 0; i < task->train.count; i++) {
        const struct example *example = &task->train.at[i];
        size_t variant = index_add(&variants, example->row->variant);
        if (variant == lessons.count) ARENA_APPEND(arena, &lessons);
        add_to_train(arena, &lessons.at[variant], example);
        add_to_train(arena, &lessons.at[EVERY_VARIANT], example);
    }
    for (size_t i = 0; i < task->test.count; i++) {
        const struct dataset_row *row = task->test.at[i].row;
        size_t choices[] = {index_find(&variants, row->variant), DEFAULT_VARIANT, EVERY_VARIANT};
        for (size_t c = 0; c < COUNT_OF(choices); c++)
            if (choices[c] != INDEX_NONE && can_teach(&lessons.at[choices[c]], row)) {
                *ARENA_APPEND(arena, &lessons.at[choices[c]].test) = task->test.at[i];
                break;
            }
    }
    index_clear(&variants);
    return lessons;
}

/* Number the applications of TRAIN in APPS, and give each example's. */
static size_t *number_apps(struct arena *arena, struct index *apps, const struct examples *train) {
    size_t *numbers = arena_new(arena, train->count, sizeof *numbers);
    for (size_t i = 0; i < train->count; i++) numbers[i] = index_add(apps, train->at[i].row->app);
    return numbers;
}

struct fold {
    const struct lesson *lesson;
    const size_t *app_numbers; /* applications are dealt to the folds in turn */
    size_t number;
    struct examples test;
};

struct folds {
    struct LIST_OF(struct fold) list;
    learner *learn;
    const struct task *task;
    double *predicted;
};

static void add_folds(struct arena *arena, struct folds *folds, const struct lesson *lesson) {
    struct index apps = {0};
    const size_t *app_numbers = number_apps(arena, &apps, &lesson->train);
    /* The last fold is for applications that have nothing to leave out. */
    size_t count = MIN(folds->task->effort.folds, apps.keys.count);
    struct examples *tests = arena_new(arena, count + 1, sizeof *tests);
    for (size_t i = 0; i < lesson->test.count; i++) {
        size_t app = index_find(&apps, lesson->test.at[i].row->app);
        *ARENA_APPEND(arena, &tests[app == INDEX_NONE ? count : app % folds->task->effort.folds]) =
            lesson->test.at[i];
    }
    for (size_t i = 0; i <= count; i++)
        if (tests[i].count)
            *ARENA_APPEND(arena, &folds->list) = (struct fold){lesson, app_numbers, i, tests[i]};
    index_clear(&apps);
}

static void learn_fold(void *context, size_t number) {
    enum { FEWEST_ROWS = 50 };
    const struct folds *folds = context;
    const struct fold *fold = &folds->list.at[number];
    const struct examples *all = &fold->lesson->train;
    struct task task = *folds->task;
    struct examples others = {0};
    for (size_t i = 0; i < all->count; i++)
        if (fold->app_numbers[i] % task.effort.folds != fold->number) *APPEND(&others) = all->at[i];

    struct arena arena = {0};
    size_t share_of_rows = task.effort.rows * all->count / task.train.count;
    task.train = examples_sample(&arena, &others, MAX(share_of_rows, FEWEST_ROWS));
    task.test = fold->test;
    folds->learn(&task, folds->predicted);
    arena_clear(&arena);
    free(others.at);
}

void learn_held_out(learner *learn, const struct task *task, double *predicted) {
    struct arena arena = {0};
    struct lessons lessons = lessons_of(&arena, task);
    struct folds folds = {.learn = learn, .task = task, .predicted = predicted};
    for (size_t i = 0; i < lessons.count; i++)
        if (lessons.at[i].test.count) add_folds(&arena, &folds, &lessons.at[i]);
    parallel_for(folds.list.count, learn_fold, &folds);
    arena_clear(&arena);
}

static int by_target(const void *a, const void *b) {
    double x = ((const struct example *)a)->target, y = ((const struct example *)b)->target;
    return (x > y) - (x < y);
}

/* The median of ASCENDING without the examples at the ascending places SKIPPED. */
static double median_without(const struct examples *ascending, const struct indexes *skipped) {
    size_t count = ascending->count - skipped->count, middle[] = {(count - 1) / 2, count / 2};
    for (size_t i = 0; i < skipped->count; i++)
        for (size_t m = 0; m < 2; m++) middle[m] += skipped->at[i] <= middle[m];
    return (ascending->at[middle[0]].target + ascending->at[middle[1]].target) / 2;
}

static void teach_median(struct arena *arena, struct lesson *lesson, double *predicted) {
    SORT(&lesson->train, by_target);
    struct index apps = {0};
    const size_t *app_numbers = number_apps(arena, &apps, &lesson->train);
    size_t stranger = apps.keys.count;
    struct indexes *places = arena_new(arena, stranger + 1, sizeof *places);
    for (size_t i = 0; i < lesson->train.count; i++)
        *ARENA_APPEND(arena, &places[app_numbers[i]]) = i;
    double *medians = predictions_new(arena, stranger + 1);
    for (size_t i = 0; i < lesson->test.count; i++) {
        size_t app = index_find(&apps, lesson->test.at[i].row->app);
        if (app == INDEX_NONE) app = stranger;
        if (isnan(medians[app])) medians[app] = median_without(&lesson->train, &places[app]);
        predicted[lesson->test.at[i].place] = medians[app];
    }
    index_clear(&apps);
}

void median_held_out(const struct task *task, double *predicted) {
    struct arena arena = {0};
    struct lessons lessons = lessons_of(&arena, task);
    for (size_t i = 0; i < lessons.count; i++)
        if (lessons.at[i].test.count) teach_median(&arena, &lessons.at[i], predicted);
    arena_clear(&arena);
}

struct effort effort_for(const struct task *task, double share) {
    /* In folds x rows x trees x columns: one or two seconds of one core. */
    const double allowance = 5e7 * share / (double)MAX(task->columns.count, 1);
    struct index apps = {0};
    for (size_t i = 0; i < task->train.count; i++) index_add(&apps, task->train.at[i].row->app);
    struct effort effort = {FULL_TREES, MAX(apps.keys.count, 2), task->train.count, false};
    index_clear(&apps);

    /* What matters least to accuracy gives way first. */
    const struct {
        size_t *amount, least;
    } cuts[] = {{&effort.folds, 20}, {&effort.trees, 50}, {&effort.folds, 10}, {&effort.rows, 2000},
                {&effort.trees, 25}, {&effort.folds, 5},  {&effort.rows, 200}, {&effort.trees, 10}};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        double excess =
            (double)effort.folds * (double)effort.rows * (double)effort.trees / allowance;
        if (excess <= 1 || *cuts[i].amount <= cuts[i].least) continue;
        *cuts[i].amount = MAX((size_t)((double)*cuts[i].amount / excess), cuts[i].least);
        effort.reduced = true;
    }
    return effort;
}

struct examples examples_sample(struct arena *arena, const struct examples *examples, size_t most) {
    if (examples->count <= most) return *examples;
    struct examples sample = {arena_new(arena, most, sizeof *sample.at), most, most};
    gsl_rng *generator = memory_checked(gsl_rng_alloc(gsl_rng_taus2));
    gsl_rng_set(generator, 1);
    gsl_ran_choose(generator, sample.at, most, examples->at, examples->count, sizeof *sample.at);
    gsl_rng_free(generator);
    return sample;
}

double *predictions_new(struct arena *arena, size_t count) {
    double *values = arena_new(arena, count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = NAN;
    return values;
}
