/* Lines and marks against two axes.
 *
 *     struct plot plot = {.text = {.title = "Time of cg"},
 *                         .x = {"Cores", SCALE_LOG2}, .y = {"Time (s)", SCALE_LOG}};
 *     plot_series(page, &plot, "archer2", SERIES_JOINED);
 *     plot_point(page, &plot, 128, 41.5);
 *     plot_draw(page, &plot);
 */
#pragma once

#include "report/svg.h"

enum series_style {
    SERIES_JOINED,    /* marks, joined by a line */
    SERIES_MARKS,     /* marks alone */
    SERIES_LINE,      /* a line alone, such as a fit */
    SERIES_REFERENCE, /* a grey dashed line, such as ideal scaling; it never widens the y axis */
};

struct plot_point {
    double x, y;
    double low, high; /* an error bar, drawn if low < high */
    bool hollow;      /* for a doubtful value */
};

struct plot_series {
    const char *name; /* NULL keeps it out of the legend */
    enum series_style style;
    size_t look; /* its colour and mark: at first, the number of series before it */
    struct LIST_OF(struct plot_point) points;
};

struct plot {
    struct picture_text text;
    struct axis x, y;
    bool wide;
    struct LIST_OF(struct plot_series) series;
};

/* Add a series, or a point to the last series, in the page's memory. The result can be adjusted
 * until the next call. Points that an axis cannot show, such as NAN, are left out. */
struct plot_series *plot_series(struct page *page, struct plot *plot, const char *name,
                                enum series_style style);
struct plot_point *plot_point(struct page *page, struct plot *plot, double x, double y);

void plot_draw(struct page *page, const struct plot *plot);
