! Two ranks, through the binding that -DBINDING chooses: 1 mpif.h, 2 use mpi, 3 use mpi_f08.
program bindings
#if BINDING == 3
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_File) :: file
#elif BINDING == 2
  use mpi
  implicit none
  integer :: requests(2), file
#else
  implicit none
  include 'mpif.h'
  integer :: requests(2), file
#endif
  integer :: rank, error, out(9), got(9), sums(9)

  out = 1
  sums = 2
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) call MPI_Send(out, 3, MPI_INTEGER, 1, 1, MPI_COMM_WORLD, error) ! the send
  if (rank == 1) call MPI_Recv(got, 9, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &
                               MPI_STATUS_IGNORE, error)
  call MPI_Irecv(got, 9, MPI_INTEGER, 1 - rank, 2, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(out, 5, MPI_INTEGER, 1 - rank, 2, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, sums, 9, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_File_open(MPI_COMM_WORLD, 'from fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                     MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
  if (rank == 0) print '(i0)', sums(9)
  call MPI_Finalize(error)
end program
