/* lopsided SECONDS: each rank works for that long, but for the last, which works a fifth of it and
 * then waits. With THREADS in place of MPI, two pthreads do so and print their CPUs. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void work(double seconds) {
    usleep((useconds_t)(seconds * 1e6));
}

#ifdef THREADS

static void *work_and_tell(void *seconds) {
    work(*(double *)seconds);
    printf("worker on %d\n", sched_getcpu());
    return NULL;
}

int main(int argc, char **argv) {
    double seconds = argc > 1 ? atof(argv[1]) : 0, shorter = seconds / 5;
    pthread_t worker;
    pthread_create(&worker, NULL, work_and_tell, &shorter);
    work(seconds);
    pthread_join(worker, NULL);
    printf("main on %d\n", sched_getcpu());
    return 0;
}

#else

#include <mpi.h>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    work(atof(argv[1]) / (rank && rank == ranks - 1 ? 5 : 1));
    MPI_Barrier(MPI_COMM_WORLD);
    printf("traced %d\n", getenv("PERFCAMP_TRACE_FOLDER") != NULL);
    return MPI_Finalize();
}

#endif
