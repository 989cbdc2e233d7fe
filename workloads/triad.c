/* Memory bandwidth: a = b + 3c on long vectors. Each step's a is the next step's b, so the last
 * is b + 3c * STEPS, which is exact for small whole numbers. */
#include <stdlib.h>

#include "workloads/harness.h"

enum { STEPS = 100, SCALE = 3 };

static double first_b(int64_t i) {
    return (double)(i % 1009);
}

static double first_c(int64_t i) {
    return (double)(1 + i % 7);
}

static void triad(double *restrict a, const double *restrict b, const double *restrict c,
                  int64_t count) {
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < count; i++) a[i] = b[i] + SCALE * c[i];
}

static struct outcome run(const struct job *job) {
    struct range mine = share_of(job->size, job->rank, job->ranks);
    double *a = allocate(mine.count, sizeof *a);
    double *b = allocate(mine.count, sizeof *b);
    double *c = allocate(mine.count, sizeof *c);
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < mine.count; i++) {
        a[i] = 0;
        b[i] = first_b(mine.first + i);
        c[i] = first_c(mine.first + i);
    }

    double start = time_together();
    for (int step = 0; step < STEPS; step += 2) {
        triad(a, b, c, mine.count);
        triad(b, a, c, mine.count);
    }
    double seconds = time_together() - start;

    int64_t right = 0;
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int64_t i = 0; i < mine.count; i++)
        right += b[i] == first_b(mine.first + i) + STEPS * SCALE * first_c(mine.first + i);
    free(a);
    free(b);
    free(c);
    double bytes = 3.0 * sizeof(double) * STEPS * (double)job->size;
    return (struct outcome){seconds, bytes / 1e9, job->size, right};
}

const struct workload WORKLOAD = {
    .name = "triad",
    .size_means = "the length of the three vectors",
    .min_size = 1,
    .max_size = INT64_C(1) << 48,
    .rate_unit = "GB/s",
    .run = run,
};
