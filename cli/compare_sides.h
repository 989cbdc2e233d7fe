/* What the operands of `perfcamp compare` name. */
#pragma once

#include "models/counterparts.h"

/* A dataset, with the runs behind it if they are known; or a table of runs alone. */
struct results {
    struct dataset *dataset;
    struct good_runs runs;
};

/* Zero it first, and call sides_clear() whether or not loading fails. */
struct sides {
    struct timed_list timed[2];
    enum difference difference;
    struct results results[2];
    struct arena arena;
};

/* OPERANDS are two files or folders, or two names within DATA, which may be NULL. */
int sides_load(struct sides *sides, char *const operands[2], const char *data, struct error *err);
void sides_clear(struct sides *sides);
