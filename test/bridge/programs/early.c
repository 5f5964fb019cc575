/* test/bridge/programs/early.c: memory from before the first window is mapped like any other. */
#include "test/bridge/programs/program.h"

int main(void)
{
    int me, unit, *mine, *theirs;
    MPI_Aint bytes;
    MPI_Win win;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Alloc_mem(sizeof *mine, MPI_INFO_NULL, &mine);
    *mine = 10 + me;
    MPI_Win_create(mine, sizeof *mine, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_shared_query(win, 1 - me, &bytes, &unit, &theirs);
    EXPECT(bytes == sizeof *theirs && *theirs == 11 - me);
    MPI_Win_free(&win);
    MPI_Free_mem(mine);
    return MPI_Finalize();
}
