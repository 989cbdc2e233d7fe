/* The axes of a picture: their range, ticks and labels. */
#pragma once

#include <stdbool.h>

#include "core/memory.h"
#include "report/format.h"

enum scale {
    SCALE_FROM_ZERO, /* linear, and includes zero */
    SCALE_LINEAR,    /* linear, around the data */
    SCALE_PERCENT,   /* shares, shown as 0 to at least 100; the label gives the unit */
    SCALE_LOG,
    SCALE_LOG2, /* logarithmic with ticks at powers of two, for counts of cores */
};

struct axis {
    const char *label; /* with its unit: "Time (s)" */
    enum scale scale;
};

/* The rest is for the modules that draw. */

enum { MOST_TICKS = 16 };

struct ruler {
    enum scale scale;
    double low, high; /* the values at its ends */
    double anchor;    /* a low end at this value gets no margin */
    double from, to;  /* the positions of its ends, in pixels */
    double ticks[MOST_TICKS];
    size_t tick_count;
};

/* Begin, include each value, then choose round ends and about WANTED ticks. */
struct ruler ruler_begin(enum scale scale);
void ruler_include(struct ruler *ruler, double value);
void ruler_choose_ticks(struct ruler *ruler, int wanted);

/* False for NAN, and for what a logarithmic scale has no place for. */
bool ruler_can_show(const struct ruler *ruler, double value);
double ruler_position(const struct ruler *ruler, double value);
struct formatted ruler_label(const struct ruler *ruler, size_t tick);
