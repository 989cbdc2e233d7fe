#include "report/curve_plots.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

#include "report/bars.h"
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

size_t look_of_application(const struct curve_list *leading, size_t place) {
    bool few = curve_baseline(leading->at[leading->count - 1])->app_id < MOST_CURVES;
    return few ? curve_baseline(leading->at[place])->app_id : place;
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
    size_t looks[MOST_CURVES];
    size_t count;
};

static int fewest_cores(const struct panel *panel) {
    int fewest = INT_MAX;
    for (size_t i = 0; i < panel->count; i++)
        fewest = MIN(fewest, curve_baseline(panel->at[i])->cores);
    return fewest;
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

/* Speed-up has an ideal line for each baseline. */
static void add_ideals(struct page *page, struct plot *plot, const struct panel *panel,
                       enum quantity quantity) {
    double last = 0;
    for (size_t i = 0; i < panel->count; i++)
        last = fmax(last, curve_last(panel->at[i])->row->cores);
    for (size_t i = 0; i < panel->count; i++) {
        int first = quantity == SPEEDUP ? curve_baseline(panel->at[i])->cores : fewest_cores(panel);
        bool drawn = i && quantity != SPEEDUP;
        for (size_t k = 0; k < i; k++) drawn |= curve_baseline(panel->at[k])->cores == first;
        if (drawn || (quantity == SPEEDUP && curve_counts_nodes(panel->at[i]))) continue;
        plot_series(page, plot, NULL, SERIES_REFERENCE);
        plot_point(page, plot, first, 1);
        plot_point(page, plot, last, quantity == SPEEDUP ? last / first : 1);
    }
}

static struct axis axis_of(struct page *page, const struct panel *panel, enum quantity quantity) {
    bool weak = curve_is_weak(panel->at[0]);
    if (quantity == VALUE)
        return (struct axis){name_yardstick(page, panel->yardstick),
                             weak && !panel->at[0]->figure_is_total ? SCALE_FROM_ZERO : SCALE_LOG};
    if (quantity == SPEEDUP)
        return (struct axis){weak ? "Scaled speed-up (×)" : "Speed-up (×)", SCALE_LOG2};
    return (struct axis){"Parallel efficiency (%)", SCALE_PERCENT};
}

static void draw_panel(struct page *page, const struct panel *panel, enum quantity quantity) {
    struct arena *arena = page_arena(page);
    struct plot plot = {.x = {"Cores", SCALE_LOG2}, .y = axis_of(page, panel, quantity)};
    int baseline = fewest_cores(panel);
    const char *exceptions = "";
    for (size_t i = 0; i < panel->count; i++) {
        const struct dataset_row *first = curve_baseline(panel->at[i]);
        const char *name = panel->names[i];
        if (quantity != VALUE && first->cores != baseline) {
            name = arena_format(arena, "%s, from %s cores", name, COUNT(first->cores));
            exceptions = ", or as named";
        }
        struct plot_series *series =
            plot_curve(page, &plot, name, panel->at[i], quantity_of, &quantity);
        if (series) series->look = panel->looks[i];
    }

    const char *figure = panel->yardstick->figure ? panel->yardstick->figure : "time";
    const char *titles[] = {[VALUE] = figure, [SPEEDUP] = "speed-up", [EFFICIENCY] = "efficiency"};
    plot.text.title = arena_format(arena, "%s: %s", panel->subject, titles[quantity]);
    plot.text.subtitle = curve_is_weak(panel->at[0])
                             ? "The work grows in step with the cores or nodes"
                             : "The best rank-thread split at each count";
    if (quantity != VALUE) {
        plot.text.subtitle = arena_format(arena, "Baseline: %s on %s%s. Dashed: ideal", figure,
                                          counted(page, (size_t)baseline, "core"), exceptions);
        add_ideals(page, &plot, panel, quantity);
    }
    plot_draw(page, &plot);
}

static bool shares_setting(const struct curve *a, const struct curve *b) {
    return curve_baseline(a)->machine == curve_baseline(b)->machine &&
           curve_baseline(a)->variant == curve_baseline(b)->variant &&
           a->under_filled_to == b->under_filled_to;
}

/* Weak curves of one setting lie together, and differ in how they begin. */
static const char *name_in_legend(struct page *page, const struct curves *curves, size_t place) {
    const struct curve *curve = &curves->at[place];
    bool alone = !(place > 0 && shares_setting(curve, curve - 1)) &&
                 !(place + 1 < curves->count && shares_setting(curve, curve + 1));
    if (alone) return name_setting(page, curve);
    const struct dataset_row *row = curve_baseline(curve);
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
            panel.names[panel.count] = name_in_legend(page, curves, next);
            panel.at[panel.count++] = &curves->at[next];
            scales |= curves->at[next].points.count > 1;
        }
        if (!scales) continue;
        bool by_machine = is_one_curve_a_machine(&panel);
        for (size_t i = 0; i < panel.count; i++)
            panel.looks[i] = by_machine ? curve_baseline(panel.at[i])->machine_id : i;
        draw_panel(page, &panel, VALUE);
        draw_panel(page, &panel, SPEEDUP);
        draw_panel(page, &panel, EFFICIENCY);
    }
    if (next < curves->count)
        page_note(page, "Only the first %s of %s curves are drawn; all are in scaling.csv.",
                  COUNT(next), COUNT(curves->count));
}

static const char *name_application(struct page *page, const struct curve *curve) {
    return arena_format(page_arena(page), "%s%s", curve_baseline(curve)->app,
                        curve_is_weak(curve) ? " (weak)" : "");
}

static void draw_last_efficiencies(struct page *page, const char *machine,
                                   const struct curve_list *curves) {
    struct arena *arena = page_arena(page);
    struct bars bars = {
        .text = {.title = arena_format(arena, "%s: efficiency on the most cores", machine),
                 .subtitle = "Baseline: speed on the fewest cores"},
        .axis = {"Parallel efficiency (%)", SCALE_PERCENT},
        .wide = true,
    };
    for (size_t i = 0; i < curves->count; i++) {
        const struct curve *curve = curves->at[i];
        if (curve->points.count < 2) continue;
        const char *label =
            arena_format(arena, "%s, %s to %s cores", name_application(page, curve),
                         COUNT(curve_baseline(curve)->cores), COUNT(curve_last(curve)->row->cores));
        bars_add(page, &bars, label, curve_last(curve)->efficiency);
    }
    if (bars.list.count > 1 && bars.list.count <= BARS_MOST) bars_draw(page, &bars);
}

void draw_efficiencies(struct page *page, const char *machine, const struct curve_list *curves) {
    bool has_bend = false;
    for (size_t i = 0; i < curves->count; i++) has_bend |= curves->at[i]->points.count > 2;
    if (!has_bend || curves->count > MOST_CURVES) {
        draw_last_efficiencies(page, machine, curves);
        return;
    }
    struct panel panel = {.subject = machine, .yardstick = &(struct yardstick){.figure = "speed"}};
    for (size_t i = 0; i < curves->count; i++) {
        const struct curve *curve = curves->at[i];
        if (curve->points.count < 2) continue;

        panel.names[panel.count] = name_application(page, curve);
        panel.looks[panel.count] = look_of_application(curves, i);
        panel.at[panel.count++] = curve;
    }
    if (panel.count > 1) draw_panel(page, &panel, EFFICIENCY);
}
