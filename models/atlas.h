/* One variant's rows as curves of time against cores, indexed so that a curve's relatives on other
 * machines, at other sizes and in other layouts are found at once. */
#pragma once

#include "models/series.h"
#include "store/dataset.h"

enum axis { AXIS_MACHINE, AXIS_SIZE, AXIS_LAYOUT, AXIS_APP, AXES };

/* Sets of axes. */
enum {
    SAME_MACHINE = 1 << AXIS_MACHINE,
    SAME_SIZE = 1 << AXIS_SIZE,
    SAME_LAYOUT = 1 << AXIS_LAYOUT,
    SAME_APP = 1 << AXIS_APP,
    SAME_CURVE = (1 << AXES) - 1,
};

/* What stays fixed along a curve. Each application's curves hold either its threads or its ranks
 * fixed, whichever makes fewer of them; the other is 0. */
struct layout {
    int threads, ranks;
    int cores_per_node; /* 0 where the run used as few nodes as it could */
};

/* Machines and applications are numbered as in the dataset. */
struct address {
    size_t id[AXES];
};

struct atlas_curve {
    struct address address;
    struct layout layout;
    const char *size;
    double work; /* the size, if that is a number and no work is given; NAN if unknown */
    /* Where each rank gets the size, work and times are divided by the ranks, so that perfect
     * scaling halves the time at twice the cores on every curve. */
    bool per_rank;
    struct series series;
    const struct dataset_row *const *rows; /* one for each timing */
};

struct atlas_curves LIST_OF(const struct atlas_curve *);

/* ROWS are of one variant, in the dataset's order. The atlas points into DATASET, and leaves out
 * rows of an older build. */
struct atlas *atlas_new(const struct dataset *dataset, const struct indexes *rows);
void atlas_free(struct atlas *atlas); /* accepts NULL */

const struct dataset *atlas_dataset(const struct atlas *atlas);

/* The curves that agree with ADDRESS on the axes in SAME, in the dataset's order. */
struct atlas_curves atlas_like(struct atlas *atlas, struct address address, unsigned same);

/* The curve at ADDRESS, or NULL. */
const struct atlas_curve *atlas_find(struct atlas *atlas, struct address address);

/* The curve on which QUERY would lie; it has no timings if none was measured. QUERY's machine_id
 * and app_id are the dataset's. */
struct atlas_curve atlas_locate(struct atlas *atlas, const struct dataset_row *query);

/* The most cores that a run used on one node of MACHINE; 0 if it has no run. */
int atlas_node_width(const struct atlas *atlas, size_t machine);

/* The cores of OTHER that answer to one of MACHINE's. It is 1, unless the two have more counts of
 * whole nodes in common than counts of cores. */
double atlas_stretch(struct atlas *atlas, size_t machine, size_t other);

/* The numbers of each variant's rows, in ARENA. Variants come in the order of their first rows. */
struct variant_rows LIST_OF(struct indexes);
struct variant_rows rows_by_variant(struct arena *arena, const struct dataset *dataset);
