/* An archive being written: write_events.c fills in what write.c then defines. */
#pragma once

#include "trace/otf2/library.h"
#include "trace/reader.h"
#include "trace/scopes.h"

/* Locations are threads, and regions are scopes. Ranks of communicator 0, which carries all
 * messages, are tasks; the trace's own communicators follow it. */
enum { ALL_TASKS = 0, STATE_PARAMETER_REFERENCE = 0 };

struct export {
    struct trace *trace;
    OTF2_Archive *archive;
    struct index strings;
    struct LIST_OF(struct trace_pair) regions, lines; /* each region's opening, and file and line */
    struct LIST_OF(uint32_t) counters, parameters;    /* their event types; parameters from 1 */
    uint64_t *event_counts;                           /* by thread */
};

static inline OTF2_StringRef export_string(struct export *export, const char *text) {
    return (OTF2_StringRef)index_add(&export->strings, text);
}

/* Its lists live in the trace's arena. */
int export_events(struct export *export, struct trace_reader *reader, struct error *err);
