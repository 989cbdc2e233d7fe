#include "report/heatmap.h"

#include <math.h>

enum {
    LOWEST_CELL = 24,
    LEAST_HEIGHT = 112,
    NARROWEST_CELL = 38,
    WIDEST_CELL = 110,
    KEY_STEPS = 24,
    KEY_WIDTH = 144
};

/* So that noise does not look like an effect, the colours span at least this ratio. */
static const double LEAST_RANGE = 1.5;

/* From yellow to dark blue. Brightness falls all the way, so it also reads in grey. */
static const double RAMP[][3] = {
    {253, 235, 120}, {160, 214, 140}, {62, 168, 160}, {44, 108, 160}, {38, 46, 104}};

struct shading {
    double best, worst;
};

static struct formatted colour_at(double share) {
    size_t last = COUNT_OF(RAMP) - 1;
    double position = share * (double)last;
    size_t below = (size_t)fmin(position, (double)last - 1);
    unsigned rgb = 0;
    for (size_t i = 0; i < 3; i++) {
        double rise = RAMP[below + 1][i] - RAMP[below][i];
        rgb = rgb << 8 | (unsigned)lround(RAMP[below][i] + (position - (double)below) * rise);
    }
    struct formatted colour;
    snprintf(colour.text, sizeof colour.text, "#%06x", rgb);
    return colour;
}

static bool is_shown(double value) {
    return isfinite(value) && value > 0;
}

static struct shading choose_shading(const struct heatmap *map) {
    double low = NAN, high = NAN;
    for (size_t i = 0; i < map->rows.count * map->columns.count; i++) {
        if (!is_shown(map->values[i])) continue;
        low = fmin(low, map->values[i]);
        high = fmax(high, map->values[i]);
    }
    if (map->higher_is_better) return (struct shading){high, fmin(low, high / LEAST_RANGE)};
    return (struct shading){low, fmax(high, low * LEAST_RANGE)};
}

static void draw_cell(struct svg *svg, double x, double width, double height, double value,
                      struct shading shading) {
    if (!is_shown(value)) {
        svg_box(svg, x + 1, svg->y + 1, width - 2, height - 2, "#f4f5f7");
        return;
    }
    double share = (log(value) - log(shading.best)) / (log(shading.worst) - log(shading.best));
    svg_box(svg, x + 1, svg->y + 1, width - 2, height - 2, colour_at(share).text);
    if (value == shading.best)
        fprintf(svg->out,
                "<path d=\"M%.1f %.1fh%.1fv%.1fH%.1fz\" fill=\"none\" stroke=\"" SVG_INK
                "\" stroke-width=\"1.5\"/>\n",
                x + 1, svg->y + 1, width - 2, height - 2, x + 1);
    svg_text(svg, x + width / 2, svg->y + height / 2 + 4, INFINITY,
             share > 0.6 ? SVG_CENTRED " fill=\"#fff\"" : SVG_CENTRED, NUMBER(value));
}

static void draw_key(struct svg *svg, const char *label, struct shading shading) {
    double left = svg->width - SVG_MARGIN - svg_text_width(NUMBER(shading.worst)) - KEY_WIDTH - 4;
    double step = (double)KEY_WIDTH / KEY_STEPS;
    svg->y += SVG_LINE + 6;
    for (int i = 0; i < KEY_STEPS; i++)
        svg_box(svg, left + i * step, svg->y - 9, step + 0.3, 10,
                colour_at(i / (KEY_STEPS - 1.0)).text);
    svg_text(svg, left - 4, svg->y, INFINITY, SVG_RIGHT, NUMBER(shading.best));
    svg_text(svg, left + KEY_WIDTH + 4, svg->y, INFINITY, "", NUMBER(shading.worst));
    double label_end = left - svg_text_width(NUMBER(shading.best)) - 14;
    svg_text(svg, label_end, svg->y, label_end - SVG_MARGIN, SVG_RIGHT, label);
}

void heatmap_draw(struct page *page, const struct heatmap *map) {
    double widest_row = 0, widest_cell = NARROWEST_CELL, columns = (double)map->columns.count;
    for (size_t row = 0; row < map->rows.count; row++)
        widest_row = fmax(widest_row, fmin(svg_text_width(map->rows.at[row]), 150));
    for (size_t i = 0; i < map->rows.count * map->columns.count; i++)
        widest_cell = fmax(widest_cell, svg_text_width(NUMBER(map->values[i])) + 8);
    double left = SVG_MARGIN + SVG_LINE + widest_row + 9;
    double width = fmax(SVG_NARROW, left + columns * widest_cell + SVG_MARGIN);
    double cell = fmax(widest_cell, fmin((width - left - SVG_MARGIN) / columns, WIDEST_CELL));
    double height = fmax(LOWEST_CELL, LEAST_HEIGHT / (double)map->rows.count);
    struct shading shading = choose_shading(map);

    struct svg svg;
    svg_begin(&svg, &map->text, width);
    svg.y += 10;
    double top = svg.y;
    for (size_t row = 0; row < map->rows.count; row++, svg.y += height) {
        svg_text(&svg, left - 5, svg.y + height / 2 + 4, widest_row, SVG_RIGHT, map->rows.at[row]);
        for (size_t column = 0; column < map->columns.count; column++)
            draw_cell(&svg, left + (double)column * cell, cell, height,
                      map->values[row * map->columns.count + column], shading);
    }
    svg_upright_label(&svg, top, svg.y, map->row_label);
    for (size_t column = 0; column < map->columns.count; column++)
        svg_text(&svg, left + ((double)column + 0.5) * cell, svg.y + 14, cell, SVG_CENTRED,
                 map->columns.at[column]);
    svg.y += 2 * SVG_LINE;
    svg_text(&svg, left + columns * cell / 2, svg.y, INFINITY, SVG_CENTRED, map->column_label);
    draw_key(&svg, map->value_label, shading);
    svg_end(&svg, page);
}
