/* The section on derived metrics. */
#include <sys/param.h>

#include "report/curve_plots.h"
#include "report/measured.h"
#include "report/naming.h"
#include "report/table.h"

enum { MOST_MACHINES = 6, MOST_COLUMNS = 8 };

/* From this share of the peak, memory bandwidth is a likely limit. */
static const double NEAR_PEAK_BANDWIDTH = 0.6;

static const char *const PLOTTED[] = {"ipc", "gflop_s", "memory_gb_s"};

struct section {
    struct page *page;
    const struct dataset *dataset;
    const struct derived *derived;
};

/* One metric of the dataset's rows. METRIC may be NULL. */
struct reading {
    const struct dataset *dataset;
    const struct derived_metric *metric;
};

static struct reading reading_of(const struct section *section, const char *name) {
    return (struct reading){section->dataset, derived_find(section->derived, name)};
}

static double value_at(const struct point *point, const void *context) {
    const struct reading *reading = context;
    return reading->metric ? reading->metric->values[point->row - reading->dataset->rows.at] : NAN;
}

/* Where the cores compete for a node, and the network matters least. */
static const struct point *fullest_node(const struct curve *curve) {
    const struct point *point = curve->points.at;
    while (point < curve_last(curve) && point[1].row->nodes == curve_baseline(curve)->nodes)
        point++;
    return point;
}

static void draw(const struct section *section, const char *machine,
                 const struct curve_list *curves, const char *name) {
    struct page *page = section->page;
    struct reading reading = reading_of(section, name);
    if (!reading.metric) return;
    struct plot plot = {
        .text = {.name = arena_format(page_arena(page), "%s %s", machine, name),
                 .title = arena_format(page_arena(page), "%s: %s", machine, reading.metric->title),
                 .subtitle = "Over all cores, with the best split at each count"},
        .x = {"Cores", SCALE_LOG2},
        .y = {reading.metric->title, text_equal(name, "ipc") ? SCALE_FROM_ZERO : SCALE_LOG},
    };
    for (size_t i = 0; i < MIN(curves->count, MOST_CURVES); i++) {
        struct plot_series *series = plot_curve(page, &plot, curve_baseline(curves->at[i])->app,
                                                curves->at[i], value_at, &reading);
        if (series) series->look = i;
    }
    if (curves->count > MOST_CURVES) plot.text.caption = "The first ten applications.";
    if (plot.series.count) plot_draw(page, &plot);
}

struct readings LIST_OF(struct reading);

static struct readings readings_on(const struct section *section, const struct curve_list *curves) {
    struct readings readings = {0};
    for (size_t m = 0; m < section->derived->count; m++) {
        struct reading reading = {section->dataset, &section->derived->at[m]};
        bool known = false;
        for (size_t i = 0; i < curves->count && !known; i++)
            known = !isnan(value_at(fullest_node(curves->at[i]), &reading));
        if (known && reading.metric->use != METRIC_TERM)
            *ARENA_APPEND(page_arena(section->page), &readings) = reading;
    }
    return readings;
}

static void tabulate(struct page *page, const char *caption, const struct curve_list *curves,
                     const struct reading *readings, size_t count) {
    struct arena *arena = page_arena(page);
    struct words columns = {0};
    words_add_all(arena, &columns, &WORDS("Problem", "Variant", ">Ranks × threads"));
    for (size_t m = 0; m < count; m++)
        words_add(arena, &columns, arena_format(arena, ">%s", readings[m].metric->title));
    words_add(arena, &columns, "Doubts");

    struct table table = table_begin(page, caption, &columns);
    for (size_t i = 0; i < curves->count; i++) {
        if (table_skips_row(&table)) continue;
        const struct point *point = fullest_node(curves->at[i]);
        table_text(&table, name_problem(page, point->row));
        table_text(&table, name_variant(point->row));
        table_text(&table, name_split(page, point->row));
        for (size_t m = 0; m < count; m++) {
            double value = value_at(point, &readings[m]);
            table_text(&table,
                       readings[m].metric->use == METRIC_SHARE ? PERCENT(value) : NUMBER(value));
        }
        table_text(&table, name_doubts(page, point->row));
    }
    table_end(&table, "derived.csv");
}

static void show_machine(const struct section *section, const char *machine,
                         const struct curve_list *curves) {
    struct readings readings = readings_on(section, curves);
    if (!readings.count) return;
    page_heading(section->page, "%s", machine);
    for (size_t i = 0; i < COUNT_OF(PLOTTED); i++) draw(section, machine, curves, PLOTTED[i]);
    for (size_t first = 0; first < readings.count; first += MOST_COLUMNS)
        tabulate(section->page, first ? NULL : "On the most cores of the fewest nodes", curves,
                 readings.at + first, MIN(readings.count - first, MOST_COLUMNS));
}

static void explain(const struct section *section) {
    struct page *page = section->page;
    page_fold_begin(page, "How each metric is computed");
    struct table table = table_begin(page, NULL, &WORDS("Metric", "Name", "Formula", "Remark"));
    for (size_t m = 0; m < section->derived->count; m++) {
        const struct derived_metric *metric = &section->derived->at[m];
        for (size_t i = 0; i < metric->formulas.count; i++) {
            table_text(&table, i ? "or else" : metric->title);
            table_text(&table, metric->name);
            table_text(&table, metric->formulas.at[i]);
            table_text(&table, metric->remarks.at[i]);
        }
    }
    table_end(&table, NULL);
    page_fold_end(page);
}

static void save(const struct section *section) {
    const struct derived *derived = section->derived;
    struct csv_writer csv = {.out = page_file(section->page, "derived.csv",
                                              "The derived metrics of each configuration.")};
    csv_put_names(&csv, CONFIGURATION_COLUMNS ",flags");
    for (size_t m = 0; m < derived->count; m++) csv_put_names(&csv, derived->at[m].name);
    csv_end_row(&csv);
    for (size_t i = 0; i < section->dataset->rows.count; i++) {
        csv_put_configuration(&csv, &section->dataset->rows.at[i]);
        csv_put_text(&csv, section->dataset->rows.at[i].flags);
        for (size_t m = 0; m < derived->count; m++) csv_put_number(&csv, derived->at[m].values[i]);
        csv_end_row(&csv);
    }
}

/* The least and greatest value of a metric, at the fullest node of each leading curve. */
struct extremes {
    const struct point *least, *greatest;
    struct reading reading;
};

static struct extremes extremes_of(const struct section *section, const struct curve_list *leading,
                                   const char *name) {
    struct extremes found = {.reading = reading_of(section, name)};
    for (size_t m = 0; m < section->dataset->machines.count; m++)
        for (size_t i = 0; i < leading[m].count; i++) {
            const struct point *point = fullest_node(leading[m].at[i]);
            double value = value_at(point, &found.reading);
            if (isnan(value)) continue;
            if (!found.least || value < value_at(found.least, &found.reading)) found.least = point;
            if (!found.greatest || value > value_at(found.greatest, &found.reading))
                found.greatest = point;
        }
    return found;
}

static const char *name_run(struct page *page, const struct point *point) {
    return arena_format(page_arena(page), "%s on %s of %s", point->row->app,
                        counted(page, (size_t)point->row->cores, "core"), point->row->machine);
}

static void add_findings(const struct section *section, const struct curve_list *leading) {
    struct page *page = section->page;
    struct extremes ipc = extremes_of(section, leading, "ipc");
    if (ipc.least && ipc.least == ipc.greatest)
        page_finding(page, "Counters", "%s completes %s instructions a cycle.",
                     name_run(page, ipc.least), NUMBER(value_at(ipc.least, &ipc.reading)));
    else if (ipc.least)
        page_finding(page, "Counters", "Instructions per cycle range from %s (%s) to %s (%s).",
                     NUMBER(value_at(ipc.least, &ipc.reading)), name_run(page, ipc.least),
                     NUMBER(value_at(ipc.greatest, &ipc.reading)), name_run(page, ipc.greatest));

    struct reading traffic = reading_of(section, "memory_gb_s");
    struct extremes share = extremes_of(section, leading, "bandwidth_share");
    const struct point *most =
        share.greatest ? share.greatest : extremes_of(section, leading, "memory_gb_s").greatest;
    if (!most) return;
    double of_peak = value_at(most, &share.reading);
    page_finding(page, "Memory", "%s works memory hardest, at %s GB/s%s%s.", name_run(page, most),
                 NUMBER(value_at(most, &traffic)),
                 isnan(of_peak)
                     ? ""
                     : arena_format(page_arena(page), ", or %s of the peak", PERCENT(of_peak)),
                 of_peak > 1 ? ", which cannot be: doubt the estimate or the stated peak"
                 : of_peak >= NEAR_PEAK_BANDWIDTH ? ", so bandwidth is its likely limit"
                                                  : "");
}

static bool has_counts(const struct dataset *dataset, const struct dataset_machine *machine) {
    for (size_t i = machine->first_row; i < machine->first_row + machine->row_count; i++)
        for (size_t c = 0; c < dataset->counters.count; c++)
            if (!isnan(dataset->rows.at[i].counters[c])) return true;
    return false;
}

/* False if no machine has counters. */
static bool name_uncounted_machines(struct page *page, const struct dataset *dataset) {
    struct words names = {0};
    for (size_t m = 0; m < dataset->machines.count; m++)
        if (!has_counts(dataset, &dataset->machines.at[m]))
            words_add(page_arena(page), &names, dataset->machines.at[m].name);
    if (!names.count) return true;
    page_text(
        page,
        "No hardware counter was measured on %s, so there are no instructions per cycle, miss "
        "rates, flops or memory traffic from there. perfcamp doctor tells whether a node can "
        "count.",
        listed(page, &names));
    page_caution(page, "No counters", "No hardware counter was measured on %s.",
                 listed(page, &names));
    return names.count < dataset->machines.count;
}

void report_derived(struct page *page, const struct dataset *dataset, const struct scaling *scaling,
                    const struct derived *derived) {
    struct section section = {page, dataset, derived};
    page_section(page, "Derived metrics");
    bool counted_somewhere = name_uncounted_machines(page, dataset);
    if (!derived->count) {
        if (counted_somewhere)
            page_text(page, "No metric can be derived from the counters of this dataset (%s).",
                      listed(page, &dataset->counters));
        return;
    }
    page_text(page,
              "Counts and CPU time are totals over all ranks and threads, for the whole run. Ranks "
              "and threads that wait usually spin, which adds CPU time, cycles and instructions: "
              "busy cores, or many instructions per cycle, do not prove useful work.");

    const struct curve_list *leading = leading_by_machine(page, dataset, scaling);
    add_findings(&section, leading);
    for (size_t m = 0; m < MIN(dataset->machines.count, MOST_MACHINES); m++)
        show_machine(&section, dataset->machines.at[m].name, &leading[m]);
    page_note(page, "This shows each application's longest curve. Every configuration is in "
                    "derived.csv.");
    explain(&section);
    save(&section);
}
