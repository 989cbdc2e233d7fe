/* The record of one attempt at a run: a line of JSON. docs/formats.md describes it. */
#pragma once

#include "core/index.h"
#include "store/coordinates.h"
#include "store/folders.h"
#include "store/machine.h"
#include "store/recipe.h"

enum run_status { RUN_OK, RUN_FAILED, RUN_TIMEOUT, RUN_SKIPPED };
extern const char *const RUN_STATUS_NAMES[];

enum pinned { PINNED_UNKNOWN, PINNED_NO, PINNED_YES };

/* Causes that code other than the runner's acts on. docs/running.md lists them all. */
#define CAUSE_DISK_FULL "disk-full"
#define CAUSE_HELD_BACK "held-back"
#define CAUSE_NO_COUNTERS "no-counters"

/* One value over the ranks. */
struct spread {
    const char *name;
    double least, median, greatest;
    int greatest_rank;
};
struct spreads LIST_OF(struct spread);

struct node_record {
    const char *name;
    int ranks;
    double cpu_s, other_cpu_s, energy_j;
    const char *masks; /* the kernel's, of each rank's workers, in the form of `map` */
    struct readings counters;
};

/* A number that was not measured is NAN, and a text is NULL. */
struct record {
    /* Which run. */
    const char *run; /* its id */
    int attempt;
    const char *machine, *campaign;
    struct coordinates at;
    int rotation, repeat; /* from 1 */
    bool traced;
    const char *definition; /* the configuration's id: records of two never mix */
    const char *recipe;     /* a hash of the same, less what depends on cores, ranks and threads */
    const char *plan;
    double planned, started; /* Unix times */
    struct pairs patterns;   /* each figure that was looked for, and a hash of its pattern */
    struct pairs events;     /* each column that was asked for, and its event */

    /* What the plan knew. */
    double work, frequency_ghz;
    bool size_per_rank;
    struct metric metric;
    struct machine_facts facts;

    /* How it went. */
    enum run_status status;
    const char *cause, *detail; /* a fixed word, and a sentence */
    double exit_status;
    double runtime_s, cpu_s, max_rss_mib, energy_j;
    double wall_s;    /* with its modules, inputs, set-up and launcher */
    double charged_s; /* of the allocation, since the previous record of its task */
    enum pinned pinned;
    const char *pinning; /* why not */
    bool disturbed, estimated;
    struct readings figures, counters;
    struct readings efficiencies; /* of a traced run */
    struct pairs uncounted;       /* each column that has no count, and why */
    struct spreads spreads;       /* of runtime_s, cpu_s and each counter */
    struct LIST_OF(struct node_record) hosts;
    const char *output;                /* its end */
    const char *log, *outputs, *trace; /* from the campaign's folder */

    /* Provenance. */
    const char *launch, *map;
    const char *host, *job, *cpu, *kernel;
    struct words modules;
    struct pairs versions;
    const char *program, *binary; /* its path and its hash */
};

/* Start every record as a copy of this. */
extern const struct record BLANK_RECORD;

/* Of two attempts at one run, a good one decides it; and then the later. */
bool attempt_outranks(enum run_status status, double started, enum run_status other_status,
                      double other_started);

const struct spread *record_spread(const struct record *record, const char *name);

/* One line, with its line end, for the caller to free. */
char *record_line(const struct record *record);

/* Gets each record in turn, which lasts only for the call. Returns 0 to go on. */
typedef int record_visitor(const struct record *record, void *context, struct error *err);

/* Reads a campaign's records, and can come back for those that were added since. A zeroed one
 * starts from the beginning. */
struct record_reader {
    struct index files;
    struct indexes offsets, lines; /* how much of each has been read */
};

/* A torn last line is passed over, and a damaged one with a notice. Fails on a newer format. */
int records_read(struct record_reader *reader, struct campaign_key key, record_visitor *visitor,
                 void *context, struct error *err);
void record_reader_clear(struct record_reader *reader);
