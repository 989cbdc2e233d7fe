/* What the bundled programs share. Each defines WORKLOAD, and the harness supplies main().
 *
 * SIZE fixes the total work, which ranks and threads only divide. Every program knows the right
 * value of each item of its answer by a route other than the timed one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct job {
    int64_t size;
    int rank, ranks, threads;
};

struct outcome {
    double seconds;      /* of the timed loop */
    double work;         /* of all ranks, such that work / seconds is in the rate's unit */
    int64_t items;       /* in the whole answer */
    int64_t right_items; /* those that this rank holds and found right */
};

struct workload {
    const char *name;
    const char *size_means;
    int64_t min_size, max_size;
    const char *rate_unit;
    struct outcome (*run)(const struct job *job); /* called by every rank */
};

extern const struct workload WORKLOAD;

struct range {
    int64_t first, count;
};

/* Part PART when TOTAL items are cut into PARTS runs that differ by at most one. It may be empty.
 */
struct range share_of(int64_t total, int part, int parts);

/* Untouched memory, aligned to a page, for free(). The thread that will use a page should be the
 * first to write it, which puts it in that thread's NUMA domain. Aborts the job if there is none.
 */
void *allocate(int64_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* The time in seconds, once all ranks have arrived. */
double time_together(void);

/* Say why the job cannot run, and exit 2. Every rank must call it. */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A number that looks random, and depends only on SEED. */
static inline uint64_t scramble(uint64_t seed) {
    uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return bits ^ bits >> 29;
}
