/* Measured times against core counts, and the curves that pass through every one of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct timing {
    double cores, seconds;
};

/* By rising cores, no two alike. It does not own its timings, and only series_sample() and
 * series_covers() accept an empty one. */
struct series {
    const struct timing *at;
    size_t count;
};

/* The timings on either side of a core count. They are the same one at a measured count, and
 * beyond the ends. */
struct bracket {
    struct timing low, high;
};

struct bracket series_bracket(struct series series, double cores);
struct timing series_nearest(struct series series, double cores);
bool series_covers(struct series series, double cores);

/* Whether CORES is covered, or so little beyond an end that the trend there can be relied on. */
bool series_nearly_covers(struct series series, double cores);

/* CORES times STRETCH, free of the rounding that would make a whole node look like a little more.
 */
double stretched(double cores, double stretch);

/* The value at CORES on the line from LOW at the bracket's low end to HIGH at its high end. */
double bracket_blend(struct bracket bracket, double cores, double low, double high);

/* Amdahl's law between neighbours: core-seconds are linear in cores. Beyond the ends the trend
 * goes on, between perfect scaling and no gain at all. */
double series_amdahl(struct series series, double cores);

/* A power law between neighbours, and beyond the ends. */
double series_power(struct series series, double cores);

/* How freely a curve can wander at X, when it is known at LOW and HIGH; all are logarithms. It is
 * 0 at both, peaks between them, and grows without bound outside. */
double slack_between(double low, double high, double x);
double series_slack(struct series series, double cores);

/* The Ith of COUNT places spread evenly over 0 to TOTAL - 1, ends included. COUNT <= TOTAL. */
size_t spread_place(size_t i, size_t count, size_t total);

/* At most MOST timings, spread evenly over SERIES and stored in ROOM. */
struct series series_sample(struct series series, struct timing *room, size_t most);
