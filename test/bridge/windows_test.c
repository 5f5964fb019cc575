/* test/bridge/windows_test.c: window flavours, their attributes, and error classes. */
#include "test/bridge/fixture.h"

static void *attribute(MPI_Win win, int key)
{
    void *value = NULL;
    int is_set = 0;

    MPI_Win_get_attr(win, key, &value, &is_set);
    ASSERT(is_set);
    return value;
}

TEST a_window_on_a_new_communicator_follows_its_order(void)
{
    const int64_t five = 5;
    int64_t *cell, old = -1;
    MPI_Comm reversed;
    MPI_Group group;
    MPI_Win win;
    int rank;

    start_mpi();
    MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &reversed);
    MPI_Alloc_mem(sizeof *cell, MPI_INFO_NULL, &cell);
    *cell = me;
    MPI_Win_create(cell, sizeof *cell, 2, MPI_INFO_NULL, reversed, &win);
    MPI_Comm_free(&reversed);
    MPI_Win_get_group(win, &group);
    MPI_Group_rank(group, &rank);
    ASSERT_EQ(peer, rank);
    ASSERT(attribute(win, MPI_WIN_BASE) == cell);
    ASSERT_EQ(sizeof *cell, *(MPI_Aint *)attribute(win, MPI_WIN_SIZE));
    ASSERT_EQ(2, *(int *)attribute(win, MPI_WIN_DISP_UNIT));
    ASSERT_EQ(MPI_WIN_FLAVOR_CREATE, *(int *)attribute(win, MPI_WIN_CREATE_FLAVOR));

    MPI_Win_post(group, 0, win);
    MPI_Win_start(group, 0, win);
    MPI_Fetch_and_op(&five, &old, MPI_INT64_T, me, 0, MPI_SUM, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    ASSERT_EQ(peer, old);
    ASSERT_EQ(me + five, *cell);
    MPI_Group_free(&group);
    MPI_Win_free(&win);
    ASSERT_EQ(MPI_SUCCESS, MPI_Free_mem(cell));
}

TEST mistakes_get_their_class_and_change_nothing(void)
{
    int *cells, value[4] = {0};
    MPI_Win win = open_window(&cells);

    ASSERT_EQ(MPI_ERR_RANK, MPI_Put(value, 1, MPI_INT, 2, 0, 1, MPI_INT, win));
    ASSERT_EQ(MPI_ERR_RMA_RANGE, MPI_Put(value, 2, MPI_INT, peer, CELLS - 1, 2, MPI_INT, win));
    ASSERT_EQ(MPI_ERR_DISP, MPI_Put(value, 1, MPI_INT, peer, -1, 1, MPI_INT, win));
    ASSERT_EQ(MPI_ERR_COUNT, MPI_Put(value, -1, MPI_INT, peer, 0, -1, MPI_INT, win));
    ASSERT_EQ(MPI_ERR_TYPE, MPI_Put(value, 2, MPI_INT, peer, 0, 1, MPI_INT, win));
    ASSERT_EQ(MPI_ERR_TYPE, MPI_Put(value, 1, MPI_DATATYPE_NULL, peer, 0, 1, MPI_INT, win));
    ASSERT_EQ(MPI_ERR_TYPE, MPI_Compare_and_swap(value, value, value, MPI_FLOAT, peer, 0, win));
    ASSERT_EQ(MPI_ERR_OP, MPI_Fetch_and_op(value, value + 2, MPI_FLOAT, peer, 0, MPI_BOR, win));
    ASSERT_EQ(MPI_ERR_OP, MPI_Fetch_and_op(value, value + 2, MPI_2REAL, peer, 0, MPI_SUM, win));
    ASSERT_EQ(MPI_ERR_OP, MPI_Accumulate(value, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_NO_OP, win));
    ASSERT_EQ(MPI_ERR_LOCKTYPE, MPI_Win_lock(-7, peer, 0, win));
    ASSERT_EQ(MPI_ERR_ASSERT, MPI_Win_fence(1 << 20, win));
    ASSERT_EQ(MPI_ERR_GROUP, MPI_Win_post(MPI_GROUP_NULL, 0, win));
    ASSERT_EQ(MPI_ERR_RMA_SYNC, MPI_Win_unlock(peer, win));
    ASSERT_EQ(MPI_ERR_RMA_FLAVOR, MPI_Win_attach(win, value, sizeof value));
    ASSERT_EQ(MPI_SUCCESS, MPI_Put(value, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, win));
    MPI_Win_fence(0, win);
    for (int i = 0; i < CELLS; i++)
        ASSERT_EQ(stamp(me, i), cells[i]);
    MPI_Win_free(&win);
}

TEST a_bad_size_on_one_rank_fails_on_all(void)
{
    MPI_Win win;
    void *base;

    start_mpi();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    ASSERT_EQ(me == 1 ? MPI_ERR_SIZE : MPI_ERR_ARG,
              MPI_Win_allocate(me == 1 ? -1 : 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    ASSERT_EQ(MPI_ERR_WIN, MPI_Win_fence(0, MPI_WIN_NULL));
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

SUITE(windows)
{
    RUN_TEST(a_window_on_a_new_communicator_follows_its_order);
    RUN_TEST(mistakes_get_their_class_and_change_nothing);
    RUN_TEST(a_bad_size_on_one_rank_fails_on_all);
}
