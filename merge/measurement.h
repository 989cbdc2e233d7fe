/* What another tool's report says about one run, and the readers of those reports. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/words.h"

enum { MEASUREMENT_MAX_COUNTS = 1024 };

struct measured_count {
    const char *event; /* the dataset's column */
    double value;
    double percent_running; /* below 100, the tool has scaled the value up */
};

/* A time that the report does not give is NAN; any other such field is zero. */
struct measurement {
    size_t line; /* where it starts, from 1 */
    const char *command, *host, *started;
    int nodes, ranks, threads;
    double runtime_s, cpu_s, thread_time_s;
    struct measured_counts LIST_OF(struct measured_count) counts;
    struct words uncounted; /* events that were asked for, and have no value */
    bool rank_averages;     /* the counts are not totals */
    bool time_shared;       /* at least one count is an estimate */

    /* The readers leave these to import_totals(). */
    const char *place;   /* "file:line" */
    uint64_t identity;   /* of what the report says, however it was saved */
    bool threads_unsure; /* the counts may not cover every thread */
};

struct measurements LIST_OF(struct measurement);

/* Each adds the runs in TEXT, at least one, which it cuts up and points into. PATH is for
 * messages. */
typedef int measurement_reader(struct arena *arena, struct measurements *runs, char *text,
                               const char *path, struct error *err);

/* CrayPat's text reports, from pat_report or CrayPat-lite. */
measurement_reader pat_report_read;

/* perf stat's output: for people, or from -x or -j. */
measurement_reader perf_stat_read;

/* For the readers: a new last run, with nothing known. */
struct measurement *measurement_add(struct arena *arena, struct measurements *runs, size_t line);

/* For the readers: cut the next line from *TEXT, without its ending. NULL after the last. */
char *measurement_next_line(char **text);
