/* The ways to estimate a run that never happened. */
#pragma once

#include "models/evidence.h"

/* In the order of trust, until a rehearsal shows otherwise: what was learnt from measurements comes
 * before what is assumed. docs/prediction.md describes each. */
enum method {
    /* For a curve that has runs. */
    METHOD_CONSENSUS,
    METHOD_CORRECTED,
    METHOD_CARRIED,
    METHOD_LAWS,
    METHOD_AMDAHL,
    METHOD_POWER,
    METHOD_BEST_LAW,
    METHOD_NEIGHBOURS,
    METHOD_PERFECT,
    METHOD_NEAREST,
    /* For one that has none. */
    METHOD_OWN_RATIO,
    METHOD_SIZE_RATIO,
    METHOD_LAYOUT_RATIO,
    METHOD_LAYOUT_TREND,
    METHOD_SIZE_TREND,
    METHOD_SIZE_LINE,
    METHOD_SIMILAR_RATIO,
    METHOD_MEDIAN_RATIO,
    METHOD_LAYOUT_NEAREST,
    METHOD_SIZE_PROPORTIONAL,
    METHOD_CLOCK,
    METHOD_UNCHANGED,
    METHODS
};

struct estimate {
    double seconds;    /* 0 where the method has no basis */
    double slack;      /* how far it reaches from what was measured: see series_slack() */
    bool extrapolated; /* beyond the measured cores, sizes or layouts */
    uint32_t sources;  /* a bit for each of the evidence's sources that it read */
    size_t others;     /* the most other curves from which it learnt a ratio or a shape */
};

/* Every method's estimate at CORES. */
void methods_estimate(const struct evidence *evidence, double cores,
                      struct estimate estimates[METHODS]);

/* Methods of one family rest on the same measurements. */
enum family {
    FAMILY_BORROWED,
    FAMILY_OWN,
    FAMILY_APP,
    FAMILY_SIZE,
    FAMILY_LAYOUT,
    FAMILY_MACHINE,
    FAMILIES
};

enum family method_family(enum method method);
const char *method_name(enum method method);
