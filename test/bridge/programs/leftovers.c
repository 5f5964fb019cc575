/* test/bridge/programs/leftovers.c: memory that was never freed lasts to the end of the process,
 * and rank 0 exits without waiting for rank 1, which waits for it. */
#define _GNU_SOURCE
#include "test/bridge/programs/program.h"

#include <fcntl.h>
#include <sys/file.h>

static volatile int *in_window, *allocated;

__attribute__((destructor)) static void read_at_the_very_end(void)
{
    EXPECT(*in_window == 1 && *allocated == 2);
}

int main(int argc, char **argv)
{
    const int lock = argc > 1 ? open(argv[1], O_RDONLY) : -1; /* held until rank 0 has gone */
    MPI_Win win;
    int me;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    EXPECT(me != 0 || flock(lock, LOCK_EX) == 0);
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &in_window, &win);
    MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &allocated);
    *in_window = 1;
    *allocated = 2;
    MPI_Finalize();
    EXPECT(flock(lock, LOCK_EX) == 0);
}
