/* examples/inside_mpi.c: osc in a program that MPI starts, and that goes on using MPI.
 * The ranks meet through the program's communicator, so they have the same numbers in both.
 *
 *     mpicc -O2 -pthread -I. examples/inside_mpi.c $(pkg-config --cflags --libs ucx)
 *     mpiexec -n 4 ./a.out */
#include <mpi.h>
#include <osc/osc.h>

#include <stdio.h>

static osc_status allgather(void *communicator, const void *mine, void *all, size_t bytes_each)
{
    const int result = MPI_Allgather(mine, (int)bytes_each, MPI_BYTE, all, (int)bytes_each,
                                     MPI_BYTE, *(MPI_Comm *)communicator);

    return result == MPI_SUCCESS ? OSC_OK : OSC_ERR_BOOTSTRAP;
}

int main(int argc, char **argv)
{
    MPI_Comm communicator = MPI_COMM_WORLD;
    osc_bootstrap bootstrap = {.allgather = allgather, .context = &communicator};
    const osc_options options = {.bootstrap = &bootstrap};
    osc_team *world;
    osc_win *win;
    int64_t *counter, ticket, sum;
    const int64_t one = 1;
    int provided;

    /* osc has a thread of its own, which never calls MPI. */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(communicator, &bootstrap.rank);
    MPI_Comm_size(communicator, &bootstrap.size);
    OSC_CHECK(osc_init(&options, &world));
    OSC_CHECK(osc_win_allocate(world, sizeof *counter, sizeof *counter, NULL, &counter, &win));

    /* Each rank draws a ticket from rank 0, which serves them even while it waits in MPI. */
    OSC_CHECK(osc_lock(win, 0, OSC_LOCK_SHARED, 0));
    OSC_CHECK(osc_fetch_and_op(win, 0, 0, &one, &ticket, OSC_INT64, OSC_SUM));
    OSC_CHECK(osc_unlock(win, 0));
    MPI_Allreduce(&ticket, &sum, 1, MPI_INT64_T, MPI_SUM, communicator);
    printf("rank %d drew ticket %d\n", bootstrap.rank, (int)ticket);

    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
    MPI_Finalize();
    return sum != (int64_t)bootstrap.size * (bootstrap.size - 1) / 2;
}
