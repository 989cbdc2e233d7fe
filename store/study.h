/* What models/ finds out about how well runtime can be explained and predicted, for report/ to lay
 * out. docs/study.md gives the method. A number that could not be found is NAN. */
#pragma once

#include "store/accuracy.h"
#include "store/dataset.h"

enum predictor {
    /* On one machine: rungs 0 to 4 of the ladder, and two rivals of rung 4. */
    BY_CONSTANT,
    BY_CONFIGURATION,
    BY_CYCLES,
    BY_CONSTANT_ETA,
    BY_LEARNED_ETA,
    BY_NEAREST_ETA,
    BY_CHOSEN_ETA,
    /* The target's counters, through a model of the source. */
    BY_SOURCE_CONSTANT_ETA,
    BY_SOURCE_LEARNED_ETA,
    /* The source's run. */
    BY_UNCHANGED,
    BY_CLOCK,
    BY_SOURCE_CYCLES,
    BY_STATIC_RATIOS,
    BY_MEDIAN_RATIO,
    BY_LEARNED_RATIO,
    BY_ORACLE,
    /* The source's run, and probes on the target. */
    BY_LOW_PROBE,
    BY_HIGH_PROBE,
    BY_TWO_PROBES,
    BY_LEARNED_LOW_PROBE,
    BY_LEARNED_HIGH_PROBE,
    BY_LEARNED_TWO_PROBES,
    PREDICTOR_COUNT
};
enum { RUNG_COUNT = BY_LEARNED_ETA + 1, PROBE_CHOICES = 3, FULL_TREES = 100 };

struct comparison {
    enum predictor first, second;
    struct paired_test test;
    double first_median, second_median; /* error factors, on the rows that both predict */
};

/* Predictors, tried on the same configurations. */
struct trial {
    const char *source, *target; /* one machine twice for a ladder; "all" for pooled pairs */
    size_t count;
    const struct dataset_row **rows;
    double *predicted[PREDICTOR_COUNT]; /* seconds for each row; NULL if it is not in this trial */
    struct accuracy accuracy[PREDICTOR_COUNT];
    struct LIST_OF(struct comparison) comparisons;
};

/* How much work went into some forests. */
struct effort {
    size_t trees, folds, rows; /* at most so many folds, and training rows in each */
    bool reduced;              /* from FULL_TREES, a fold for each application, and all rows */
};

struct distribution {
    size_t n;
    double least, lower_quartile, median, upper_quartile, most, sd_log10;
};

/* Where a machine's analytic time, cycles / (cores x clock), comes from. */
enum basis { BASIS_NONE, BASIS_CYCLES, BASIS_CPU_TIME };

struct ladder {
    struct trial trial; /* the machine's rows; unless BASIS_NONE, only those with an eta count */
    enum basis basis;
    bool has_cycles, has_clock; /* in any row; the cycles may be impossible ones */
    struct words ratios;        /* the counters that rung 4 learns from */
    struct effort effort;
    double *analytic_s;
    enum predictor *chosen;        /* what BY_CHOSEN_ETA took for each row that it predicts */
    double gain_share[RUNG_COUNT]; /* of the fall in median error from rung 0 to rung 4 */
    struct distribution eta;
    double correlation; /* of the logarithms of analytic time and runtime */
};

enum { MOST_ROTATIONS_ABLATED = 15 };

struct counter_group {
    const char *name;
    struct words counters;
    bool required; /* it holds the cycles or the instructions */
};

/* Rung 4 with some of the groups. */
struct counter_set {
    uint32_t groups; /* a bit for each */
    struct accuracy accuracy;
    bool as_good; /* as with every group */
};

/* A set is as good as another if its factors are no more than these times the other's. */
#define AS_GOOD_MEDIAN 1.01
#define AS_GOOD_P90 1.02

struct ablation {
    const char *machine;
    bool by_rotation; /* or else the groups are kinds of counter */
    bool exhaustive;
    struct LIST_OF(struct counter_group) groups;
    struct LIST_OF(struct counter_set) sets; /* cheapest first; the last has every group */
    struct counter_set constant_eta;
    size_t cheapest;   /* the first set that is as good */
    uint32_t earning;  /* the groups that the full set is not as good without */
    double node_hours; /* of one run of every configuration */
    struct effort effort;
};

struct app_ratios {
    const char *app;
    double cycles, speedup; /* medians */
};

/* The probes' share of their curve's cost on the target: the median over curves. */
struct probe_cost {
    double wall, core_seconds;
};

/* From one machine to another, or pooled. */
struct crossing {
    struct trial trial;  /* the target's matched rows */
    struct trial probed; /* the same rows, of which only those between two probes count */
    const struct dataset_row **source_rows;
    bool *filled_differently;
    struct probe_cost probe_costs[PROBE_CHOICES]; /* from BY_LOW_PROBE on */

    /* The rest is not pooled. */
    double clock_ratio;          /* target / source */
    struct distribution cycles;  /* target / source */
    struct distribution speedup; /* source time / target time */
    struct LIST_OF(struct app_ratios) apps;
    bool static_identified; /* the source has at least three targets */
};

struct study {
    const struct dataset *dataset;
    struct LIST_OF(struct ladder) ladders; /* in the order of the dataset's machines */
    struct LIST_OF(struct ablation) ablations;
    size_t ablations_left_out;
    struct LIST_OF(struct crossing) pairs;
    struct crossing pooled;
    bool pairs_left_out;
    struct effort least_pair_effort;
    struct arena arena;
};

/* So many machines, and pairs of them, get intervals and a place of their own on the page. */
enum { MOST_DETAILED_MACHINES = 12, MOST_DETAILED_PAIRS = 6 };
