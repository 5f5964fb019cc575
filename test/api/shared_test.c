/* test/api/shared_test.c: a shared window is one block in rank order, mapped on every route. */
#include "test/api/support.h"

static size_t odd_sizes(int rank)
{
    return 4093 + 10 * (size_t)rank;
}

static size_t even_ranks_empty(int rank)
{
    return rank % 2 ? odd_sizes(rank) : 0;
}

static size_t only_the_last(int rank)
{
    return rank == last_rank() ? 4 : 0;
}

static size_t all_empty(int rank)
{
    (void)rank;
    return 0;
}

static void check_layout(size_t (*bytes_of)(int rank))
{
    const osc_win_options never = {.use_mapping = OSC_NEVER};
    osc_team *host;
    osc_win *win;
    char *mine;

    ASSERT_OK(osc_team_split_host(test_world(), &host));
    ASSERT_OK(osc_win_allocate_shared(host, bytes_of(me()), 1, &never, &mine, &win));
    ASSERT_OK(osc_team_free(host));
    ASSERT(query(win, me()).pointer == mine);
    assert_bytes(mine, bytes_of(me()), 0);
    fill_pattern(mine, bytes_of(me()), (uint64_t)me());
    ASSERT_OK(osc_fence(win, 0));

    uintptr_t place = (uintptr_t)query(win, 0).pointer;
    ASSERT_EQ(0, place % 64);
    for (int rank = 0; rank < ranks(); place += bytes_of(rank++)) {
        const osc_win_info info = query(win, rank);
        ASSERT_EQ(rank == me() ? OSC_ROUTE_SELF : OSC_ROUTE_MAPPED, info.route);
        ASSERT_EQ(bytes_of(rank), info.bytes);
        ASSERT_EQ(place, (uintptr_t)info.pointer);
        if (info.bytes > 0)
            assert_pattern(info.pointer, info.bytes, (uint64_t)rank);
    }
    ASSERT_OK(osc_win_free(win));
}

TEST parts_follow_each_other_even_when_empty(void)
{
    check_layout(odd_sizes);
    check_layout(even_ranks_empty);
    check_layout(only_the_last);
    check_layout(all_empty);
    PASS();
}

TEST stores_and_operations_reach_the_same_memory(void)
{
    const int64_t stamp = 100 + me();
    int64_t *cells, seen;
    osc_win *win;

    ASSERT_OK(osc_win_allocate_shared(test_world(), 3 * WORD, WORD, NULL, &cells, &win));
    ASSERT_OK(osc_lock_all(win, 0));
    ((int64_t *)query(win, right()).pointer)[0] = stamp;
    ASSERT_OK(osc_put(win, right(), 1, &stamp, WORD));
    ASSERT_OK(osc_accumulate(win, 0, 2, &stamp, 1, OSC_INT64, OSC_MAX));
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_put, win, 0, 3, &stamp, WORD); /* the next rank's part */
    settle(win);
    assert_run(cells, 2, 1, 100 + left(), 0);
    ASSERT_EQ(100 + last_rank(), cells[2 - 3 * me()]);
    ASSERT_OK(osc_get(win, right(), 0, &seen, WORD));
    ASSERT_OK(osc_unlock_all(win));
    ASSERT_EQ(stamp, seen);
    ASSERT_EQ(0, osc_win_get_stats(win).messages);
    ASSERT_OK(osc_win_free(win));
    PASS();
}

SUITE(shared)
{
    RUN_TEST(parts_follow_each_other_even_when_empty);
    RUN_TEST(stores_and_operations_reach_the_same_memory);
}
