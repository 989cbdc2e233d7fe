#pragma once

#include "store/scaling.h"

/* The work of ROW. A size per rank that is no number still grows with the ranks. NAN if unknown. */
double relative_work(const struct dataset_row *row);

/* Give each point of CURVE its speed-up and efficiency, and find its fastest and its last efficient
 * point. */
void curve_rate(struct curve *curve);

/* The curve, by cores or by nodes, through the best of POINTS, which do equal work. */
struct curve curve_strong(struct arena *arena, enum curve_kind kind, struct points points);

/* The curve by nodes through the fullest nodes of WEAK. */
struct curve curve_weak_by_nodes(struct arena *arena, const struct curve *weak);
