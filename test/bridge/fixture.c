/* test/bridge/fixture.c: starts and ends MPI, and checks that its memory outlives it. */
#include "test/bridge/fixture.h"

int me, peer;

static void end_mpi(void)
{
    volatile int *kept;

    MPI_Alloc_mem(sizeof *kept, MPI_INFO_NULL, &kept);
    *kept = 42;
    MPI_Finalize();
    ASSERT_EQ(42, *kept);
}

void start_mpi(void)
{
    int is_started;

    MPI_Initialized(&is_started);
    if (is_started)
        return;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    peer = 1 - me;
    test_set_teardown(end_mpi);
}

int stamp(int rank, int cell)
{
    return (rank + 1) * 100000 + cell;
}

MPI_Win open_window(int **cells)
{
    MPI_Win win;

    start_mpi();
    MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, cells, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int i = 0; i < CELLS; i++)
        (*cells)[i] = stamp(me, i);
    MPI_Win_fence(0, win);
    return win;
}
