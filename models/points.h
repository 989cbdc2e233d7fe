/* Sorting and grouping the configurations of one application. */
#pragma once

#include "store/scaling.h"

typedef int point_order(const struct point *a, const struct point *b);

/* -1, 0 or 1. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

point_order order_by_problem; /* equal only for equal work */
point_order order_by_machine;
point_order order_by_variant; /* the default comes first */
point_order order_by_machine_and_variant;
point_order order_by_cores;
point_order order_by_nodes;

struct points points_copy(struct arena *arena, struct points points);

/* Among equals the best comes first, and then the dataset's order holds. */
void points_sort(struct points points, point_order *order);

/* Move the leading points of *REST that ORDER finds equal into *GROUP. False if none are left. */
bool points_take(struct points *rest, point_order *order, struct points *group);

/* Sorts LIST, and visits each run of equals as GROUP. */
#define FOR_EACH_GROUP(group, list, order)                                                         \
    for (struct points group, rest_of_##group = (points_sort(list, order), list);                  \
         points_take(&rest_of_##group, order, &(group));)

/* Points whose nodes are filled in the same way, which alone may share a curve. */
struct filling {
    int under_filled_to;
    struct points points;
};
struct fillings LIST_OF(struct filling);

/* Divide POINTS, which are of one machine. A point can have two fillings: 64 cores on one node of
 * 128 are packed, and also begin the curve of 64 cores a node. */
struct fillings points_by_filling(struct arena *arena, const struct dataset *dataset,
                                  struct points points);
