/* Halo exchange: heat spreads over a periodic square, cut into a block for each rank, with many
 * short steps between which neighbours swap edges. It starts as one sine wave, which the
 * five-point rule shrinks by a known factor at each step. */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

#include "workloads/harness.h"

enum { STEPS = 2000 };
static const double DIFFUSION = 0.2, TOLERANCE = 1e-11;

/* A rank's cells lie at [1..rows.count][1..columns.count], inside a rim of its neighbours'. */
struct block {
    int64_t side, stride;
    struct range rows, columns;
    int above, below, left, right;
    MPI_Comm grid;
    MPI_Datatype row, column;
};

static struct block block_make(const struct job *job) {
    int shape[2] = {0, 0}, periodic[2] = {1, 1}, place[2];
    MPI_Dims_create(job->ranks, 2, shape);
    if (shape[0] > job->size)
        refuse("halo: %d ranks form a %d x %d grid, which needs a SIZE of at least %d\n",
               job->ranks, shape[0], shape[1], shape[0]);
    struct block block = {.side = job->size};
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, periodic, 0, &block.grid);
    MPI_Cart_coords(block.grid, job->rank, 2, place);
    MPI_Cart_shift(block.grid, 0, 1, &block.above, &block.below);
    MPI_Cart_shift(block.grid, 1, 1, &block.left, &block.right);
    block.rows = share_of(job->size, place[0], shape[0]);
    block.columns = share_of(job->size, place[1], shape[1]);
    block.stride = block.columns.count + 2;
    MPI_Type_contiguous((int)block.columns.count, MPI_DOUBLE, &block.row);
    MPI_Type_vector((int)block.rows.count, 1, (int)block.stride, MPI_DOUBLE, &block.column);
    MPI_Type_commit(&block.row);
    MPI_Type_commit(&block.column);
    return block;
}

static void block_free(struct block *block) {
    MPI_Type_free(&block->row);
    MPI_Type_free(&block->column);
    MPI_Comm_free(&block->grid);
}

/* One period down the square and two across it, so that no mirror image has the same values. */
static double wave_at(const struct block *block, int64_t i, int64_t j) {
    int64_t phase = block->rows.first + i + 2 * (block->columns.first + j);
    return sin(2 * M_PI * (double)phase / (double)block->side);
}

static double shrinking_of_wave(int64_t side) {
    double down = sin(M_PI / (double)side), across = sin(2 * M_PI / (double)side);
    return pow(1 - 4 * DIFFUSION * (down * down + across * across), STEPS);
}

static double *field_make(const struct block *block) {
    double *field = allocate((block->rows.count + 2) * block->stride, sizeof *field);
#pragma omp parallel for schedule(static)
    for (int64_t i = 1; i <= block->rows.count; i++)
        for (int64_t j = 1; j <= block->columns.count; j++)
            field[i * block->stride + j] = wave_at(block, i, j);
    return field;
}

static void shift(const struct block *block, MPI_Datatype edge, const double *leaving, int to,
                  double *arriving, int from) {
    MPI_Sendrecv(leaving, 1, edge, to, 0, arriving, 1, edge, from, 0, block->grid,
                 MPI_STATUS_IGNORE);
}

static void swap_edges(const struct block *block, double *field) {
    double *corner = field + block->stride + 1;
    double *last_row = corner + (block->rows.count - 1) * block->stride;
    double *last_column = corner + block->columns.count - 1;
    shift(block, block->row, corner, block->above, last_row + block->stride, block->below);
    shift(block, block->row, last_row, block->below, corner - block->stride, block->above);
    shift(block, block->column, corner, block->left, last_column + 1, block->right);
    shift(block, block->column, last_column, block->right, corner - 1, block->left);
}

static void diffuse(const struct block *block, double *restrict next, double *restrict field) {
    int64_t stride = block->stride, columns = block->columns.count;
    swap_edges(block, field);
#pragma omp parallel for schedule(static)
    for (int64_t i = 1; i <= block->rows.count; i++) {
#pragma omp simd
        for (int64_t at = i * stride + 1; at <= i * stride + columns; at++) {
            double around = field[at - stride] + field[at + stride] + field[at - 1] + field[at + 1];
            next[at] = field[at] + DIFFUSION * (around - 4 * field[at]);
        }
    }
}

static struct outcome run(const struct job *job) {
    struct block block = block_make(job);
    double *even = field_make(&block), *odd = field_make(&block);

    double start = time_together();
    for (int step = 0; step < STEPS; step += 2) {
        diffuse(&block, odd, even);
        diffuse(&block, even, odd);
    }
    double seconds = time_together() - start;

    double height = shrinking_of_wave(job->size);
    int64_t right = 0, cells = job->size * job->size;
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int64_t i = 1; i <= block.rows.count; i++)
        for (int64_t j = 1; j <= block.columns.count; j++)
            right += fabs(even[i * block.stride + j] - height * wave_at(&block, i, j)) < TOLERANCE;
    free(even);
    free(odd);
    block_free(&block);
    return (struct outcome){seconds, STEPS * (double)cells / 1e6, cells, right};
}

const struct workload WORKLOAD = {
    .name = "halo",
    .size_means = "the side of the square",
    .min_size = 100, /* on a smaller square the wave would fade to nothing */
    .max_size = 1000000,
    .rate_unit = "Mcell/s",
    .run = run,
};
