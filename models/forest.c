/* No tree is stored. The test examples travel down each tree while it grows, and a branch that none
 * of them takes is never grown. Each feature is sorted once, and a split keeps that order. */
#include "models/forest.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_IN_LEAF = 2, LEAST_TO_SPLIT = 2 * LEAST_IN_LEAF };

struct feature {
    float *train, *test;
    uint32_t *ascending; /* all training rows */
    uint32_t *order;     /* those drawn for this tree: each node's together, ascending */
};

struct sums {
    double weight, target;
};

struct grower {
    struct LIST_OF(struct feature) features;
    size_t train_count, test_count;
    double *log_targets;
    struct sums *drawn; /* how often each training row was drawn, and its target times that */
    uint32_t *tests, *spare;
    unsigned char *goes_left;
    double *test_totals;
    struct arena arena;
};

/* Ranges of each feature's `order`, and of the grower's `tests`. */
struct node {
    size_t first, count, first_test, test_count;
    struct sums sums;
};

struct split {
    const struct feature *feature;
    size_t left_count;
    struct sums left;
    double gain_to_beat;
};

static int by_feature(const void *a, const void *b, void *values) {
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    float x = ((const float *)values)[i], y = ((const float *)values)[j];
    return x != y ? (x > y) - (x < y) : (i > j) - (i < j);
}

static float *column_of(struct arena *arena, const struct examples *examples, size_t column) {
    float *values = arena_new(arena, examples->count, sizeof *values);
    for (size_t i = 0; i < examples->count; i++) values[i] = examples->at[i].features[column];
    return values;
}

/* A feature that does not vary is left out. */
static void add_feature(struct grower *grower, const struct task *task, size_t column) {
    struct arena *arena = &grower->arena;
    size_t count = grower->train_count, known = 0;
    struct feature feature = {
        column_of(arena, &task->train, column), column_of(arena, &task->test, column),
        arena_new(arena, count, sizeof(uint32_t)), arena_new(arena, count + 1, sizeof(uint32_t))};
    uint32_t *rows = feature.ascending;
    for (uint32_t i = 0; i < count; i++)
        if (!isnan(feature.train[i])) rows[known++] = i;
    qsort_r(rows, known, sizeof *rows, by_feature, feature.train);
    if (!known || feature.train[rows[0]] == feature.train[rows[known - 1]]) return;

    size_t middle = known / 2;
    float usual = feature.train[rows[middle]];
    memmove(&rows[middle + count - known], &rows[middle], (known - middle) * sizeof *rows);
    for (uint32_t i = 0; i < count; i++)
        if (isnan(feature.train[i])) {
            feature.train[i] = usual;
            rows[middle++] = i;
        }
    for (size_t i = 0; i < grower->test_count; i++)
        if (isnan(feature.test[i])) feature.test[i] = usual;
    *ARENA_APPEND(arena, &grower->features) = feature;
}

/* Once a feature does not, its `order` goes unsplit: the values that it points to stay equal. */
static bool varies(const struct feature *feature, const struct node *node) {
    const uint32_t *order = feature->order + node->first;
    return feature->train[order[0]] != feature->train[order[node->count - 1]];
}

/* The squared error falls by difference^2 / (weights x the node's weight). */
static void try_feature(const struct grower *grower, const struct node *node,
                        const struct feature *feature, struct split *best) {
    const uint32_t *order = feature->order + node->first;
    const struct sums *drawn = grower->drawn, all = node->sums;
    struct sums left = drawn[order[0]];
    double to_beat = best->gain_to_beat;
    for (size_t count = LEAST_IN_LEAF; count + LEAST_IN_LEAF <= node->count; count++) {
        left.weight += drawn[order[count - 1]].weight;
        left.target += drawn[order[count - 1]].target;
        double difference = left.target * all.weight - all.target * left.weight;
        double weights = left.weight * (all.weight - left.weight);
        if (difference * difference <= to_beat * weights) continue;
        if (feature->train[order[count - 1]] == feature->train[order[count]]) continue;
        /* The margin keeps rounding from deciding between equal splits. */
        to_beat = difference * difference / weights * (1 + 1e-9);
        *best = (struct split){feature, count, left, to_beat};
    }
}

static struct split best_split(const struct grower *grower, const struct node *node) {
    struct split best = {.gain_to_beat = 1e-18};
    if (node->count < LEAST_TO_SPLIT || !grower->features.count) return best;
    /* The first of equal splits wins, so each node starts at another of the shuffled features. */
    size_t width = grower->features.count, next = (node->first + node->count) % width;
    for (size_t i = 0; i < width; i++, next = next + 1 < width ? next + 1 : 0)
        if (varies(&grower->features.at[next], node))
            try_feature(grower, node, &grower->features.at[next], &best);
    return best;
}

/* Move the items that go left to the front, keeping the order on both sides. Gives their count. */
static size_t partition(const struct grower *grower, uint32_t *items, size_t count) {
    const unsigned char *goes_left = grower->goes_left;
    uint32_t *spare = grower->spare;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t item = items[i];
        items[left] = spare[i - left] = item;
        left += goes_left[item];
    }
    memcpy(items + left, spare, (count - left) * sizeof *items);
    return left;
}

static size_t partition_tests(struct grower *grower, const struct node *node,
                              const struct split *split) {
    const struct feature *feature = split->feature;
    const uint32_t *first_right = feature->order + node->first + split->left_count;
    double threshold = ((double)feature->train[first_right[-1]] + feature->train[*first_right]) / 2;
    uint32_t *tests = grower->tests + node->first_test;
    for (size_t i = 0; i < node->test_count; i++)
        grower->goes_left[tests[i]] = feature->test[tests[i]] <= threshold;
    return partition(grower, tests, node->test_count);
}

static void partition_train(struct grower *grower, const struct node *node,
                            const struct split *split) {
    const uint32_t *order = split->feature->order + node->first;
    for (size_t i = 0; i < node->count; i++) grower->goes_left[order[i]] = i < split->left_count;
    for (size_t i = 0; i < grower->features.count; i++)
        if (&grower->features.at[i] != split->feature && varies(&grower->features.at[i], node))
            partition(grower, grower->features.at[i].order + node->first, node->count);
}

static void grow(struct grower *grower, struct node node) {
    if (!node.test_count) return;
    struct split split = best_split(grower, &node);
    if (!split.feature) {
        double mean = node.sums.target / node.sums.weight;
        for (size_t i = 0; i < node.test_count; i++)
            grower->test_totals[grower->tests[node.first_test + i]] += mean;
        return;
    }
    size_t left_tests = partition_tests(grower, &node, &split);
    struct node left = {node.first, split.left_count, node.first_test, left_tests, split.left};
    struct node right = {
        node.first + left.count,
        node.count - left.count,
        node.first_test + left_tests,
        node.test_count - left_tests,
        {node.sums.weight - left.sums.weight, node.sums.target - left.sums.target}};
    if ((left.test_count && left.count >= LEAST_TO_SPLIT) ||
        (right.test_count && right.count >= LEAST_TO_SPLIT))
        partition_train(grower, &node, &split);
    grow(grower, left);
    grow(grower, right);
}

/* Draw a bootstrap sample, and give the root that holds it. */
static struct node draw_sample(struct grower *grower, gsl_rng *generator) {
    size_t count = grower->train_count;
    struct sums *drawn = memset(grower->drawn, 0, count * sizeof *drawn);
    for (size_t i = 0; i < count; i++)
        drawn[(size_t)(gsl_rng_uniform(generator) * (double)count)].weight++;
    struct node root = {.test_count = grower->test_count, .sums.weight = (double)count};
    unsigned char *in_sample = grower->goes_left;
    for (size_t i = 0; i < count; i++) {
        root.sums.target += drawn[i].target = drawn[i].weight * grower->log_targets[i];
        root.count += in_sample[i] = drawn[i].weight > 0;
    }
    struct feature *features = grower->features.at;
    if (!features) return root;
    gsl_ran_shuffle(generator, features, grower->features.count, sizeof *features);
    for (size_t f = 0; f < grower->features.count; f++) {
        uint32_t *end = features[f].order;
        for (const uint32_t *row = features[f].ascending, *last = row + count; row < last; row++) {
            *end = *row;
            end += in_sample[*row];
        }
    }
    return root;
}

void forest_predict(const struct task *task, double *predicted) {
    struct grower grower = {.train_count = task->train.count, .test_count = task->test.count};
    struct arena *arena = &grower.arena;
    grower.log_targets = arena_new(arena, grower.train_count, sizeof(double));
    grower.drawn = arena_new(arena, grower.train_count, sizeof *grower.drawn);
    grower.tests = arena_new(arena, grower.test_count, sizeof(uint32_t));
    grower.test_totals = arena_new(arena, grower.test_count, sizeof(double));
    grower.spare = arena_new(arena, grower.train_count + grower.test_count, sizeof(uint32_t));
    grower.goes_left = arena_new(arena, grower.train_count + grower.test_count, 1);
    for (size_t i = 0; i < grower.train_count; i++)
        grower.log_targets[i] = log(task->train.at[i].target);
    for (uint32_t i = 0; i < grower.test_count; i++) grower.tests[i] = i;
    for (size_t i = 0; i < task->columns.count; i++)
        add_feature(&grower, task, task->columns.at[i]);

    gsl_rng *generator = memory_checked(gsl_rng_alloc(gsl_rng_taus2));
    gsl_rng_set(generator, 1);
    for (size_t tree = 0; tree < task->effort.trees; tree++)
        grow(&grower, draw_sample(&grower, generator));
    gsl_rng_free(generator);

    for (size_t i = 0; i < grower.test_count; i++)
        predicted[task->test.at[i].place] = exp(grower.test_totals[i] / (double)task->effort.trees);
    arena_clear(arena);
}
