/* Collectives, one-sided calls and MPI-IO of known sizes, on three ranks. Arguments that MPI
 * ignores are nonsense, to catch a tracer that reads them. */
#include <mpi.h>

#include "work.h"

#define WORLD MPI_COMM_WORLD

int main(int argc, char **argv) {
    static char out[999], in[999];
    int rank, counts[] = {1, 2, 3}, places[] = {0, 10, 20};
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    const int *nonsense = (const int *)8;

    MPI_Bcast(out, 5, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 2, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0)
        MPI_Gatherv(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 0, WORLD);
    else
        MPI_Gatherv(out, counts[rank], MPI_INT, NULL, nonsense, nonsense, MPI_DATATYPE_NULL, 0,
                    WORLD);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
    MPI_Ialltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    MPI_Neighbor_allgather(out, 3, MPI_INT, in, 3, MPI_INT, ring);

    MPI_Win window;
    int *shown;
    MPI_Win_allocate(64, sizeof *shown, MPI_INFO_NULL, WORLD, &shown, &window);
    MPI_Win_fence(0, window);
    MPI_Put(counts, 3, MPI_INT, (rank + 1) % 3, 0, 3, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(shown[2] == 3);
    MPI_Win_free(&window);

    MPI_File file;
    MPI_File_open(WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 100 * rank, out, 25, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_set_size(file, 300);
    MPI_File_preallocate(file, 0);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_File_close(&file);
    CHECK(MPI_File_delete("absent", MPI_INFO_NULL) != MPI_SUCCESS);

    void *buffer;
    int size;
    MPI_Buffer_attach(in, sizeof in);
    MPI_Buffer_detach(&buffer, &size);
    CHECK(buffer == in);
    return MPI_Finalize();
}
