/* Memory latency: each thread follows a random ring through its share of a table, so that no load
 * can start before the last has ended. A lap of n lines meets the numbers 1 to n once each, which
 * add up to n(n + 1) / 2. */
#include <stdlib.h>

#include "workloads/harness.h"

enum { LAPS = 8, LINE_BYTES = 64 };

struct line {
    _Alignas(LINE_BYTES) uint64_t next;
    uint64_t number;
};

struct ring {
    struct line *lines;
    uint64_t count, sum;
};

/* Putting each line after a random earlier one keeps all of them in a single ring. */
static struct ring ring_make(uint64_t count) {
    struct line *lines = allocate((int64_t)count, sizeof *lines);
    lines[0] = (struct line){.next = 0, .number = 1};
    for (uint64_t i = 1; i < count; i++) {
        struct line *before = &lines[scramble(i) % i];
        lines[i] = (struct line){.next = before->next, .number = i + 1};
        before->next = i;
    }
    return (struct ring){.lines = lines, .count = count};
}

static void ring_follow(struct ring *ring) {
    uint64_t at = 0, sum = 0;
    for (uint64_t load = 0; load < LAPS * ring->count; load++) {
        sum += ring->lines[at].number;
        at = ring->lines[at].next;
    }
    ring->sum = sum;
}

static struct outcome run(const struct job *job) {
    int64_t mine = share_of(job->size, job->rank, job->ranks).count;
    struct ring *rings = allocate(job->threads, sizeof *rings);
#pragma omp parallel for schedule(static)
    for (int thread = 0; thread < job->threads; thread++)
        rings[thread] = ring_make((uint64_t)share_of(mine, thread, job->threads).count);

    double start = time_together();
#pragma omp parallel for schedule(static)
    for (int thread = 0; thread < job->threads; thread++) ring_follow(&rings[thread]);
    double seconds = time_together() - start;

    int64_t right = 0;
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int thread = 0; thread < job->threads; thread++) {
        uint64_t count = rings[thread].count;
        if (rings[thread].sum == LAPS / 2 * count * (count + 1)) right += (int64_t)count;
        free(rings[thread].lines);
    }
    free(rings);
    return (struct outcome){seconds, LAPS * (double)job->size / 1e6, job->size, right};
}

const struct workload WORKLOAD = {
    .name = "chase",
    .size_means = "the number of 64-byte lines in the table",
    .min_size = 1,
    .max_size = INT64_C(1) << 48,
    .rate_unit = "Mload/s",
    .run = run,
};
