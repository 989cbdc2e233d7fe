/* The heat map of ranks against threads. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "report/curve_plots.h"
#include "report/heatmap.h"
#include "report/naming.h"

enum { MOST_LINES = 20 };

/* A row or column of the map: a count of threads or ranks, and how many cells it has. */
struct line {
    int count;
    size_t cells;
};
struct lines LIST_OF(struct line);

static int ascending(const void *first, const void *second) {
    const struct line *a = first, *b = second;
    return (a->count > b->count) - (a->count < b->count);
}

static int fullest_first(const void *first, const void *second) {
    const struct line *a = first, *b = second;
    return a->cells == b->cells ? ascending(b, a) : a->cells < b->cells ? 1 : -1;
}

/* Fold equal counts together, and keep the fullest lines. False if some had to go. */
static bool choose_lines(struct lines *lines) {
    SORT(lines, ascending);
    size_t distinct = 0;
    for (size_t i = 0; i < lines->count; i++) {
        if (!distinct || lines->at[distinct - 1].count != lines->at[i].count)
            lines->at[distinct++] = (struct line){lines->at[i].count, 0};
        lines->at[distinct - 1].cells++;
    }
    lines->count = distinct;
    SORT(lines, fullest_first);
    lines->count = MIN(distinct, MOST_LINES);
    SORT(lines, ascending);
    return distinct <= MOST_LINES;
}

static const struct line *find_line(const struct lines *lines, int count) {
    return bsearch(&(struct line){count, 0}, lines->at, lines->count, sizeof *lines->at, ascending);
}

static struct words labels(struct arena *arena, const struct lines *lines) {
    struct words words = {0};
    for (size_t i = 0; i < lines->count; i++)
        words_add(arena, &words, arena_text(arena, COUNT(lines->at[i].count)));
    return words;
}

static const double *cell_values(struct arena *arena, const struct points *splits,
                                 const struct lines *ranks, const struct lines *threads) {
    double *values = arena_new(arena, ranks->count * threads->count, sizeof *values);
    for (size_t i = 0; i < ranks->count * threads->count; i++) values[i] = NAN;
    /* Backwards, so that the best of two points in one cell stays. */
    for (size_t i = splits->count; i-- > 0;) {
        const struct line *column = find_line(ranks, splits->at[i].row->ranks);
        const struct line *row = find_line(threads, splits->at[i].row->threads);
        if (column && row)
            values[(size_t)(row - threads->at) * ranks->count + (size_t)(column - ranks->at)] =
                splits->at[i].value;
    }
    return values;
}

bool draw_splits(struct page *page, const struct yardstick *yardstick, const struct curve *curve) {
    if (curve->splits.count <= curve->points.count) return false;
    struct arena *arena = page_arena(page);
    struct lines ranks = {0}, threads = {0};
    for (size_t i = 0; i < curve->splits.count; i++) {
        APPEND(&ranks)->count = curve->splits.at[i].row->ranks;
        APPEND(&threads)->count = curve->splits.at[i].row->threads;
    }
    bool whole = choose_lines(&ranks);
    whole &= choose_lines(&threads);

    struct heatmap map = {
        .text = {.title = arena_format(arena, "%s: ranks × threads", name_subject(page, curve)),
                 .subtitle =
                     arena_format(arena, "%s; equal work in every cell", name_setting(page, curve)),
                 .caption = whole ? NULL : "Only the fullest rows and columns are shown."},
        .column_label = "Ranks",
        .row_label = "Threads per rank",
        .value_label =
            yardstick_is_seconds(yardstick) ? name_yardstick(page, yardstick) : yardstick->figure,
        .columns = labels(arena, &ranks),
        .rows = labels(arena, &threads),
        .values = cell_values(arena, &curve->splits, &ranks, &threads),
        .higher_is_better = yardstick->higher_is_better,
    };
    map.text.name =
        arena_format(arena, "%s splits %s", name_subject(page, curve), name_setting(page, curve));
    heatmap_draw(page, &map);
    free(ranks.at);
    free(threads.at);
    return true;
}
