/* All that a prediction may read. The curve's own times reach the methods only as the given runs,
 * so a rehearsal that hides some of them cannot leak. The amount is bounded, which keeps the cost
 * of a prediction from growing with the dataset. */
#pragma once

#include "models/atlas.h"
#include "models/law.h"

enum { SOURCES_PER_AXIS = 8, MOST_SOURCES = 3 * SOURCES_PER_AXIS, MOST_ANALOGUES = 24 };

/* Two other curves that differ from each other as the predicted curve does from a source. */
struct analogue {
    const struct atlas_curve *source, *target;
    double weight; /* high where its source has the shape of ours */
};

/* A curve that differs from the predicted one on a single axis. */
struct source {
    const struct atlas_curve *curve;
    enum axis axis;
    double stretch; /* its cores for each of ours; not 1 where machines are matched by nodes */
    double weight;  /* high where it has the shape of the given runs */
    struct analogue analogues[MOST_ANALOGUES];
    size_t analogue_count;
};

/* The most that the curve's machine has run of its application. */
enum acquaintance { KNOWS_NOTHING, KNOWS_APP, KNOWS_SIZE };

struct evidence {
    const struct dataset *dataset;
    struct atlas_curve curve; /* its series holds only the given runs */
    enum acquaintance known;
    struct law laws[LAW_FORMS];
    struct source sources[MOST_SOURCES];
    size_t source_count;
    struct analogue neighbours[MOST_ANALOGUES]; /* other applications there; they have no source */
    size_t neighbour_count;
};

enum acquaintance acquaintance_of(struct atlas *atlas, const struct atlas_curve *curve);

/* Fill EVIDENCE for CURVE as if its only runs were GIVEN, and its machine knew no more than KNOWN.
 */
void evidence_gather(struct evidence *evidence, struct atlas *atlas,
                     const struct atlas_curve *curve, struct series given, enum acquaintance known);

/* Where a curve lies on the size or the layout axis, as a logarithm; NAN if that is unknown. */
double curve_position(const struct atlas_curve *curve, enum axis axis);
