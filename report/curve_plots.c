#include "report/curve_plots.h"

#include <math.h>

#include "report/naming.h"
#include "store/doubts.h"

enum { MOST_PANELS = 3 };

struct curve_list *leading_by_machine(struct page *page, const struct dataset *dataset,
                                      const struct scaling *scaling) {
    struct arena *arena = page_arena(page);
    struct curve_list *lists = arena_new(arena, dataset->machines.count, sizeof *lists);
    for (size_t a = 0; a < scaling->count; a++)
        for (size_t i = 0; i < scaling->at[a].leading.count; i++) {
            const struct curve *curve = scaling->at[a].leading.at[i];
            struct curve_list *list = &lists[curve_baseline(curve)->machine_id];
            *ARENA_APPEND(arena, list) = curve;
        }
    return lists;
}

struct plot_series *plot_curve(struct page *page, struct plot *plot, const char *name,
                               const struct curve *curve, point_value *value_of,
                               const void *context) {
    struct plot_series *series = NULL;
    for (size_t i = 0; i < curve->points.count; i++) {
        const struct point *point = &curve->points.at[i];
        double value = value_of(point, context);
        if (isnan(value)) continue;
        if (!series) series = plot_series(page, plot, name, SERIES_JOINED);
        plot_point(page, plot, point->row->cores, value)->hollow = row_time_is_doubtful(point->row);
    }
    return series;
}

enum quantity { VALUE, SPEEDUP, EFFICIENCY };

static double quantity_of(const struct point *point, const void *context) {
    enum quantity quantity = *(const enum quantity *)context;
    return quantity == VALUE     ? point->value
           : quantity == SPEEDUP ? point->speedup
                                 : point->efficiency;
}

/* The curves of one plot. */
struct panel {
    const char *subject;
    const struct yardstick *yardstick;
    const struct curve *at[MOST_CURVES];
    const char *names[MOST_CURVES];
    size_t count;
};

static bool shares_baseline(const struct panel *panel) {
    for (size_t i = 1; i < panel->count; i++)
        if (curve_baseline(panel->at[i])->cores != curve_baseline(panel->at[0])->cores)
            return false;
    return true;
}

/* Where each curve is a machine's only one, that machine looks the same in every plot. */
static bool is_one_curve_a_machine(const struct panel *panel) {
    for (size_t i = 0; i < panel->count; i++) {
        size_t machine = curve_baseline(panel->at[i])->machine_id;
        if (machine >= MOST_CURVES) return false;
        if (i && machine == curve_baseline(panel->at[i - 1])->machine_id) return false;
    }
    return true;
}

static void add_ideal(struct page *page, struct plot *plot, const struct panel *panel,
                      enum quantity quantity) {
    double first = INFINITY, last = 0;
    for (size_t i = 0; i < panel->count; i++) {
        first = fmin(first, curve_baseline(panel->at[i])->cores);
        last = fmax(last, curve_last(panel->at[i])->row->cores);
    }
    plot_series(page, plot, "ideal", SERIES_REFERENCE);
    plot_point(page, plot, first, 1);
    plot_point(page, plot, last, quantity == SPEEDUP ? last / first : 1);
}

static const char *baseline_cores(struct page *page, const struct curve *curve) {
    return counted(page, (size_t)curve_baseline(curve)->cores, "core");
}

static void draw_panel(struct page *page, const struct panel *panel, enum quantity quantity) {
    struct arena *arena = page_arena(page);
    bool weak = curve_is_weak(panel->at[0]), shared = shares_baseline(panel);
    const char *what = panel->yardstick->figure ? panel->yardstick->figure : "time";
    struct plot plot = {.x = {"Cores", SCALE_LOG2}};
    if (quantity == VALUE) {
        plot.y = (struct axis){name_yardstick(page, panel->yardstick),
                               weak ? SCALE_FROM_ZERO : SCALE_LOG};
        plot.text.subtitle = "The best rank-thread split at each count";
    } else {
        plot.y = quantity == SPEEDUP
                     ? (struct axis){weak ? "Scaled speed-up (×)" : "Speed-up (×)", SCALE_LOG2}
                     : (struct axis){"Parallel efficiency (%)", SCALE_PERCENT};
        plot.text.subtitle =
            arena_format(arena, "Baseline: each curve's %s on %s", what,
                         shared ? baseline_cores(page, panel->at[0]) : "its fewest cores");
        what = quantity == SPEEDUP ? "speed-up" : "efficiency";
    }
    plot.text.title = arena_format(arena, "%s: %s", panel->subject, what);

    for (size_t i = 0; i < panel->count; i++) {
        const struct curve *curve = panel->at[i];
        const char *name = panel->names[i];
        if (quantity != VALUE && !shared)
            name = arena_format(arena, "%s (from %s)", name, COUNT(curve_baseline(curve)->cores));
        struct plot_series *series = plot_curve(page, &plot, name, curve, quantity_of, &quantity);
        if (series && is_one_curve_a_machine(panel))
            series->look = curve_baseline(curve)->machine_id;
    }
    if (quantity == EFFICIENCY || (quantity == SPEEDUP && shared))
        add_ideal(page, &plot, panel, quantity);
    plot_draw(page, &plot);
}

static const char *name_in_legend(struct page *page, const struct curve *curve) {
    const struct dataset_row *row = curve_baseline(curve);
    if (!curve_is_weak(curve)) return name_setting(page, curve);
    return arena_format(page_arena(page), "%s, size %s at %s", name_setting(page, curve), row->size,
                        name_split(page, row));
}

void draw_scaling(struct page *page, const char *subject, const struct yardstick *yardstick,
                  const struct curves *curves) {
    size_t next = 0;
    for (int drawn = 0; drawn < MOST_PANELS; drawn++) {
        struct panel panel = {.subject = subject, .yardstick = yardstick};
        bool scales = false;
        for (; next < curves->count && panel.count < MOST_CURVES; next++) {
            panel.names[panel.count] = name_in_legend(page, &curves->at[next]);
            panel.at[panel.count++] = &curves->at[next];
            scales |= curves->at[next].points.count > 1;
        }
        if (!scales) continue;
        draw_panel(page, &panel, VALUE);
        draw_panel(page, &panel, SPEEDUP);
        draw_panel(page, &panel, EFFICIENCY);
    }
    if (next < curves->count)
        page_note(page, "Only the first %s of %s curves are drawn; all are in scaling.csv.",
                  COUNT(next), COUNT(curves->count));
}

void draw_efficiencies(struct page *page, const char *machine, const struct curve_list *curves) {
    struct panel panel = {.subject = machine, .yardstick = &(struct yardstick){.figure = "speed"}};
    for (size_t i = 0; i < curves->count; i++) {
        const struct curve *curve = curves->at[i];
        if (curve->points.count < 2) continue;
        if (panel.count == MOST_CURVES) return;
        panel.names[panel.count] =
            arena_format(page_arena(page), "%s%s", curve_baseline(curve)->app,
                         curve_is_weak(curve) ? " (weak)" : "");
        panel.at[panel.count++] = curve;
    }
    if (panel.count > 1) draw_panel(page, &panel, EFFICIENCY);
}
