/* A sparse solver: STEPS of conjugate gradients on a seven-diagonal matrix in compressed rows,
 * with a right-hand side made from a chosen solution. The eigenvalues lie between 1 and 13, so
 * each step shrinks the error by at least 0.57, and the last is within rounding of that solution.
 */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

#include "workloads/harness.h"

enum { STEPS = 50, BANDS = 7, REACH = 1024 };
static const int BAND_OFFSETS[BANDS] = {-REACH, -32, -1, 0, 1, 32, REACH};
static const double BAND_VALUES[BANDS] = {-1, -1, -1, 7, -1, -1, -1};
static const double TOLERANCE = 1e-9;

/* Parts of the search direction, counted from this rank's first row. */
struct neighbour {
    int rank;
    struct range leaving, arriving;
};

struct system {
    struct range rows;
    int64_t *row_starts;
    int *columns; /* counted from this rank's first row, so some are negative */
    double *values;
    double *x, *residual, *product;
    double *direction; /* with REACH entries of other ranks on either side */
    struct neighbour *neighbours;
    int neighbour_count;
    MPI_Request *requests;
};

static double solution_at(int64_t row) {
    return 1 + (double)(scramble((uint64_t)row) % 1024) / 1024;
}

/* The rows of OWNER that READER needs, counted from ORIGIN. */
static struct range needed_rows(struct range owner, struct range reader, int64_t origin) {
    int64_t first = reader.first - REACH, end = reader.first + reader.count + REACH;
    if (first < owner.first) first = owner.first;
    if (end > owner.first + owner.count) end = owner.first + owner.count;
    return (struct range){first - origin, end - first};
}

static void find_neighbours(struct system *system, const struct job *job) {
    struct range mine = system->rows;
    system->neighbours = allocate(job->ranks, sizeof *system->neighbours);
    system->requests = allocate(2 * job->ranks, sizeof(MPI_Request));
    for (int rank = 0; rank < job->ranks; rank++) {
        struct range theirs = share_of(job->size, rank, job->ranks);
        struct neighbour other = {rank, needed_rows(mine, theirs, mine.first),
                                  needed_rows(theirs, mine, mine.first)};
        if (rank != job->rank && other.leaving.count > 0 && other.arriving.count > 0)
            system->neighbours[system->neighbour_count++] = other;
    }
}

/* An entry beyond the matrix's edge is stored as a zero, so that all rows can be filled at once. */
static void fill_row(const struct system *system, int64_t i, int64_t size) {
    double right_hand_side = 0;
    for (int band = 0; band < BANDS; band++) {
        int64_t column = system->rows.first + i + BAND_OFFSETS[band];
        double value = column >= 0 && column < size ? BAND_VALUES[band] : 0;
        system->columns[i * BANDS + band] = (int)i + (value != 0 ? BAND_OFFSETS[band] : 0);
        system->values[i * BANDS + band] = value;
        right_hand_side += value * solution_at(column);
    }
    system->row_starts[i + 1] = (i + 1) * BANDS;
    system->x[i] = system->product[i] = 0;
    system->residual[i] = system->direction[i] = right_hand_side;
}

static struct system system_make(const struct job *job) {
    struct system system = {.rows = share_of(job->size, job->rank, job->ranks)};
    int64_t rows = system.rows.count;
    system.row_starts = allocate(rows + 1, sizeof *system.row_starts);
    system.columns = allocate(rows * BANDS, sizeof *system.columns);
    system.values = allocate(rows * BANDS, sizeof(double));
    system.x = allocate(rows, sizeof(double));
    system.residual = allocate(rows, sizeof(double));
    system.product = allocate(rows, sizeof(double));
    system.direction = (double *)allocate(rows + 2 * REACH, sizeof(double)) + REACH;
    system.row_starts[0] = 0;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < rows; i++) fill_row(&system, i, job->size);
    find_neighbours(&system, job);
    return system;
}

static void system_free(struct system *system) {
    free(system->row_starts);
    free(system->columns);
    free(system->values);
    free(system->x);
    free(system->residual);
    free(system->product);
    free(system->direction - REACH);
    free(system->neighbours);
    free(system->requests);
}

static double sum_over_ranks(double value) {
    double sum;
    MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void share_direction(const struct system *system) {
    for (int n = 0; n < system->neighbour_count; n++) {
        const struct neighbour *other = &system->neighbours[n];
        MPI_Irecv(system->direction + other->arriving.first, (int)other->arriving.count, MPI_DOUBLE,
                  other->rank, 0, MPI_COMM_WORLD, &system->requests[2 * n]);
        MPI_Isend(system->direction + other->leaving.first, (int)other->leaving.count, MPI_DOUBLE,
                  other->rank, 0, MPI_COMM_WORLD, &system->requests[2 * n + 1]);
    }
    for (int n = 0; n < 2 * system->neighbour_count; n++)
        MPI_Wait(&system->requests[n], MPI_STATUS_IGNORE);
}

/* Multiplies the direction by the matrix, and gives the dot product of the two. */
static double multiply(const struct system *system) {
    share_direction(system);
    double dot = 0;
#pragma omp parallel for schedule(static) reduction(+ : dot)
    for (int64_t i = 0; i < system->rows.count; i++) {
        double sum = 0;
        for (int64_t at = system->row_starts[i]; at < system->row_starts[i + 1]; at++)
            sum += system->values[at] * system->direction[system->columns[at]];
        system->product[i] = sum;
        dot += sum * system->direction[i];
    }
    return sum_over_ranks(dot);
}

/* Moves x by DISTANCE along the direction, and gives the new residual's squared length. */
static double advance(const struct system *system, double distance) {
    double squared = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : squared)
    for (int64_t i = 0; i < system->rows.count; i++) {
        system->x[i] += distance * system->direction[i];
        system->residual[i] -= distance * system->product[i];
        squared += system->residual[i] * system->residual[i];
    }
    return sum_over_ranks(squared);
}

static void turn(const struct system *system, double kept) {
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < system->rows.count; i++)
        system->direction[i] = system->residual[i] + kept * system->direction[i];
}

static struct outcome run(const struct job *job) {
    struct system system = system_make(job);
    double squared = advance(&system, 0);

    double start = time_together();
    for (int step = 0; step < STEPS; step++) {
        double before = squared;
        squared = advance(&system, before / multiply(&system));
        turn(&system, squared / before);
    }
    double seconds = time_together() - start;

    int64_t right = 0;
#pragma omp parallel for schedule(static) reduction(+ : right)
    for (int64_t i = 0; i < system.rows.count; i++)
        right += fabs(system.x[i] - solution_at(system.rows.first + i)) < TOLERANCE;
    system_free(&system);
    double flops = (2.0 * BANDS + 10) * STEPS * (double)job->size;
    return (struct outcome){seconds, flops / 1e9, job->size, right};
}

const struct workload WORKLOAD = {
    .name = "cg",
    .size_means = "the number of unknowns",
    .min_size = 1000, /* a smaller system could be solved before the last step */
    .max_size = 2000000000,
    .rate_unit = "Gflop/s",
    .run = run,
};
