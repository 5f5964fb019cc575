/* test/bridge/programs/bystander.c: the last rank has no bridge, and the others make windows among
 * themselves: first each alone, then together in both orders. */
#include "test/bridge/programs/program.h"

static void pass_round_among(int colour, int key)
{
    MPI_Comm comm;

    MPI_Comm_split(MPI_COMM_WORLD, colour, key, &comm);
    if (comm == MPI_COMM_NULL)
        return;
    pass_round(comm);
    MPI_Comm_free(&comm);
}

int main(void)
{
    int me, ranks, sum;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int has_bridge = me < ranks - 1;
    pass_round_among(has_bridge ? me : MPI_UNDEFINED, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    pass_round_among(has_bridge ? 0 : MPI_UNDEFINED, me);
    pass_round_among(has_bridge ? 0 : MPI_UNDEFINED, -me);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Allreduce(&has_bridge, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(sum == ranks - 1);
    return MPI_Finalize();
}
