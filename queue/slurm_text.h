/* The forms in which Slurm prints ids and times. */
#pragma once

#include <stdbool.h>

#include "core/arena.h"

struct job_id {
    long long job;
    struct ints tasks; /* its array indexes; none if it is no array */
    bool is_step;      /* such as 7.batch or 7_3.0 */
};

/* Reads 7, 7_3, 7_[4-9%2], 7_[1,3,5-9:2], 7+0 and 7.batch. */
bool job_id_read(struct arena *arena, const char *text, struct job_id *id);

/* Rising INDEXES as sbatch --array takes them: "0-3,7". */
const char *array_indexes_text(struct arena *arena, const struct ints *indexes);

/* The seconds in [DAYS-][HOURS:]MINUTES:SECONDS; INFINITY for UNLIMITED; else NAN. */
double slurm_duration(const char *text);
