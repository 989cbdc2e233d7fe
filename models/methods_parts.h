/* What the files of the methods share. */
#pragma once

#include "models/methods.h"

/* A weighted mean of logarithms that counts only the offers of the highest grade, so that poorer
 * evidence is used only where there is no better. A zeroed one is empty. */
struct pool {
    int grade;
    size_t count;
    double values[MOST_ANALOGUES], weights[MOST_ANALOGUES];
    struct estimate trail; /* what the offers read, and the farthest that one reached */
};

void pool_offer(struct pool *pool, int grade, double value, double weight, struct estimate trail);
double pool_mean(const struct pool *pool);

/* The exponential of the mean, with the offers' trail. No basis if the pool is empty. */
struct estimate pool_estimate(const struct pool *pool);

/* The logarithm of TARGET's time over that of SOURCE at STRETCH times the cores, taken at TARGET's
 * runs, in a line between them, and constant beyond them. */
double log_ratio(struct series target, struct series source, double stretch, double cores);

void estimate_with_runs(const struct evidence *evidence, double cores, struct estimate *estimates);
void estimate_without_runs(const struct evidence *evidence, double cores,
                           struct estimate *estimates);
