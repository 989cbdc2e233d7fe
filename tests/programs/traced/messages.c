/* Sends messages in every way that MPI has, on three ranks, and prints each as
 * "source destination tag bytes" in ranks of MPI_COMM_WORLD. */
#include <mpi.h>

#include "work.h"

#define WORLD MPI_COMM_WORLD
enum { LATE_MS = 100 };

static int rank, data[1 << 16], got[8][1 << 16];

static void say(int destination, int tag, int count) {
    dprintf(1, "%d %d %d %d\n", rank, destination, tag, count * (int)sizeof(int));
}

static void blocking(void) {
    static char buffer[1024 + MPI_BSEND_OVERHEAD];
    if (rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, 1, 99, WORLD, MPI_STATUS_IGNORE);
        work_ms(LATE_MS);
        MPI_Send(data, 1, MPI_INT, 1, 1, WORLD), say(1, 1, 1); /* the late send */
        MPI_Ssend(data, 60000, MPI_INT, 1, 2, WORLD), say(1, 2, 60000);
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend(data, 3, MPI_INT, 1, 3, WORLD), say(1, 3, 3);
    } else if (rank == 1) {
        MPI_Request request;
        MPI_Irecv(got, 9, MPI_INT, 0, 1, WORLD, &request);
        MPI_Send(NULL, 0, MPI_INT, 0, 99, WORLD), say(0, 99, 0);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Status status;
        MPI_Recv(got, 65000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        CHECK(status.MPI_TAG == 2);
        MPI_Recv(got, 3, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    int next = (rank + 1) % 3, last = (rank + 2) % 3;
    MPI_Sendrecv(data, 4, MPI_INT, next, 4, got, 9, MPI_INT, last, 4, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(data, 5, MPI_INT, last, 5, next, 5, WORLD, MPI_STATUS_IGNORE);
    say(next, 4, 4), say(last, 5, 5);

    MPI_Datatype strided;
    MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Sendrecv(data, 2, strided, next, 6, got, 4, strided, last, 6, WORLD, MPI_STATUS_IGNORE);
    say(next, 6, 12);
}

static void complete(int way, MPI_Request requests[4]) {
    int flag = 0, index, indexes[4];
    for (int done = 0, count = 0; done < 4; done += count) {
        switch (way) {
        case 0: MPI_Wait(&requests[3 - done], MPI_STATUS_IGNORE), count = 1; break;
        case 1: MPI_Waitall(count = 4, requests, MPI_STATUSES_IGNORE); break;
        case 2: MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE), count = 1; break;
        case 3: MPI_Waitsome(4, requests, &count, indexes, MPI_STATUSES_IGNORE); break;
        case 4: MPI_Test(&requests[done], &flag, MPI_STATUS_IGNORE), count = flag; break;
        case 5: MPI_Testall(4, requests, &flag, MPI_STATUSES_IGNORE), count = 4 * flag; break;
        case 6: MPI_Testany(4, requests, &index, &flag, MPI_STATUS_IGNORE), count = flag; break;
        default: MPI_Testsome(4, requests, &count, indexes, MPI_STATUSES_IGNORE);
        }
    }
}

static void immediate(void) {
    for (int way = 0; way < 8; way++) {
        MPI_Request requests[4];
        int next = (rank + 1) % 3, tag = 10 + way;
        MPI_Irecv(got[0], 99, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &requests[0]);
        MPI_Irecv(got[1], 99, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &requests[1]);
        MPI_Isend(data, 7, MPI_INT, next, tag, WORLD, &requests[2]), say(next, tag, 7);
        MPI_Issend(data, 8, MPI_INT, rank, tag, WORLD, &requests[3]), say(rank, tag, 8);
        complete(way, requests);
    }
}

/* Two messages that only their order tells apart, completed the other way round. */
static void overtaken(void) {
    MPI_Request first, second;
    if (rank == 0)
        for (int i = 0; i < 2; i++) MPI_Send(data, 1, MPI_INT, 2, 20, WORLD), say(2, 20, 1);
    if (rank != 2) return;
    MPI_Irecv(got[0], 1, MPI_INT, MPI_ANY_SOURCE, 20, WORLD, &first);
    MPI_Irecv(got[1], 1, MPI_INT, 0, 20, WORLD, &second);
    MPI_Wait(&second, MPI_STATUS_IGNORE);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
}

static void persistent(void) {
    MPI_Request requests[2];
    int next = (rank + 1) % 3;
    MPI_Recv_init(got, 99, MPI_INT, MPI_ANY_SOURCE, 30, WORLD, &requests[0]);
    MPI_Send_init(data, 9, MPI_INT, next, 30, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        if (i)
            MPI_Startall(2, requests);
        else
            MPI_Start(&requests[0]), MPI_Start(&requests[1]);
        say(next, 30, 9);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* inactive now */
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void probed(void) {
    if (rank == 2)
        for (int i = 1; i <= 2; i++) MPI_Send(data, i, MPI_INT, 0, 40, WORLD), say(0, 40, i);
    if (rank != 0) return;
    MPI_Message first, second;
    MPI_Request request;
    MPI_Mprobe(MPI_ANY_SOURCE, 40, WORLD, &first, MPI_STATUS_IGNORE);
    for (int found = 0; !found;) MPI_Improbe(2, 40, WORLD, &found, &second, MPI_STATUS_IGNORE);
    MPI_Imrecv(got[0], 2, MPI_INT, &second, &request);
    MPI_Mrecv(got[1], 2, MPI_INT, &first, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void freed_with_no_wait(void) {
    if (rank == 0) MPI_Send(data, 1, MPI_INT, 1, 45, WORLD), say(1, 45, 1);
    if (rank != 1) return;
    MPI_Request request;
    MPI_Irecv(got, 1, MPI_INT, 0, 45, WORLD, &request);
    for (int done = 0; !done;) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void no_messages(void) {
    MPI_Request requests[2];
    MPI_Send(data, 1, MPI_INT, MPI_PROC_NULL, 50, WORLD);
    MPI_Recv(got, 1, MPI_INT, MPI_PROC_NULL, 50, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(got[0], 1, MPI_INT, MPI_PROC_NULL, 50, WORLD, &requests[0]);
    MPI_Irecv(got[1], 1, MPI_INT, MPI_ANY_SOURCE, 50, WORLD, &requests[1]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(data, 1, MPI_INT, 77, 50, WORLD) != MPI_SUCCESS);
}

static void communicators(void) {
    MPI_Comm reversed, copy, half, bridge;
    MPI_Request request;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Comm_idup(reversed, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* Equal in all but the communicator, and received the other way round. */
    if (rank == 0) {
        MPI_Send(data, 1, MPI_INT, 0, 60, reversed), say(2, 60, 1);
        MPI_Send(data, 1, MPI_INT, 0, 60, copy), say(2, 60, 1);
    } else if (rank == 2) {
        MPI_Recv(got, 1, MPI_INT, 2, 60, copy, MPI_STATUS_IGNORE);
        MPI_Irecv(got, 1, MPI_INT, MPI_ANY_SOURCE, 60, reversed, &request);
    }
    MPI_Comm_free(&reversed);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm_split(WORLD, rank == 1, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank != 1, 7, &bridge);
    int peer = rank == 1;
    if (rank) {
        MPI_Sendrecv(data, 2, MPI_INT, peer, 61, got, 2, MPI_INT, peer, 61, bridge,
                     MPI_STATUS_IGNORE);
        say(3 - rank, 61, 2);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    blocking();
    immediate();
    overtaken();
    persistent();
    probed();
    freed_with_no_wait();
    no_messages();
    communicators();
    return MPI_Finalize();
}
