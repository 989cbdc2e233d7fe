/* Turns other tools' reports into run records, in results/MACHINE/imported/. */
#pragma once

#include "merge/measurement.h"
#include "store/record.h"

struct import_request {
    measurement_reader *read;
    struct words paths;
    const char *machine;
    struct machine_facts facts;
    struct coordinates at; /* a count of 0 is taken from the report */
    double runtime_s;      /* for a report that has none, or 0 */
    bool size_per_rank;
    bool per_rank;   /* each report is of one rank, and together they are one run */
    bool per_thread; /* a rank's counts are those of one of its threads */
};

struct import_summary {
    size_t added, corrected, known;
};

/* Every file is read and checked before any record is written. */
int import_reports(const struct import_request *request, struct import_summary *summary,
                   struct error *err);
