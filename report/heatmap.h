/* A grid of positive values, each written in its cell and coloured on a logarithmic scale. */
#pragma once

#include "core/words.h"
#include "report/svg.h"

struct heatmap {
    struct picture_text text;
    const char *column_label, *row_label, *value_label;
    struct words columns, rows;
    const double *values;  /* row after row, from the top; NAN for an empty cell */
    bool higher_is_better; /* the best cell is the brightest, and is framed */
};

void heatmap_draw(struct page *page, const struct heatmap *map);
