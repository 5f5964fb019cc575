/* test/bridge/programs/deserter.c: rank 1 exits while rank 0 waits for it in a fence. */
#include "test/bridge/programs/program.h"

int main(void)
{
    MPI_Win win;
    int me, *cell;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    MPI_Win_fence(0, win);
    if (me == 1)
        return puts("deserting"), 7;
    MPI_Win_fence(0, win);
    return 0;
}
