/* test/api/windows_test.c: making, querying and freeing allocated and created windows. */
#include "test/api/support.h"

static size_t unit_of(int rank)
{
    return 1 + 5 * (size_t)rank;
}

/* Every third rank has no memory. */
static size_t bytes_of(int rank)
{
    return rank % 3 == 1 ? 0 : unit_of(rank) * (size_t)(ranks() + rank);
}

MEMORY_TEST(sizes_and_units_may_differ_by_rank)
{
    const window w = open_locked(kind, bytes_of(me()), unit_of(me()));
    const unsigned char stamp = (unsigned char)(1 + me()), *cells = w.base;

    for (int rank = 0; rank < ranks(); rank++) {
        const osc_win_info info = query(w.win, rank);
        ASSERT_EQ(bytes_of(rank), info.bytes);
        ASSERT_EQ(unit_of(rank), info.disp_unit);
        ASSERT_REFUSED(OSC_ERR_RANGE, osc_put, w.win, rank, info.bytes / info.disp_unit, &stamp, 1);
        if (info.bytes == 0)
            continue;
        ASSERT_OK(osc_put(w.win, rank, (size_t)me(), &stamp, 1));
        ASSERT_EQ(test_expected_route(rank, kind == ALLOCATED), info.route);
        ASSERT_EQ(info.route == OSC_ROUTE_SELF || info.route == OSC_ROUTE_MAPPED,
                  info.pointer != NULL);
    }
    settle(w.win);
    for (size_t i = 0; i < bytes_of(me()); i++) {
        const size_t origin = i / unit_of(me());
        ASSERT_EQ(i % unit_of(me()) == 0 && origin < (size_t)ranks() ? origin + 1 : 0, cells[i]);
    }
    close_locked(w);
}

TEST allocated_memory_is_zeroed_and_aligned_after_reuse(void)
{
    static const size_t sizes[] = {1,     100, 100,     4096,    4097, 70000,
                                   70000, 3,   MIB + 1, MIB + 1, 5000};
    const window neighbour = open_window(ALLOCATED, 100, 1);

    fill_pattern(neighbour.base, 100, 1);
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        const size_t bytes = sizes[i] + (size_t)me();
        const window w = open_window(ALLOCATED, bytes, 1);
        describe("window %zu, %zu bytes", i, bytes);
        ASSERT_EQ(0, (uintptr_t)w.base % 64);
        ASSERT(query(w.win, me()).pointer == w.base);
        assert_bytes(w.base, bytes, 0);
        memset(w.base, 0xff, bytes);
        close_window(w);
    }
    assert_pattern(neighbour.base, 100, 1); /* giving pages back spared the window beside them */
    close_window(neighbour);
    PASS();
}

/* A window that takes a freed one's place must not inherit its counters, locks or epochs. */
MEMORY_TEST(a_new_window_starts_afresh)
{
    for (int64_t turn = 0; turn < 10; turn++) {
        const window w = open_window(kind, WORD, WORD);
        uint64_t count = 1;
        ASSERT_OK(osc_counter_value(w.win, 0, &count));
        ASSERT_EQ(0, count);
        ASSERT_EQ(0, osc_win_get_stats(w.win).eager_operations);
        barrier();
        ASSERT_OK(osc_lock(w.win, right(), OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_put_notify(w.win, right(), 0, &turn, WORD, 0));
        ASSERT_OK(osc_unlock(w.win, right()));
        ASSERT_OK(osc_counter_wait(w.win, 0, 1, PATIENCE));
        ASSERT_EQ(turn, *(int64_t *)w.base);
        close_window(w);
    }
}

TEST free_waits_for_ranks_that_still_use_the_window(void)
{
    const int64_t stamp = 42;
    int64_t cell = 0;
    osc_win *win;

    ASSERT_OK(osc_win_create(test_world(), &cell, WORD, WORD, NULL, &win));
    if (me() == last_rank()) {
        test_sleep(0.02);
        ASSERT_OK(osc_lock(win, 0, OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_put(win, 0, 0, &stamp, WORD));
        ASSERT_OK(osc_unlock(win, 0));
    }
    ASSERT_OK(osc_win_free(win));
    ASSERT_EQ(me() == 0 ? stamp : 0, cell);
    PASS();
}

/* The window starts at an odd place inside the block, and keeps what the block held. */
static void check_window_inside(char *block, size_t start, size_t bytes, bool osc_memory)
{
    char stamp = (char)(1 + me()), fetched[100];
    osc_win *win;

    fill_pattern(block + start, sizeof fetched, (uint64_t)me());
    block[start + bytes - 1] = block[start + bytes] = 0;
    ASSERT_OK(osc_win_create(test_world(), block + start, bytes, 1, NULL, &win));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_get(win, right(), 0, fetched, sizeof fetched));
    ASSERT_OK(osc_put(win, right(), bytes - 1, &stamp, 1));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT(test_used_expected_route(win, right(), osc_memory));
    ASSERT_OK(osc_win_free(win));
    assert_pattern(fetched, sizeof fetched, (uint64_t)right());
    assert_pattern(block + start, sizeof fetched, (uint64_t)me());
    ASSERT_EQ(1 + left(), block[start + bytes - 1]);
    ASSERT_EQ(0, block[start + bytes]);
}

TEST memory_from_osc_alloc_is_mapped(void)
{
    char *other, *block, *plain = zeroed(64 * KIB);

    ASSERT_OK(osc_alloc(test_world(), 1 + 5000 * (size_t)me(), &other));
    ASSERT_OK(osc_alloc(test_world(), 64 * KIB, &block));
    check_window_inside(block, 0, 64 * KIB - 1, true);
    ASSERT_OK(osc_free(test_world(), other));
    check_window_inside(block, 4099 + (size_t)me(), 9000, true);
    check_window_inside(plain, 4099 + (size_t)me(), 9000, false);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_free, test_world(), plain);
    ASSERT_OK(osc_free(test_world(), block));
    ASSERT_REFUSED(OSC_ERR_NO_MEMORY, osc_alloc, test_world(), (size_t)1 << 56, &block);
    free(plain);
    PASS();
}

/* The rank at fault gets the exact status. The others get some failure, and can go on. */
static void assert_all_failed(int culprit, osc_status expected, osc_status status)
{
    if (me() == culprit)
        ASSERT_EQ(expected, status);
    ASSERT(status != OSC_OK);
    ASSERT_CONTAINS("osc_win_", test_last_error());
    close_window(open_window(ALLOCATED, WORD, WORD));
}

TEST when_one_rank_fails_all_fail(void)
{
    osc_team *world = test_world();
    int64_t cell, *base;
    osc_win *win;

    for (int culprit = 0; culprit < ranks(); culprit += (ranks() > 3 ? 5 : 1)) {
        const bool guilty = me() == culprit;
        const size_t bytes = guilty ? (size_t)1 << 56 : WORD;
        describe("rank %d at fault", culprit);
        assert_all_failed(culprit, OSC_ERR_NO_MEMORY,
                          osc_win_allocate(world, bytes, 1, NULL, &base, &win));
        assert_all_failed(culprit, OSC_ERR_ARG,
                          osc_win_allocate(world, WORD, guilty ? 0 : 1, NULL, &base, &win));
        assert_all_failed(culprit, OSC_ERR_ARG,
                          osc_win_create(world, guilty ? NULL : &cell, WORD, 1, NULL, &win));
        const osc_win_options options = {.coalesce = (osc_use)(guilty ? 3 : 0)};
        assert_all_failed(culprit, OSC_ERR_ARG, osc_win_create_dynamic(world, &options, &win));
    }
    PASS();
}

TEST ranks_must_agree_on_counters_and_promises(void)
{
    const struct {
        const char *field;
        osc_win_options options;
    } odd[] = {{"notify_counters", {.notify_counters = 7}},
               {"no_locks", {.no_locks = true}},
               {"hardware_atomics", {.hardware_atomics = true}}};
    int64_t *base;
    osc_win *win;

    SKIP_WITHOUT_PEER();
    for (size_t i = 0; i < LENGTH(odd); i++) {
        ASSERT_REFUSED(OSC_ERR_ARG, osc_win_allocate, test_world(), WORD, WORD,
                       me() == last_rank() ? &odd[i].options : NULL, &base, &win);
        ASSERT_MENTIONS(odd[i].field);
    }
    const osc_win_options spelt_out = {.notify_counters = 64};
    close_window(open_window_with(ALLOCATED, WORD, WORD, me() == 0 ? &spelt_out : NULL));
    PASS();
}

SUITE(windows)
{
    RUN_TEST(sizes_and_units_may_differ_by_rank);
    RUN_TEST(allocated_memory_is_zeroed_and_aligned_after_reuse);
    RUN_TEST(a_new_window_starts_afresh);
    RUN_TEST(free_waits_for_ranks_that_still_use_the_window);
    RUN_TEST(memory_from_osc_alloc_is_mapped);
    RUN_TEST(when_one_rank_fails_all_fail);
    RUN_TEST(ranks_must_agree_on_counters_and_promises);
}
