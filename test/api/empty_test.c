/* test/api/empty_test.c: empty windows and empty transfers synchronise and move nothing. */
#include "test/api/support.h"

enum { UNTOUCHED = 77 };

static int64_t sink = UNTOUCHED;

/* `count` of `type` is no data at all, so the displacement and the buffers do not matter. */
static void move_nothing(osc_win *win, size_t disp, size_t count, osc_type type, int64_t *buffer)
{
    const osc_remote_buffer there = osc_remote(right(), disp, count, type);
    const osc_local_buffer here = osc_local(buffer, count, type);
    osc_request *requests[4];

    ASSERT_OK(osc_put(win, right(), disp, buffer, 0));
    ASSERT_OK(osc_get(win, right(), disp, buffer, 0));
    ASSERT_OK(osc_accumulate(win, right(), disp, buffer, 0, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_get_accumulate(win, right(), disp, buffer, buffer, 0, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_put_typed(win, there, here, &requests[0]));
    ASSERT_OK(osc_get_typed(win, there, here, &requests[1]));
    ASSERT_OK(osc_accumulate_typed(win, there, here, OSC_SUM, &requests[2]));
    ASSERT_OK(osc_get_accumulate_typed(win, there, here, here, OSC_SUM, &requests[3]));
    ASSERT_OK(osc_request_wait_all(requests, LENGTH(requests)));
}

static void move_nothing_every_way(osc_win *win)
{
    osc_type no_blocks, empty_blocks;

    ASSERT_OK(osc_type_contiguous(0, OSC_INT64, &no_blocks));
    ASSERT_OK(osc_type_vector(3, 0, 2, OSC_INT64, &empty_blocks));
    move_nothing(win, 0, 0, OSC_INT64, &sink);
    move_nothing(win, SIZE_MAX, 0, OSC_INT64, NULL);
    move_nothing(win, 0, 1, no_blocks, &sink);
    move_nothing(win, 1000, 5, empty_blocks, &sink);
    osc_type_free(empty_blocks);
    osc_type_free(no_blocks);
}

static void check_every_epoch(window w)
{
    const int origin = left(), target = right();

    ASSERT_OK(osc_lock(w.win, target, OSC_LOCK_EXCLUSIVE, 0));
    ASSERT_OK(osc_unlock(w.win, target));
    ASSERT_OK(osc_lock_all(w.win, 0));
    move_nothing_every_way(w.win);
    ASSERT_OK(osc_unlock_all(w.win));
    barrier();
    ASSERT_OK(osc_post(w.win, &origin, 1, 0));
    ASSERT_OK(osc_start(w.win, &target, 1, 0));
    move_nothing_every_way(w.win);
    ASSERT_OK(osc_complete(w.win));
    ASSERT_OK(osc_wait(w.win));
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOPRECEDE));
    move_nothing_every_way(w.win);
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOSUCCEED));
    ASSERT_EQ(UNTOUCHED, sink);
}

MEMORY_TEST(a_window_without_memory_synchronises)
{
    const window w = open_window(kind, 0, 1 + WORD * (size_t)me());

    check_every_epoch(w);
    ASSERT_EQ(0, query(w.win, right()).bytes);
    close_window(w);
}

MEMORY_TEST(ranks_without_memory_reach_the_one_with_some)
{
    const size_t words = me() == last_rank() ? (size_t)ranks() : 0;
    const window w = open_window(kind, words * WORD, words > 0 ? WORD : 1);
    const int64_t value = 10 + me();

    check_every_epoch(w);
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOPRECEDE));
    ASSERT_OK(osc_accumulate(w.win, last_rank(), (size_t)me(), &value, 1, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOSUCCEED));
    assert_run(w.base, words, 1, 10, 1);
    close_window(w);
}

SUITE(empty)
{
    RUN_TEST(a_window_without_memory_synchronises);
    RUN_TEST(ranks_without_memory_reach_the_one_with_some);
}
