/* A chart of horizontal bars, each with its label and value.
 *
 *     struct bars bars = {.text = {.title = "Error"}, .axis = {"Median error factor", SCALE_LOG}};
 *     bars_add(page, &bars, "clock ratio", 1.56);
 *     bars_draw(page, &bars);
 */
#pragma once

#include "core/words.h"
#include "report/svg.h"

/* A chart with more is too long to read. */
enum { BARS_MOST = 40 };

struct bar {
    const char *label; /* NULL puts it in one group with the bar above */
    double value;      /* NAN leaves the bar out, and keeps its label */
    double low, high;  /* an interval, drawn if low < high */
    size_t look;       /* its colour, and its place in the legend */
    const char *text;  /* optional: written beside it instead of the value */
};

struct bars {
    struct picture_text text;
    struct axis axis;    /* bars start at 0, or at 1 on a logarithmic scale */
    struct words legend; /* optional: what each look stands for */
    bool wide;
    struct LIST_OF(struct bar) list;
};

/* Add a bar, in the page's memory. The result can be adjusted until the next call. */
struct bar *bars_add(struct page *page, struct bars *bars, const char *label, double value);

void bars_draw(struct page *page, const struct bars *bars);
