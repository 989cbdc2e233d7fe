/* The PAPI counters that a recording asks for. PAPI is loaded only if there are any. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { COUNTERS_NONE = -1 };

/* Load PAPI and look up NAMES, which commas part. On failure the recording says why. */
void counters_prepare(const char *names);

/* Start to count the calling thread. Gives its set of counters, or COUNTERS_NONE. */
int counters_begin(void);

/* Gives how many COUNTS it filled: all of them, or none. */
size_t counters_read(int set, uint64_t *counts);

void counters_end(int *set);
