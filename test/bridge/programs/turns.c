/* test/bridge/programs/turns.c: a store and a get, and then two puts, each pair ordered by nothing
 * but a message; with an argument, by nothing at all. */
#include <mpi.h>
#include <stddef.h>

static int is_ordered, rank;

static void pass_turn(int from)
{
    MPI_Request request;

    if (is_ordered && rank == from) {
        MPI_Send(NULL, 0, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    } else if (is_ordered) {
        MPI_Irecv(NULL, 0, MPI_BYTE, from, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void put_if(int is_my_turn, MPI_Win win)
{
    if (!is_my_turn)
        return;
    MPI_Put(&rank, 1, MPI_INT, 1, 1, 1, MPI_INT, win);
    MPI_Win_flush(1, win);
}

int main(int argc, char **argv)
{
    int *cells, seen;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    is_ordered = argc == 1;
    MPI_Win_allocate(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    MPI_Win_set_name(win, "turns");
    cells[0] = 0;

    MPI_Win_fence(0, win);
    cells[0] = 42;
    pass_turn(1);
    if (rank == 0)
        MPI_Get(&seen, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    MPI_Win_lock_all(0, win);
    put_if(rank == 0, win);
    pass_turn(0);
    put_if(rank == 1, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
