/* lopsided SECONDS: each rank works for that long, but for the last of several, which works a fifth
 * of it and then waits. With a second argument, a pthread of each rank does that shorter work. */
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *work(void *seconds) {
    usleep((useconds_t)(*(double *)seconds * 1e6));
    return NULL;
}

static void tell_cpus(const char *when) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    printf("%d CPUs %s\n", CPU_COUNT(&mask), when);
}

int main(int argc, char **argv) {
    int rank, ranks, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    tell_cpus("after MPI started its threads");
    double longer = atof(argv[1]), shorter = longer / 5;
    pthread_t worker;
    bool has_worker = argc > 2 && pthread_create(&worker, NULL, work, &shorter) == 0;
    work(rank && rank == ranks - 1 ? &shorter : &longer);
    if (has_worker) pthread_join(worker, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    tell_cpus("at the end");
    printf("traced %d\n", getenv("PERFCAMP_TRACE_FOLDER") != NULL);
    return MPI_Finalize();
}
