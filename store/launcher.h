/* What starts the ranks, and its command line. */
#pragma once

#include "core/placement.h"
#include "store/schema.h"

enum launcher_kind { LAUNCH_AUTO, LAUNCH_SRUN, LAUNCH_MPIRUN, LAUNCH_DIRECT };
extern const char *const LAUNCHER_NAMES[];

struct launcher {
    enum launcher_kind kind;
    struct words mpirun; /* empty for the default; may hold {ranks} and {ranks_per_node} */
    struct words srun_flags;
};

// clang-format off
#define LAUNCHER_FIELDS(owner)                                                                     \
    {"launcher", offsetof(struct owner, launcher.kind), FIELD_CHOICE, .choices = LAUNCHER_NAMES},  \
    {"mpirun", offsetof(struct owner, launcher.mpirun), .type = FIELD_COMMAND},                    \
    {"srun_flags", offsetof(struct owner, launcher.srun_flags), FIELD_TEXT, .shape = SHAPE_LIST}
// clang-format on

struct launch_shape {
    int nodes, ranks;
    struct placement placement; /* on each node */
    bool smt;
    double frequency_ghz; /* 0 to leave it alone */
};

/* What LAUNCH_AUTO comes to: srun in a Slurm job, else mpirun for MPI and none for the rest. */
enum launcher_kind launcher_choose(const struct launcher *launcher, bool in_job, bool uses_mpi);

/* The words that go before each rank's program. */
struct words launcher_line(struct arena *arena, const struct launcher *launcher,
                           enum launcher_kind kind, const struct launch_shape *shape);
