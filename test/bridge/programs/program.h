/* test/bridge/programs/program.h: what the programs share that start and end MPI in their own way.
 */
#ifndef OSC_TEST_BRIDGE_PROGRAMS_PROGRAM_H
#define OSC_TEST_BRIDGE_PROGRAMS_PROGRAM_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect_at(condition, #condition, __LINE__)

static inline void expect_at(int holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "line %d: %s is false\n", line, condition);
    _Exit(1);
}

/* One window and one put, to the next rank of `comm`. */
static inline void pass_round(MPI_Comm comm)
{
    int me, ranks, inbox = -1;
    MPI_Group group;
    MPI_Win win;

    MPI_Comm_rank(comm, &me);
    MPI_Win_create(&inbox, sizeof inbox, 1, MPI_INFO_NULL, comm, &win);
    MPI_Win_get_group(win, &group);
    MPI_Group_size(group, &ranks);
    MPI_Group_free(&group);
    MPI_Win_fence(0, win);
    MPI_Put(&me, 1, MPI_INT, (me + 1) % ranks, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    EXPECT(inbox == (me + ranks - 1) % ranks);
}

#endif
