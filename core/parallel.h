/* Independent jobs on several threads. */
#pragma once

#include <stddef.h>

/* Call JOB with each number below COUNT, in any order, and wait for all. It uses the cores that
 * the program may run on, or OMP_NUM_THREADS, but at most 16, since a login node is shared.
 * A call from within a job stays on that job's thread. */
void parallel_for(size_t count, void (*job)(void *context, size_t number), void *context);
