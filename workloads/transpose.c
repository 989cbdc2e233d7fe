/* All-to-all: a square matrix, whose rows are shared among the ranks, is transposed and has 1
 * added, an odd number of times. Every element differs, and must end in its mirror place. */
#include <mpi.h>
#include <stdlib.h>

#include "workloads/harness.h"

enum { STEPS = 41, TILE = 32 };

struct slab {
    int64_t order;
    struct range rows;
    double *values;   /* rows.count x order */
    double *leaving;  /* order x rows.count, so that each rank's part is contiguous */
    double *arriving; /* from each rank in turn, rows.count x its row count */
    int *counts, *offsets;
};

static double first_value(const struct slab *slab, int64_t row, int64_t column) {
    return (double)(row * slab->order + column);
}

static struct slab slab_make(const struct job *job) {
    struct slab slab = {.order = job->size, .rows = share_of(job->size, job->rank, job->ranks)};
    slab.values = allocate(slab.rows.count * slab.order, sizeof(double));
    slab.leaving = allocate(slab.rows.count * slab.order, sizeof(double));
    slab.arriving = allocate(slab.rows.count * slab.order, sizeof(double));
    slab.counts = allocate(job->ranks, sizeof(int));
    slab.offsets = allocate(job->ranks, sizeof(int));
    for (int rank = 0; rank < job->ranks; rank++) {
        struct range theirs = share_of(slab.order, rank, job->ranks);
        /* The threads copy a rank's own part, which MPI would leave to one of them. */
        slab.counts[rank] = rank == job->rank ? 0 : (int)(theirs.count * slab.rows.count);
        slab.offsets[rank] = (int)(theirs.first * slab.rows.count);
    }
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < slab.rows.count; i++) {
        for (int64_t j = 0; j < slab.order; j++) {
            int64_t at = i * slab.order + j;
            slab.values[at] = first_value(&slab, slab.rows.first + i, j);
            slab.leaving[at] = slab.arriving[at] = 0;
        }
    }
    return slab;
}

static void slab_free(struct slab *slab) {
    free(slab->values);
    free(slab->leaving);
    free(slab->arriving);
    free(slab->counts);
    free(slab->offsets);
}

static void pack(const struct slab *slab) {
    int64_t rows = slab->rows.count, order = slab->order;
#pragma omp parallel for collapse(2) schedule(static)
    for (int64_t left = 0; left < order; left += TILE)
        for (int64_t top = 0; top < rows; top += TILE)
            for (int64_t j = left; j < left + TILE && j < order; j++)
                for (int64_t i = top; i < top + TILE && i < rows; i++)
                    slab->leaving[j * rows + i] = slab->values[i * order + j];
}

static void unpack(const struct slab *slab, const struct job *job) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < slab->rows.count; i++) {
        for (int rank = 0; rank < job->ranks; rank++) {
            struct range theirs = share_of(slab->order, rank, job->ranks);
            const double *parts = rank == job->rank ? slab->leaving : slab->arriving;
            const double *from = parts + slab->offsets[rank] + i * theirs.count;
            double *to = slab->values + i * slab->order + theirs.first;
#pragma omp simd
            for (int64_t j = 0; j < theirs.count; j++) to[j] = from[j] + 1;
        }
    }
}

static struct outcome run(const struct job *job) {
    struct slab slab = slab_make(job);

    double start = time_together();
    for (int step = 0; step < STEPS; step++) {
        pack(&slab);
        MPI_Alltoallv(slab.leaving, slab.counts, slab.offsets, MPI_DOUBLE, slab.arriving,
                      slab.counts, slab.offsets, MPI_DOUBLE, MPI_COMM_WORLD);
        unpack(&slab, job);
    }
    double seconds = time_together() - start;

    int64_t right = 0, order = job->size;
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int64_t i = 0; i < slab.rows.count; i++)
        for (int64_t j = 0; j < order; j++)
            right +=
                slab.values[i * order + j] == first_value(&slab, j, slab.rows.first + i) + STEPS;
    slab_free(&slab);
    double bytes = (double)(order * order) * sizeof(double) * STEPS;
    return (struct outcome){seconds, bytes / 1e9, order * order, right};
}

const struct workload WORKLOAD = {
    .name = "transpose",
    .size_means = "the order of the matrix",
    .min_size = 1,
    .max_size = 46340, /* MPI counts the elements in an int */
    .rate_unit = "GB/s",
    .run = run,
};
