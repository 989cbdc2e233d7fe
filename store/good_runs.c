#include "store/good_runs.h"

#include <stdlib.h>
#include <strings.h>

#include "store/csv_read.h"

enum column { STATUS, CAUSE, RUNTIME, CAMPAIGN, BINARY, STARTED, TRACED, COLUMNS };
static const char *const NAMES[COLUMNS] = {"status", "cause",   "runtime_s", "campaign",
                                           "binary", "started", "traced_s"};

static int by_configuration(const void *a, const void *b) {
    return dataset_row_order(((const struct good_run *)a)->row, ((const struct good_run *)b)->row);
}

static int read_runs(struct good_runs *runs, const struct csv_table *table, struct error *err) {
    struct arena *arena = &runs->configurations->arena;
    size_t place[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) place[i] = csv_column(table, NAMES[i]);
    for (size_t row = 0; row < table->row_count && row < runs->configurations->rows.count; row++) {
        const char *status = csv_text(table, row, place[STATUS]);
        struct good_run run = {.row = &runs->configurations->rows.at[row],
                               .superseded = strcasecmp(status, "superseded") == 0};
        bool good = run.superseded ? csv_is_missing(csv_text(table, row, place[CAUSE]))
                                   : strcasecmp(status, "ok") == 0;
        if (!good || !csv_is_missing(csv_text(table, row, place[TRACED]))) continue;
        if (csv_number(table, row, place[RUNTIME], &run.seconds, err) < 0) return -1;
        if (!(run.seconds > 0))
            return csv_refuse(table, row, place[RUNTIME],
                              "a good run needs a positive time; correct or remove the row", err);
        run.campaign = arena_text(arena, csv_text(table, row, place[CAMPAIGN]));
        run.binary = arena_text(arena, csv_text(table, row, place[BINARY]));
        run.started = arena_text(arena, csv_text(table, row, place[STARTED]));
        *ARENA_APPEND(arena, &runs->list) = run;
    }
    SORT(&runs->list, by_configuration);
    return 0;
}

int good_runs_load(struct good_runs *runs, const char *path, struct error *err) {
    struct csv_table table;
    int result = csv_load(&table, path, &WORDS("machine", "app", "runtime_s"), err);
    if (result == 0 && csv_column(&table, "status") != CSV_NO_COLUMN) {
        runs->configurations = dataset_load_queries(path, err);
        result = runs->configurations ? read_runs(runs, &table, err) : -1;
    }
    csv_clear(&table);
    return result;
}

void good_runs_clear(struct good_runs *runs) {
    dataset_free(runs->configurations);
    *runs = (struct good_runs){0};
}
