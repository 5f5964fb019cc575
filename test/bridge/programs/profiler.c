/* test/bridge/programs/profiler.c: a PMPI tool, which counts the calls that it sees. */
#include <mpi.h>
#include <stdio.h>

static int starts, fences, barriers;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    starts++;
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Win_fence(int assert, MPI_Win win)
{
    __atomic_fetch_add(&fences, 1, __ATOMIC_RELAXED);
    return PMPI_Win_fence(assert, win);
}

int MPI_Barrier(MPI_Comm comm)
{
    __atomic_fetch_add(&barriers, 1, __ATOMIC_RELAXED);
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    const int error = PMPI_Finalize();

    printf("profiler: %d starts, %d fences, %d barriers\n", starts, fences, barriers);
    return error;
}
