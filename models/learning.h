/* What a learner is given: examples to learn from, and others to predict. */
#pragma once

#include "store/study.h"

struct example {
    const struct dataset_row *row; /* gives its application and variant */
    const float *features;         /* NAN where missing */
    double target;                 /* positive; never read in an example to predict */
    size_t place;                  /* of its prediction */
};
struct examples LIST_OF(struct example);

struct task {
    struct examples train, test;
    struct indexes columns; /* the features to use */
    struct effort effort;
};

/* Sets PREDICTED[place] for each test example. There is at least one to train on. */
typedef void learner(const struct task *task, double *predicted);

/* Let LEARN predict each test example from other applications alone. It learns from those of the
 * same variant; where they have none, from their default variant; failing that, from all. With no
 * other application, PREDICTED stays as it was. The result does not depend on the thread count. */
void learn_held_out(learner *learn, const struct task *task, double *predicted);

/* The same for the median target. It takes every row and no folds, whatever the effort. */
void median_held_out(const struct task *task, double *predicted);

/* The most effort that spends about SHARE of what a study allows for one kind of forest. It
 * depends on counts alone, never on a time. */
struct effort effort_for(const struct task *task, double share);

/* At most MOST of EXAMPLES, in their order, picked at random with a fixed seed. */
struct examples examples_sample(struct arena *arena, const struct examples *examples, size_t most);

/* COUNT times NAN. */
double *predictions_new(struct arena *arena, size_t count);
