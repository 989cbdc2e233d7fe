/* One line of perf stat's output, in each of its three forms. */
#pragma once

#include <stdbool.h>

#include "core/arena.h"

struct perf_row {
    const char *event, *unit; /* as perf spells them; the unit may be "" */
    double value;             /* NAN if it was not counted */
    double percent_running;
};

/* Each gives 1 after filling ROW, 0 if LINE holds no count, or -1. LINE may be cut up. */
int perf_row_from_text(char *line, struct perf_row *row, struct error *err);
int perf_row_from_csv(struct arena *arena, const char *line, struct perf_row *row,
                      struct error *err);
int perf_row_from_json(struct arena *arena, const char *line, struct perf_row *row,
                       struct error *err);

/* Whether LINE is a time such as "1.5 seconds user", where WHICH is "seconds user". */
bool perf_row_time(const char *line, const char *which, double *seconds);

/* Fill ERR for output whose counts are not those of whole runs, and give -1. */
int perf_row_refuse_parts(struct error *err);
