/* Four threads on each of two ranks exchange 10,000 messages, all completed by MPI_Testall. */
#include <mpi.h>
#include <sched.h>

#include "work.h"

enum { THREADS = 4, ROUNDS = 25, AT_ONCE = 50 };

static void exchange(int peer, int thread) {
    char out[AT_ONCE] = {0}, in[AT_ONCE][AT_ONCE];
    MPI_Request requests[2 * AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++) {
        /* The threads compete for the messages of the odd tag. */
        int tag = i % 2 ? 1 : 2 * thread;
        MPI_Irecv(in[i], AT_ONCE, MPI_CHAR, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(out, i % 5, MPI_CHAR, peer, tag, MPI_COMM_WORLD, &requests[AT_ONCE + i]);
    }
    for (int done = 0; !done; sched_yield())
        MPI_Testall(2 * AT_ONCE, requests, &done, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv) {
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    CHECK(level == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel for num_threads(THREADS)
    for (int thread = 0; thread < THREADS; thread++)
        for (int round = 0; round < ROUNDS; round++) exchange(1 - rank, thread);
    return MPI_Finalize();
}
