/* The hash that tells one build of an application from another. */
#pragma once

#include "core/index.h"
#include "core/words.h"

/* Remembers hashes while their files stay as they are. A zeroed one is ready. */
struct program_hashes {
    struct index stamps;
    struct LIST_OF(uint64_t) hashes;
};

/* The hash of PROGRAM, the file that COMMAND's first word means; NULL if it cannot be read. It
 * covers an interpreter's script, and programs that a wrapper is given by their paths. */
const char *program_hash(struct arena *arena, struct program_hashes *known, const char *program,
                         const struct words *command);

void program_hashes_clear(struct program_hashes *known);
