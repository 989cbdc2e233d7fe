/* Dense floating point: many matrices that fit in cache are each multiplied STEPS times by
 * Q = I + uv', where u is all ones and v alternates in sign. Since v'u = 0, the k-th power of Q
 * is I + kuv', so the answer is X + STEPS (Xu)v', exactly. */
#include <stdbool.h>

#include "workloads/harness.h"

enum { ORDER = 64, STEPS = 20 };

struct matrix {
    _Alignas(64) double at[ORDER][ORDER];
};

static double sign_of(int column) {
    return column % 2 ? -1 : 1;
}

static double first_x(int64_t matrix, int row, int column) {
    return (double)(scramble((uint64_t)((matrix * ORDER + row) * ORDER + column)) % 16);
}

/* Two rows by four terms at a time, so that arithmetic outweighs loads and stores. */
static void multiply(struct matrix *restrict product, const struct matrix *restrict left,
                     const struct matrix *restrict right) {
    *product = (struct matrix){0};
    for (int i = 0; i < ORDER; i += 2) {
        for (int k = 0; k < ORDER; k += 4) {
            const double *upper = &left->at[i][k], *lower = &left->at[i + 1][k];
#pragma omp simd
            for (int j = 0; j < ORDER; j++) {
                double a = right->at[k][j], b = right->at[k + 1][j];
                double c = right->at[k + 2][j], d = right->at[k + 3][j];
                product->at[i][j] += upper[0] * a + upper[1] * b + upper[2] * c + upper[3] * d;
                product->at[i + 1][j] += lower[0] * a + lower[1] * b + lower[2] * c + lower[3] * d;
            }
        }
    }
}

static bool is_right(const struct matrix *answer, const struct matrix *x) {
    for (int i = 0; i < ORDER; i++) {
        double row_sum = 0;
        for (int j = 0; j < ORDER; j++) row_sum += x->at[i][j];
        for (int j = 0; j < ORDER; j++)
            if (answer->at[i][j] != x->at[i][j] + STEPS * row_sum * sign_of(j)) return false;
    }
    return true;
}

static bool solve_one(int64_t matrix, const struct matrix *q) {
    struct matrix x, odd, even;
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++) x.at[i][j] = first_x(matrix, i, j);
    for (int step = 0; step < STEPS; step += 2) {
        multiply(&odd, step ? &even : &x, q);
        multiply(&even, &odd, q);
    }
    return is_right(&even, &x);
}

static struct outcome run(const struct job *job) {
    struct range mine = share_of(job->size, job->rank, job->ranks);
    struct matrix q;
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++) q.at[i][j] = (i == j) + sign_of(j);

    int64_t right = 0;
    double start = time_together();
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int64_t i = 0; i < mine.count; i++) right += solve_one(mine.first + i, &q);
    double seconds = time_together() - start;

    double flops = 2.0 * ORDER * ORDER * ORDER * STEPS * (double)job->size;
    return (struct outcome){seconds, flops / 1e9, job->size, right};
}

const struct workload WORKLOAD = {
    .name = "matmul",
    .size_means = "the number of 64 x 64 matrices",
    .min_size = 1,
    .max_size = INT64_C(1) << 48,
    .rate_unit = "Gflop/s",
    .run = run,
};
