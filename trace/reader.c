#include "trace/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/file.h"
#include "core/text.h"
#include "trace/otf2/otf2.h"
#include "trace/prv.h"
#include "trace/timeline.h"

struct last_state {
    int64_t begin, end;
    size_t line;
};

struct trace_reader {
    const char *path;
    struct prv *prv;
    struct timeline *sorted; /* if there is one, records come from it */
    struct last_state *threads;
};

static int open_source(struct trace_reader *reader, struct trace *trace, enum reading_order order,
                       struct error *err) {
    const char *path = reader->path;
    if (folder_exists(path))
        return error_input(err, "%s is a folder; name a trace's .prv, .prv.gz or .otf2 file", path);
    if (text_ends(path, ".otf2")) {
        reader->sorted = timeline_new();
        return otf2_read(trace, reader->sorted, path, err);
    }
    if (!(reader->prv = prv_open(trace, path, err))) return -1;
    if (order == ORDER_OF_FILE) return 0;
    reader->sorted = timeline_new();
    struct trace_record record;
    int more;
    while ((more = prv_read(reader->prv, &record, err)) > 0)
        timeline_add(reader->sorted, record_key(&record), &record);
    return more;
}

struct trace_reader *trace_open(struct trace *trace, const char *path, enum reading_order order,
                                struct error *err) {
    struct trace_reader *reader = memory_new(1, sizeof *reader);
    reader->path = arena_text(&trace->arena, path);
    if (open_source(reader, trace, order, err) < 0) {
        trace_close(reader);
        return NULL;
    }
    reader->threads = memory_new(trace->threads.count, sizeof *reader->threads);
    return reader;
}

int trace_read(struct trace_reader *reader, struct trace_record *record, struct error *err) {
    int more = reader->sorted ? timeline_next(reader->sorted, NULL, record, err)
                              : prv_read(reader->prv, record, err);
    const struct trace_state *state = &record->state;
    if (more <= 0 || record->kind != RECORD_STATE || state->begin == state->end) return more;
    struct last_state *last = &reader->threads[state->place.thread];
    if (state->begin < last->end && state->end > last->begin)
        return error_input(err,
                           "%s:%zu: the state from %" PRId64 " to %" PRId64
                           " ns overlaps that of line %zu; a thread is in one state at a time",
                           reader->path, record->line, state->begin, state->end, last->line);
    *last = (struct last_state){state->begin, state->end, record->line};
    return 1;
}

void trace_close(struct trace_reader *reader) {
    if (!reader) return;
    prv_close(reader->prv);
    timeline_free(reader->sorted);
    free(reader->threads);
    free(reader);
}
