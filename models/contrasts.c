#include "models/contrasts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/median.h"
#include "core/text.h"
#include "models/points.h"

/* The doubt allowed for a time that has no spread, or a smaller one. */
static const double LEAST_NOISE = 0.02;

static int order_by_variant(const struct point *a, const struct point *b) {
    const char *x = a->row->variant, *y = b->row->variant;
    if (x == y) return 0;
    if (text_equal(x, "default") || text_equal(y, "default"))
        return text_equal(x, "default") ? -1 : 1;
    return strverscmp(x, y);
}

static int order_by_work_and_nodes(const struct point *a, const struct point *b) {
    int order = order_by_problem(a, b);
    return order ? order : order_by_nodes(a, b);
}

static int order_by_work_and_cores(const struct point *a, const struct point *b) {
    int order = order_by_work_and_nodes(a, b);
    return order ? order : order_by_cores(a, b);
}

/* The best of the sorted POINTS that MATCH finds equal to WANTED, or NULL. */
static const struct point *find_match(struct points points, const struct point *wanted,
                                      point_order *match) {
    size_t low = 0, high = points.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (match(&points.at[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < points.count && match(&points.at[low], wanted) == 0 ? &points.at[low] : NULL;
}

static struct contrast contrast_of(struct points side, struct points reference,
                                   point_order *match) {
    struct contrast contrast = {.side = side.at[0].row, .reference = reference.at[0].row};
    struct numbers ratios = {0};
    FOR_EACH_GROUP (rivals, side, match) {
        const struct point *ours = &rivals.at[0], *theirs = find_match(reference, ours, match);
        if (!theirs) continue;
        double ratio = *APPEND(&ratios) = ours->speed / theirs->speed;
        double noise = 1 + fmax(LEAST_NOISE, fmax(ours->row->spread, theirs->row->spread));
        contrast.faster += ratio > noise;
        contrast.slower += ratio < 1 / noise;
    }
    contrast.matches = ratios.count;
    contrast.median = median(ratios.at, ratios.count);
    contrast.least = quantile(ratios.at, ratios.count, 0);
    contrast.greatest = quantile(ratios.at, ratios.count, 1);
    free(ratios.at);
    return contrast;
}

static void add_contrasts(struct arena *arena, struct contrasts *contrasts, struct points points,
                          point_order *by_side, point_order *match) {
    struct points reference = {0};
    FOR_EACH_GROUP (side, points, by_side) {
        if (reference.count) {
            *ARENA_APPEND(arena, contrasts) = contrast_of(side, reference, match);
        } else {
            reference = side;
            points_sort(reference, match);
        }
    }
}

void find_contrasts(struct arena *arena, struct app_scaling *app, struct points points) {
    FOR_EACH_GROUP (machine, points, order_by_machine)
        add_contrasts(arena, &app->variants, machine, order_by_variant, order_by_work_and_cores);
    FOR_EACH_GROUP (variant, points, order_by_variant)
        add_contrasts(arena, &app->machines, variant, order_by_machine, order_by_work_and_nodes);
}
