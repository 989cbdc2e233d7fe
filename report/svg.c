#include "report/svg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FONT_SIZE = 12, SAMPLE_WIDTH = 22, LINK_ROOM = 20 };
static const double BOLD_TITLE_WIDENING = 1.17;

/* Okabe and Ito's colours, without the yellow that is faint on white; then two of Tol's, and grey.
 */
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                      "#56b4e9", "#333333", "#882255", "#999933", "#8f8f8f"};

/* Circle, square, triangle, diamond and inverted triangle, as paths from their centre. */
static const char *const SHAPES[] = {"m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z",
                                     "m-2.8-2.8h5.6v5.6h-5.6z", "m0-3.8l3.6 6.4h-7.2z",
                                     "m0-4l4 4l-4 4l-4-4z", "m0 3.8l3.6-6.4h-7.2z"};

/* Roughly as in Helvetica. */
static double byte_width(char byte) {
    if ((byte & 0xc0) == 0x80) return 0;
    if (strchr(" .,:;'()/-fijlrtI", byte)) return 0.3 * FONT_SIZE;
    if (strchr("mwMW%", byte)) return 0.87 * FONT_SIZE;
    return (byte >= 'A' && byte <= 'Z' ? 0.7 : 0.57) * FONT_SIZE;
}

double svg_text_width(const char *text) {
    double width = 0;
    while (*text) width += byte_width(*text++);
    return width;
}

/* How many bytes of TEXT fit into ROOM. It never splits a character. */
static size_t fitting_length(const char *text, double room) {
    size_t length = 0;
    for (; text[length]; length++)
        if ((room -= byte_width(text[length])) < -0.01) break;
    return length;
}

static void write_fitted(FILE *out, const char *text, double room) {
    bool fits = !text[fitting_length(text, room)];
    char *shown = fits ? text_copy(text)
                       : text_format("%.*s…", (int)fitting_length(text, room - FONT_SIZE), text);
    write_markup_text(out, shown);
    free(shown);
}

void svg_text(struct svg *svg, double x, double y, double room, const char *attributes,
              const char *text) {
    fprintf(svg->out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
    write_fitted(svg->out, text, room);
    fputs("</text>\n", svg->out);
}

void svg_upright_label(struct svg *svg, double top, double bottom, const char *text) {
    svg_text(svg, -(top + bottom) / 2, SVG_MARGIN + 10, bottom - top + 4 * SVG_LINE,
             SVG_CENTRED " transform=\"rotate(-90)\"", text);
}

/* TEXT on up to three lines, broken at spaces. */
static void draw_wrapped(struct svg *svg, const char *text, double room, const char *attributes) {
    for (int lines_left = 2; *text; lines_left--) {
        size_t length = fitting_length(text, room);
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        if (space) length = (size_t)(space - text);
        if (!lines_left) length = strlen(text);
        char *line = text_format("%.*s", (int)length, text);
        svg->y += SVG_LINE;
        svg_text(svg, SVG_MARGIN, svg->y, room, attributes, line);
        free(line);
        text += length + (text[length] == ' ');
    }
}

void svg_begin(struct svg *svg, const struct picture_text *text, double width) {
    *svg = (struct svg){.text = text, .width = width, .y = 2, .legend_x = INFINITY};
    svg->out = text_begin(&svg->builder);
    double room = width - 2 * SVG_MARGIN;
    draw_wrapped(svg, text->title, (room - LINK_ROOM) / BOLD_TITLE_WIDENING,
                 " font-size=\"13\" font-weight=\"bold\"");
    if (text->subtitle) draw_wrapped(svg, text->subtitle, room, " fill=\"" SVG_GREY "\"");
}

void svg_end(struct svg *svg, struct page *page) {
    char *drawing = text_end(&svg->builder);
    double height = ceil(svg->y) + SVG_MARGIN;
    struct text_builder whole;
    FILE *out = text_begin(&whole);
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%.0f\" "
            "height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" font-family=\"Helvetica, Arial, "
            "sans-serif\" font-size=\"%d\" fill=\"" SVG_INK "\">\n<title>",
            svg->width, height, svg->width, height, FONT_SIZE);
    write_markup_text(out, svg->text->title);
    fprintf(out, "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
            drawing);
    free(drawing);

    char *picture = text_end(&whole);
    page_picture(page, svg->text->name ? svg->text->name : svg->text->title, picture,
                 svg->text->caption);
    free(picture);
}

void svg_line(struct svg *svg, double x1, double y1, double x2, double y2, const char *colour) {
    fprintf(svg->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour);
}

void svg_box(struct svg *svg, double x, double y, double width, double height, const char *colour) {
    fprintf(svg->out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
            x, y, width, height, colour);
}

const char *svg_colour(size_t look) {
    return COLOURS[look % COUNT_OF(COLOURS)];
}

void svg_mark(struct svg *svg, double x, double y, size_t look, bool hollow) {
    fprintf(svg->out, "<path d=\"M%.1f %.1f%s\" ", x, y, SHAPES[look % COUNT_OF(SHAPES)]);
    fprintf(svg->out, "%s=\"%s\"/>\n", hollow ? "fill=\"#fff\" stroke" : "fill", svg_colour(look));
}

double svg_legend_entry(struct svg *svg, const char *name) {
    double right = svg->width - SVG_MARGIN;
    if (svg->legend_x + SAMPLE_WIDTH + 4 + svg_text_width(name) > right) {
        svg->legend_x = SVG_MARGIN;
        svg->y += SVG_LINE;
    }
    double sample = svg->legend_x + SAMPLE_WIDTH / 2.0, x = svg->legend_x + SAMPLE_WIDTH + 4;
    svg_text(svg, x, svg->y + 4, right - x, "", name);
    svg->legend_x = x + svg_text_width(name) + 12;
    return sample;
}

void svg_bottom_axis(struct svg *svg, const struct ruler *ruler, double top, const char *label) {
    double bottom = svg->y, taken = -INFINITY;
    for (size_t i = 0; i < ruler->tick_count; i++) {
        double x = ruler_position(ruler, ruler->ticks[i]);
        svg_line(svg, x, top, x, bottom, SVG_GRID);
        struct formatted tick = ruler_label(ruler, i);
        double half = svg_text_width(tick.text) / 2;
        if (x - half < taken || x + half > svg->width) continue;
        svg_text(svg, x, bottom + 15, INFINITY, SVG_CENTRED, tick.text);
        taken = x + half + 4;
    }
    svg_line(svg, ruler->from, bottom, ruler->to, bottom, SVG_GREY);
    svg->y += 2 * SVG_LINE + 1;
    double middle = (ruler->from + ruler->to) / 2;
    svg_text(svg, middle, svg->y, 2 * (svg->width - middle), SVG_CENTRED, label);
}
