/* What plots, bar charts and heat maps share. A picture is drawn from the top down, and uses only
 * the SVG that journals' tools and vector editors understand. */
#pragma once

#include "core/text.h"
#include "report/axis.h"
#include "report/page.h"

/* Three narrow pictures fill the page's width, and one fits a journal's column. */
enum { SVG_NARROW = 380, SVG_WIDE = 774, SVG_MARGIN = 8, SVG_LINE = 16 };

#define SVG_INK "#1b1f24"
#define SVG_GREY "#57606a"
#define SVG_GRID "#e3e7eb"

struct picture_text {
    const char *name; /* its file is named after this, or else after the title */
    const char *title;
    const char *subtitle; /* optional, such as the baseline */
    const char *caption;  /* optional: stands under it on the page, and is not in its file */
};

struct svg {
    FILE *out;
    struct text_builder builder;
    const struct picture_text *text;
    double width;
    double y;        /* how far down the drawing has come */
    double legend_x; /* where the legend's next entry goes */
};

/* Begin with the title; end by putting the picture on PAGE. SVG must not move in between. */
void svg_begin(struct svg *svg, const struct picture_text *text, double width);
void svg_end(struct svg *svg, struct page *page);

/* TEXT with its baseline at Y, cut short with an ellipsis if it is wider than ROOM.
 * ATTRIBUTES is markup, such as SVG_CENTRED. */
#define SVG_CENTRED " text-anchor=\"middle\""
#define SVG_RIGHT " text-anchor=\"end\""
void svg_text(struct svg *svg, double x, double y, double room, const char *attributes,
              const char *text);
void svg_upright_label(struct svg *svg, double top, double bottom, const char *text);
double svg_text_width(const char *text); /* an estimate */

void svg_line(struct svg *svg, double x1, double y1, double x2, double y2, const char *colour);
void svg_box(struct svg *svg, double x, double y, double width, double height, const char *colour);

/* Looks are numbered from 0. Their colours suit colour-blind readers, and their marks differ too.
 */
const char *svg_colour(size_t look);
void svg_mark(struct svg *svg, double x, double y, size_t look, bool hollow);

/* Write NAME into the legend. Gives the x of the centre of its sample, to draw at svg->y. */
double svg_legend_entry(struct svg *svg, const char *name);

/* The grid, ticks and label of a ruler under the area from TOP to svg->y. */
void svg_bottom_axis(struct svg *svg, const struct ruler *ruler, double top, const char *label);
