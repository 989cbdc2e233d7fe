/* Scaling laws, as formulas for the seconds that a run takes on c cores. */
#pragma once

#include "store/scaling.h"

enum law_form {
    LAW_PERFECT,     /* parallel / c */
    LAW_AMDAHL,      /* parallel / c + serial */
    LAW_POWER,       /* parallel x c^exponent */
    LAW_ROOFLINE,    /* parallel / min(c, bend) */
    LAW_LOGARITHMIC, /* parallel / c + serial + overhead x log2(c) */
    LAW_UNIVERSAL,   /* parallel / c + serial + overhead x c */
    LAW_SATURATING,  /* (parallel + serial x min(c, bend)) / c */
    LAW_FORMS
};

/* No coefficient but the exponent is negative. */
struct law {
    enum law_form form;
    double parallel, serial, overhead, bend, exponent;
    double misfit; /* the root mean square of ln(law / measured) */
};

/* With fewer core counts, any law would fit. */
enum { FEWEST_COUNTS_FOR_A_LAW = 3 };

/* The law of one curve by cores. */
struct curve_law {
    const struct curve *curve;
    bool leading; /* the longest curve of its application on its machine */
    struct law law;
    double *fitted_s; /* at each of the curve's points; NULL if there are too few for a law */

    /* These are for equal work only, and 0 or NULL for weak scaling. */
    int knee; /* the cores at which the law's time x cost is least; 0 if beyond the last point */
    const struct point *fewest_node_hours, *fewest_core_hours;
};

struct curve_laws LIST_OF(struct curve_law);
