#include "merge/import.h"

#include <math.h>
#include <stdlib.h>

#include "core/clock.h"
#include "core/hash.h"
#include "core/text.h"
#include "merge/import_totals.h"
#include "store/journal.h"

/* The campaign, and every record's definition: reports of one configuration are pooled, and with
 * no time of planning they yield to any run that perfcamp made itself. */
#define IMPORTED "imported"

struct known_run {
    int rotation, repeat, attempt;
    uint64_t result;
};

/* A configuration, which numbers its rotations; or one of those, which numbers its repeats. */
struct tally {
    int number, highest_part;
};

struct imports {
    struct index run_ids, tally_keys;
    struct LIST_OF(struct known_run) runs;
    struct LIST_OF(struct tally) tallies;
};

static size_t tally_of(struct imports *imports, uint64_t key) {
    size_t number = index_add_bytes(&imports->tally_keys, &key, sizeof key);
    if (number == imports->tallies.count) (void)APPEND(&imports->tallies);
    return number;
}

/* Reports of one configuration that counted the same events, in any order, are one rotation. */
static void find_tallies(struct imports *imports, const struct record *record,
                         struct tally **configuration, struct tally **rotation) {
    uint64_t key = coordinates_hash(&record->at), events = 0;
    for (size_t i = 0; i < record->counters.count; i++)
        events += hash_text(0, record->counters.at[i].name);
    size_t outer = tally_of(imports, key), inner = tally_of(imports, hash_integer(key, events));
    *configuration = &imports->tallies.at[outer];
    *rotation = &imports->tallies.at[inner];
}

/* A hash of all that the flags can change in a run's record. */
static uint64_t result_of(const struct record *record) {
    double total = 0;
    for (size_t i = 0; i < record->counters.count; i++) total += record->counters.at[i].value;
    char text[100];
    snprintf(text, sizeof text, "%.12g %.12g %d", record->runtime_s, total, record->size_per_rank);
    return hash_text(0, text);
}

static int remember(const struct record *record, void *context, struct error *err) {
    (void)err;
    struct imports *imports = context;
    size_t number = index_add(&imports->run_ids, record->run);
    struct known_run *run =
        number == imports->runs.count ? APPEND(&imports->runs) : &imports->runs.at[number];
    if (record->attempt > run->attempt)
        *run = (struct known_run){record->rotation, record->repeat, record->attempt,
                                  result_of(record)};

    struct tally *configuration, *rotation;
    find_tallies(imports, record, &configuration, &rotation);
    rotation->number = record->rotation;
    if (record->repeat > rotation->highest_part) rotation->highest_part = record->repeat;
    if (record->rotation > configuration->highest_part)
        configuration->highest_part = record->rotation;
    return 0;
}

static struct record record_of(struct arena *arena, const struct import_request *request,
                               const struct measurement *run) {
    struct record record = BLANK_RECORD;
    record.machine = request->machine;
    record.facts = request->facts;
    record.campaign = record.definition = record.recipe = IMPORTED;
    record.at = request->at;
    record.at.nodes = run->nodes;
    record.at.ranks = run->ranks;
    record.at.threads = run->threads;
    record.at.cores = run->ranks * run->threads;
    record.run = hash_name(arena, hash_integer(coordinates_hash(&record.at), run->identity));
    record.size_per_rank = request->size_per_rank;
    double size;
    if (text_to_number(record.at.size, &size) && size > 0)
        record.work = size * (record.size_per_rank ? run->ranks : 1);

    record.detail = arena_format(arena, "imported from %s", run->place);
    record.launch = run->command;
    record.host = run->host;
    record.runtime_s = run->runtime_s;
    record.cpu_s = run->cpu_s;
    record.estimated = run->time_shared || run->threads_unsure;
    if (!isnan(run->thread_time_s))
        *ARENA_APPEND(arena, &record.figures) =
            (struct reading){"thread_time_s", run->thread_time_s};
    for (size_t i = 0; i < run->counts.count; i++)
        *ARENA_APPEND(arena, &record.counters) =
            (struct reading){run->counts.at[i].event, run->counts.at[i].value};
    for (size_t i = 0; i < run->uncounted.count; i++)
        *ARENA_APPEND(arena, &record.uncounted) =
            (struct pair){run->uncounted.at[i], "the report has no count"};
    return record;
}

/* Give RECORD its rotation, repeat and attempt. False if it is there already. */
static bool take_place(struct imports *imports, struct record *record) {
    size_t number = index_find(&imports->run_ids, record->run);
    if (number == INDEX_NONE) {
        struct tally *configuration, *rotation;
        find_tallies(imports, record, &configuration, &rotation);
        record->rotation = rotation->number ? rotation->number : configuration->highest_part + 1;
        record->repeat = rotation->highest_part + 1;
        return true;
    }
    /* The same report with other flags is a later attempt, which merge prefers. */
    const struct known_run *known = &imports->runs.at[number];
    record->rotation = known->rotation;
    record->repeat = known->repeat;
    record->attempt = known->attempt + 1;
    record->started = clock_unix_time();
    return known->result != result_of(record);
}

int import_reports(const struct import_request *request, struct import_summary *summary,
                   struct error *err) {
    struct arena arena = {0};
    struct measurements runs = {0};
    struct imports imports = {0};
    struct record_reader reader = {0};
    struct journal journal = {.key = {request->machine, IMPORTED}};
    *summary = (struct import_summary){0};
    int result = import_totals(&arena, request, &runs, err);
    if (result == 0) result = records_read(&reader, journal.key, remember, &imports, err);
    for (size_t i = 0; result == 0 && i < runs.count; i++) {
        struct record record = record_of(&arena, request, &runs.at[i]);
        if (!take_place(&imports, &record)) {
            summary->known++;
        } else if ((result = journal_append(&journal, &record, err)) == 0) {
            remember(&record, &imports, err);
            ++*(record.attempt > 1 ? &summary->corrected : &summary->added);
        }
    }
    journal_close(&journal);
    record_reader_clear(&reader);
    index_clear(&imports.run_ids);
    index_clear(&imports.tally_keys);
    free(imports.runs.at);
    free(imports.tallies.at);
    arena_clear(&arena);
    return result;
}
