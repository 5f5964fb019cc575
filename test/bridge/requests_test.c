/* test/bridge/requests_test.c: the bridge's requests beside the host's, and progress of both. */
#include "test/bridge/fixture.h"

enum { REQUESTS = 4 };

typedef enum way { WAIT, WAITALL, WAITANY, WAITSOME, TEST_ONE, TESTALL, TESTANY, TESTSOME } way;

static void advance(way how, MPI_Request *requests, int first_active)
{
    MPI_Status statuses[REQUESTS];
    int flag, indices[REQUESTS];

    switch (how) {
    case WAIT:
        MPI_Wait(&requests[first_active], statuses);
        break;
    case WAITALL:
        MPI_Waitall(REQUESTS, requests, statuses);
        break;
    case WAITANY:
        MPI_Waitany(REQUESTS, requests, indices, statuses);
        break;
    case WAITSOME:
        MPI_Waitsome(REQUESTS, requests, &flag, indices, statuses);
        break;
    case TEST_ONE:
        MPI_Test(&requests[first_active], &flag, statuses);
        break;
    case TESTALL:
        MPI_Testall(REQUESTS, requests, &flag, statuses);
        break;
    case TESTANY:
        MPI_Testany(REQUESTS, requests, indices, &flag, statuses);
        break;
    case TESTSOME:
        MPI_Testsome(REQUESTS, requests, &flag, indices, statuses);
        break;
    }
}

TEST requests_mix_with_the_hosts_in_every_wait(void)
{
    int *cells;
    MPI_Win win = open_window(&cells);

    MPI_Win_lock_all(0, win);
    for (way how = WAIT; how <= TESTSOME; how++) {
        int got = -1, fetched = -1, received = -1;
        MPI_Request requests[REQUESTS];

        test_context("way %d", how);
        MPI_Rget(&got, 1, MPI_INT, peer, 1, 1, MPI_INT, win, &requests[0]);
        MPI_Irecv(&received, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Rget_accumulate(NULL, 0, MPI_DATATYPE_NULL, &fetched, 1, MPI_INT, peer, 2, 1, MPI_INT,
                            MPI_NO_OP, win, &requests[2]);
        MPI_Isend(&me, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[3]);
        for (int i = 0; i < REQUESTS; i++)
            while (requests[i] != MPI_REQUEST_NULL)
                advance(how, requests, i);
        ASSERT_EQ(stamp(peer, 1), got);
        ASSERT_EQ(stamp(peer, 2), fetched);
        ASSERT_EQ(peer, received);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

#if HAS_MPI_4_1
TEST asking_for_statuses_completes_requests(void)
{
    int *cells;
    MPI_Win win = open_window(&cells);

    MPI_Win_lock_all(0, win);
    for (way how = TESTALL; how <= TESTSOME; how++) {
        int got = -1, done = 0, index;
        MPI_Request request;
        MPI_Status status;

        MPI_Rget(&got, 1, MPI_INT, peer, 1, 1, MPI_INT, win, &request);
        while (!done && how == TESTALL)
            MPI_Request_get_status_all(1, &request, &done, &status);
        while (!done && how == TESTANY)
            MPI_Request_get_status_any(1, &request, &index, &done, &status);
        while (!done)
            MPI_Request_get_status_some(1, &request, &done, &index, &status);
        ASSERT_EQ(stamp(peer, 1), got);
        MPI_Wait(&request, &status);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}
#endif

TEST a_receive_keeps_its_error_handler(void)
{
    int *cells, numbers[2] = {0}, class = MPI_SUCCESS;
    MPI_Win win = open_window(&cells);
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (me == 0)
        MPI_Send(numbers, 2, MPI_INT, 1, 0, comm);
    else
        MPI_Error_class(MPI_Recv(numbers, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE), &class);
    ASSERT_EQ(me == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE, class);
    MPI_Comm_free(&comm);
    MPI_Win_free(&win);
}

/* A synchronous send ends only when the receiver's host has made progress. */
static void send_to_rank_1(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    test_sleep(0.02);
    MPI_Ssend(&me, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

TEST the_host_moves_while_a_rank_blocks_or_polls_in_osc(void)
{
    int *cells, received[2] = {-1, -1};
    MPI_Win win = open_window(&cells);
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];

    if (me == 0) {
        send_to_rank_1();
        MPI_Win_fence(0, win);
        send_to_rank_1();
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        MPI_Put(&me, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    } else {
        for (int i = 0; i < 2; i++)
            MPI_Irecv(&received[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_fence(0, win);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        while (*(volatile int *)cells != 0)
            MPI_Win_sync(win);
    }
    MPI_Win_unlock(1, win);
    MPI_Waitall(2, requests, statuses);
    ASSERT_EQ(me == 1 ? 0 : -1, received[1]);
    MPI_Win_free(&win);
}

TEST osc_moves_while_a_rank_blocks_in_the_host(void)
{
    int *cells, got = 0;
    MPI_Win win = open_window(&cells);

    if (me == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Get(&got, 1, MPI_INT, 1, 3, 1, MPI_INT, win);
        MPI_Win_unlock(1, win);
    }
    MPI_Bcast(&got, 1, MPI_INT, 0, MPI_COMM_WORLD);
    ASSERT_EQ(stamp(1, 3), got);
    MPI_Win_free(&win);
}

SUITE(requests)
{
    RUN_TEST(requests_mix_with_the_hosts_in_every_wait);
#if HAS_MPI_4_1
    RUN_TEST(asking_for_statuses_completes_requests);
#endif
    RUN_TEST(a_receive_keeps_its_error_handler);
    RUN_TEST(the_host_moves_while_a_rank_blocks_or_polls_in_osc);
    RUN_TEST(osc_moves_while_a_rank_blocks_in_the_host);
}
