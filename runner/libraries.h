/* The shared libraries that a program would load. */
#pragma once

#include "core/words.h"

struct libraries {
    struct words paths, missing;
    const char *mpi; /* the path of its MPI library, or NULL */
};

/* None for a script or a static program. */
struct libraries libraries_of(struct arena *arena, const char *program,
                              const struct words *environment);
