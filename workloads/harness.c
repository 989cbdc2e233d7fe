#include "workloads/harness.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

struct range share_of(int64_t total, int part, int parts) {
    int64_t each = total / parts, spare = total % parts;
    return (struct range){each * part + (part < spare ? part : spare), each + (part < spare)};
}

void *allocate(int64_t count, size_t size) {
    size_t bytes = ((size_t)count * size / PAGE_BYTES + 1) * PAGE_BYTES;
    void *memory = aligned_alloc(PAGE_BYTES, bytes);
    if (memory) return memory;
    fprintf(stderr, "%s: cannot allocate %zu MiB; use a smaller size, or more nodes\n",
            WORKLOAD.name, bytes >> 20);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

double time_together(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

void refuse(const char *format, ...) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(stderr, format, arguments);
        va_end(arguments);
    }
    MPI_Finalize();
    exit(2);
}

static int64_t read_size(int argc, char **argv) {
    char *rest = NULL;
    int64_t size = argc == 2 ? strtoll(argv[1], &rest, 10) : 0;
    if (size < WORKLOAD.min_size || size > WORKLOAD.max_size || (rest && *rest))
        refuse("usage: %s SIZE\nSIZE is %s: a whole number from %" PRId64 " to %" PRId64 "\n",
               WORKLOAD.name, WORKLOAD.size_means, WORKLOAD.min_size, WORKLOAD.max_size);
    return size;
}

/* Counts the team that really starts, and starts it before anything is timed. */
static int count_threads(void) {
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads;
}

static void report(const struct job *job, const struct outcome *outcome, int64_t wrong_items) {
    if (wrong_items) {
        fprintf(stderr, "%s: wrong answer in %" PRId64 " of %" PRId64 " items\n", WORKLOAD.name,
                wrong_items, outcome->items);
        return;
    }
    printf("Loop time: %.6f s\n", outcome->seconds);
    printf("Rate: %.6f %s\n", outcome->work / outcome->seconds, WORKLOAD.rate_unit);
    printf("Verified %" PRId64 " items with ranks=%d threads=%d\n", outcome->items, job->ranks,
           job->threads);
}

int main(int argc, char **argv) {
    int thread_support;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
    struct job job = {.size = read_size(argc, argv), .threads = count_threads()};
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);

    struct outcome outcome = WORKLOAD.run(&job);

    /* Counting the right items also catches any that no rank, or two ranks, worked on. */
    int64_t right_items;
    MPI_Allreduce(&outcome.right_items, &right_items, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    int64_t wrong_items = imaxabs(outcome.items - right_items);
    if (job.rank == 0) report(&job, &outcome, wrong_items);
    fflush(stdout);
    MPI_Finalize();
    return wrong_items ? EXIT_FAILURE : EXIT_SUCCESS;
}
