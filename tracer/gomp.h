/* Finding gcc's OpenMP runtime. It has no interface for tools, so its entries are wrapped. */
#pragma once

#include "tracer/thread.h"

enum {
#define TASK(name) NEXT_##name,
#define FORK(name, ...) TASK(name)
#define GOMP(name, ...) TASK(name)
#include "tracer/gomp.def"
#undef TASK
#undef FORK
#undef GOMP
    GOMP_ENTRIES
};

struct gomp {
    void *next[GOMP_ENTRIES];
    bool has_ompt; /* another runtime with gcc's entries, which reports through OMPT */
};

/* The runtime that CALLER is linked to. Python's packages may each bring their own. */
const struct gomp *gomp_of(word caller);

/* Say that the calling thread now runs code for GOMP. That code's last call to the runtime may
 * be a jump, which seems to come from the tracer. */
void gomp_runs_code(const struct gomp *gomp);

/* The calling thread, if the wrappers should record it. */
struct thread *gomp_thread(const struct gomp *gomp);
