/* The section on runs that failed or are missing. */
#include "report/format.h"
#include "report/measured.h"
#include "report/naming.h"
#include "report/table.h"

static void show_tallies(struct page *page, const struct run_tables *tables) {
    struct table table = table_begin(page, "Runs",
                                     &WORDS("Machine", "Status", ">Runs", ">Node-hours",
                                            "First start (UTC)", "Last start (UTC)"));
    for (size_t i = 0; i < tables->tallies.count; i++) {
        const struct run_tally *tally = &tables->tallies.at[i];
        table_text(&table, tally->machine);
        table_text(&table, tally->status);
        table_text(&table, COUNT(tally->runs));
        table_text(&table, NUMBER(tally->node_hours));
        table_text(&table, tally->first_start);
        table_text(&table, tally->last_start);
    }
    table_end(&table, NULL);
    page_note(page,
              "Only runs that are ok are in the figures. A skipped run could not count its "
              "rotation; a superseded one had an earlier command, input or binary. Node-hours "
              "are those of each run's deciding attempt, without launching or idle time.");
}

static void show_gaps(struct page *page, const struct run_tables *tables) {
    struct table table = table_begin(page, "Missing runs",
                                     &WORDS("Machine", "Application", "Cause", ">Runs",
                                            ">Configurations", "The first of them", "Its log"));
    struct words commands = {0};
    for (size_t i = 0; i < tables->gaps.count; i++) {
        if (table_skips_row(&table)) continue;
        const struct gap *gap = &tables->gaps.at[i];
        table_text(&table, gap->machine);
        table_text(&table, gap->app);
        table_text(&table, gap->cause);
        table_text(&table, COUNT(gap->runs));
        table_text(&table, COUNT(gap->configurations));
        table_format(&table, "size %s, cores %s%s%s", gap->size, gap->cores,
                     *gap->detail ? ": " : "", gap->detail);
        table_text(&table, gap->log);
        if (*gap->rerun && !words_have(&commands, gap->rerun))
            words_add(page_arena(page), &commands, gap->rerun);
    }
    table_end(&table, "gaps.csv, beside the dataset");
    if (commands.count)
        page_text(page, "gaps.csv, beside the dataset, gives the command that fills each gap. For "
                        "the first of each row above:");
    for (size_t i = 0; i < commands.count; i++) page_code(page, "%s", commands.at[i]);
}

static size_t runs_with(const struct run_tables *tables, const char *status) {
    size_t runs = 0;
    for (size_t i = 0; i < tables->tallies.count; i++)
        if (text_equal(tables->tallies.at[i].status, status)) runs += tables->tallies.at[i].runs;
    return runs;
}

void report_gaps(struct page *page, const struct run_tables *tables) {
    if (!tables->has_gaps_file && !tables->tallies.count) return;
    page_section(page, "Failures and gaps");
    size_t missing = 0, failed = runs_with(tables, "failed") + runs_with(tables, "timeout");
    for (size_t i = 0; i < tables->gaps.count; i++) missing += tables->gaps.at[i].runs;

    if (missing) {
        const struct gap *largest = &tables->gaps.at[0];
        page_caution(page, "Gaps",
                     "%s failed, %s skipped or %s not run. The largest gap is %s of %s on %s: %s.",
                     counted(page, missing, "run"), missing == 1 ? "was" : "were",
                     missing == 1 ? "has" : "have", counted(page, largest->runs, "run"),
                     largest->app, largest->machine, largest->cause);
        show_gaps(page, tables);
    } else if (failed) {
        page_caution(page, "Failures", "%s failed or timed out.", counted(page, failed, "run"));
    } else {
        page_text(page, tables->has_gaps_file ? "Every planned run is done, and none failed."
                                              : "No run failed.");
    }
    if (tables->tallies.count) show_tallies(page, tables);
}
