#include "report/plot.h"

#include <math.h>

enum { NARROW_HEIGHT = 200, WIDE_HEIGHT = 280, MOST_JOINED_MARKS = 32 };

struct frame {
    struct svg svg;
    struct ruler x, y;
};

struct plot_series *plot_series(struct page *page, struct plot *plot, const char *name,
                                enum series_style style) {
    size_t look = plot->series.count;
    struct plot_series *series = ARENA_APPEND(page_arena(page), &plot->series);
    *series = (struct plot_series){
        .name = arena_text(page_arena(page), name), .style = style, .look = look};
    return series;
}

struct plot_point *plot_point(struct page *page, struct plot *plot, double x, double y) {
    struct plot_series *series = &plot->series.at[plot->series.count - 1];
    struct plot_point *point = ARENA_APPEND(page_arena(page), &series->points);
    *point = (struct plot_point){.x = x, .y = y};
    return point;
}

static bool is_shown(const struct frame *frame, const struct plot_point *point) {
    return ruler_can_show(&frame->x, point->x) && ruler_can_show(&frame->y, point->y);
}

static bool has_error_bar(const struct frame *frame, const struct plot_point *point) {
    return point->low < point->high && ruler_can_show(&frame->y, point->low) &&
           ruler_can_show(&frame->y, point->high);
}

static void include_series(struct frame *frame, const struct plot_series *series) {
    for (size_t i = 0; i < series->points.count; i++) {
        const struct plot_point *point = &series->points.at[i];
        if (!is_shown(frame, point)) continue;
        ruler_include(&frame->x, point->x);
        if (series->style != SERIES_REFERENCE) ruler_include(&frame->y, point->y);
        if (!has_error_bar(frame, point)) continue;
        ruler_include(&frame->y, point->low);
        ruler_include(&frame->y, point->high);
    }
}

/* Close the path that has been begun, in the style of SERIES. */
static void end_line(struct svg *svg, const struct plot_series *series) {
    if (series->style == SERIES_REFERENCE)
        fputs("\" fill=\"none\" stroke=\"" SVG_GREY "\" stroke-dasharray=\"4 3\"/>\n", svg->out);
    else
        fprintf(svg->out,
                "\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.6\" stroke-linejoin=\"round\"/>\n",
                svg_colour(series->look));
}

static bool has_marks(const struct plot_series *series) {
    return series->style == SERIES_JOINED || series->style == SERIES_MARKS;
}

static void draw_legend(struct svg *svg, const struct plot *plot) {
    for (size_t i = 0; i < plot->series.count; i++) {
        const struct plot_series *series = &plot->series.at[i];
        if (!series->name) continue;
        double x = svg_legend_entry(svg, series->name);
        if (series->style != SERIES_MARKS) {
            fprintf(svg->out, "<path d=\"M%.1f %.1fh20", x - 10, svg->y);
            end_line(svg, series);
        }
        if (has_marks(series)) svg_mark(svg, x, svg->y, series->look, false);
    }
}

static void draw_axes(struct frame *frame, const struct plot *plot) {
    struct svg *svg = &frame->svg;
    double widest = 0;
    for (size_t i = 0; i < frame->y.tick_count; i++)
        widest = fmax(widest, svg_text_width(ruler_label(&frame->y, i).text));
    double left = SVG_MARGIN + SVG_LINE + fmax(widest, 20) + 9, right = svg->width - SVG_MARGIN;
    double top = svg->y + 14, bottom = top + (plot->wide ? WIDE_HEIGHT : NARROW_HEIGHT);
    frame->x.from = left;
    frame->x.to = right;
    frame->y.from = bottom;
    frame->y.to = top;

    for (size_t i = 0; i < frame->y.tick_count; i++) {
        double y = ruler_position(&frame->y, frame->y.ticks[i]);
        svg_line(svg, left, y, right, y, SVG_GRID);
        svg_text(svg, left - 5, y + 4, INFINITY, SVG_RIGHT, ruler_label(&frame->y, i).text);
    }
    svg->y = bottom;
    svg_bottom_axis(svg, &frame->x, top, plot->x.label);
    svg_line(svg, left, top, left, bottom, SVG_GREY);
    svg_upright_label(svg, top, bottom, plot->y.label);
}

/* The part of the segment from A to B that lies between the frame's top and bottom. */
static void add_clipped(struct frame *frame, const struct plot_point *a, const struct plot_point *b,
                        bool *pen_is_at_a) {
    double x1 = ruler_position(&frame->x, a->x), y1 = ruler_position(&frame->y, a->y);
    double x2 = ruler_position(&frame->x, b->x), y2 = ruler_position(&frame->y, b->y);
    double from = fmin(fmax(y1, frame->y.to), frame->y.from);
    double to = fmin(fmax(y2, frame->y.to), frame->y.from);
    if (from == to && (from != y1 || to != y2)) {
        *pen_is_at_a = false;
        return;
    }
    double slope = from == to ? 0 : (x2 - x1) / (y2 - y1);
    if (!*pen_is_at_a) fprintf(frame->svg.out, "M%.1f %.1f", x1 + slope * (from - y1), from);
    fprintf(frame->svg.out, "L%.1f %.1f", x2 + slope * (to - y2), to);
    *pen_is_at_a = to == y2;
}

static void draw_line(struct frame *frame, const struct plot_series *series) {
    fputs("<path d=\"", frame->svg.out);
    const struct plot_point *last = NULL;
    bool pen_is_at_last = false;
    for (size_t i = 0; i < series->points.count; i++) {
        const struct plot_point *point = &series->points.at[i];
        if (!is_shown(frame, point)) continue;
        if (last) add_clipped(frame, last, point, &pen_is_at_last);
        last = point;
    }
    end_line(&frame->svg, series);
}

static void draw_marks(struct frame *frame, const struct plot_series *series) {
    /* On a dense curve, only marks that stand clear of each other are drawn. */
    bool dense = series->style == SERIES_JOINED && series->points.count > MOST_JOINED_MARKS;
    double last_x = -INFINITY;
    for (size_t i = 0; i < series->points.count; i++) {
        const struct plot_point *point = &series->points.at[i];
        if (!is_shown(frame, point)) continue;
        double x = ruler_position(&frame->x, point->x);
        if (dense && x < last_x + 14) continue;
        last_x = x;
        if (has_error_bar(frame, point))
            svg_line(&frame->svg, x, ruler_position(&frame->y, point->low), x,
                     ruler_position(&frame->y, point->high), svg_colour(series->look));
        svg_mark(&frame->svg, x, ruler_position(&frame->y, point->y), series->look, point->hollow);
    }
}

void plot_draw(struct page *page, const struct plot *plot) {
    struct frame frame = {.x = ruler_begin(plot->x.scale), .y = ruler_begin(plot->y.scale)};
    for (size_t i = 0; i < plot->series.count; i++) include_series(&frame, &plot->series.at[i]);
    ruler_choose_ticks(&frame.x, plot->wide ? 10 : 6);
    ruler_choose_ticks(&frame.y, 5);

    svg_begin(&frame.svg, &plot->text, plot->wide ? SVG_WIDE : SVG_NARROW);
    draw_legend(&frame.svg, plot);
    draw_axes(&frame, plot);
    for (size_t i = 0; i < plot->series.count; i++)
        if (plot->series.at[i].style != SERIES_MARKS) draw_line(&frame, &plot->series.at[i]);
    for (size_t i = 0; i < plot->series.count; i++)
        if (has_marks(&plot->series.at[i])) draw_marks(&frame, &plot->series.at[i]);
    svg_end(&frame.svg, page);
}
