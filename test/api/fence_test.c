/* test/api/fence_test.c: a fence keeps epochs apart under any true assertion, and after a flood. */
#include "test/api/support.h"

/* One epoch of puts, then one of gets. The bits of `round` pick which true assertions are made. One
 * rank is late each round: nothing may reach its window before it has called the fence. */
static void short_epochs(window w, int round)
{
    volatile int64_t *cell = w.base;
    const int noprecede = round & 1 ? OSC_MODE_NOPRECEDE : 0;
    const int nostore = round & 2 ? OSC_MODE_NOSTORE : 0;
    const int noput = round & 4 ? OSC_MODE_NOPUT : 0;
    const int nosucceed = round & 8 ? OSC_MODE_NOSUCCEED : 0;
    const int64_t value = 100 * (round + 1) + me();
    int64_t back = 0;

    describe("round %d", round);
    *cell = -1;
    if (round / 2 % ranks() == me())
        test_sleep(0.002);
    ASSERT_EQ(-1, *cell);
    ASSERT_OK(osc_fence(w.win, noprecede));
    ASSERT_OK(osc_put(w.win, right(), 0, &value, WORD));
    ASSERT_OK(osc_fence(w.win, nostore | noput));
    ASSERT_EQ(value - me() + left(), *cell);
    ASSERT_OK(osc_get(w.win, right(), 0, &back, WORD));
    ASSERT_OK(osc_fence(w.win, nostore | nosucceed));
    ASSERT_EQ(value, back);
}

MEMORY_TEST(true_assertions_change_no_result)
{
    const window w = open_window(kind, WORD, WORD);

    for (int round = 0; round < 16; round++)
        short_epochs(w, round);
    ASSERT(test_used_expected_route(w.win, right(), kind == ALLOCATED));
    close_window(w);
}

/* Every rank floods rank 0. In the next epoch each reads what the others wrote. */
MEMORY_TEST(a_flood_is_complete_for_third_parties)
{
    enum { FLOOD = 40000, SUMS = 8 };
    static int64_t values[FLOOD], back[FLOOD + SUMS];
    const window w = open_window(kind, sizeof back, WORD);
    const int64_t one = 1;

    fill_run(values, FLOOD, 1, 1, 3);
    memset(back, 0, sizeof back);
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOPRECEDE));
    for (size_t i = (size_t)me(); i < FLOOD; i += (size_t)ranks()) {
        ASSERT_OK(osc_put(w.win, 0, i, &values[i], WORD));
        ASSERT_OK(osc_accumulate(w.win, 0, FLOOD + i % SUMS, &one, 1, OSC_INT64, OSC_SUM));
    }
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOPUT));
    ASSERT_OK(osc_get(w.win, 0, 0, back, sizeof back));
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOSUCCEED));
    assert_run(back, FLOOD, 1, 1, 3);
    assert_run(back + FLOOD, SUMS, 1, FLOOD / SUMS, 0);
    close_window(w);
}

/* One rank's large put is still arriving when another, an epoch ahead, overwrites its last word. */
MEMORY_TEST(a_later_epoch_never_overtakes_an_earlier_one)
{
    enum { WORDS = 30000 };
    static int64_t large[WORDS];
    const window w = open_window(kind, sizeof large, WORD);
    const int64_t *cells = w.base;

    for (int64_t round = 1; round <= 6; round++) {
        const int64_t small = -round;
        fill_run(large, WORDS, 1, round, 1);
        ASSERT_OK(osc_fence(w.win, 0));
        if (me() == (round + 1) % ranks())
            ASSERT_OK(osc_put(w.win, 0, 0, large, sizeof large));
        ASSERT_OK(osc_fence(w.win, 0));
        if (me() == round % ranks())
            ASSERT_OK(osc_put(w.win, 0, WORDS - 1, &small, WORD));
        ASSERT_OK(osc_fence(w.win, 0));
        if (me() == 0) {
            ASSERT_EQ(small, cells[WORDS - 1]);
            assert_run(cells, WORDS - 1, 1, round, 1);
        }
    }
    close_window(w);
}

MEMORY_TEST(a_flush_completes_operations_inside_the_epoch)
{
    const window w = open_window(kind, WORD, WORD);
    const int64_t value = 100 + me();
    int64_t back = 0;

    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOPRECEDE));
    ASSERT_OK(osc_put(w.win, right(), 0, &value, WORD));
    ASSERT_OK(osc_flush(w.win, right()));
    ASSERT_OK(osc_get(w.win, right(), 0, &back, WORD));
    ASSERT_OK(osc_flush_local(w.win, right()));
    ASSERT_EQ(value, back);
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOSUCCEED));
    close_window(w);
}

/* A fence opens no epoch unless operations follow, so a lock may come next. */
MEMORY_TEST(a_lock_may_follow_a_fence)
{
    const window w = open_window(kind, WORD, WORD);

    for (int64_t value = 7; value < 10; value++) {
        int64_t back = 0;
        ASSERT_OK(osc_fence(w.win, 0));
        ASSERT_OK(osc_put(w.win, right(), 0, &value, WORD));
        ASSERT_OK(osc_fence(w.win, 0));
        barrier();
        ASSERT_OK(osc_lock(w.win, left(), OSC_LOCK_SHARED, 0));
        ASSERT_OK(osc_get(w.win, left(), 0, &back, WORD));
        ASSERT_OK(osc_unlock(w.win, left()));
        ASSERT_EQ(value, back);
        barrier();
    }
    close_window(w);
}

SUITE(fence)
{
    RUN_TEST(true_assertions_change_no_result);
    RUN_TEST(a_flood_is_complete_for_third_parties);
    RUN_TEST(a_later_epoch_never_overtakes_an_earlier_one);
    RUN_TEST(a_flush_completes_operations_inside_the_epoch);
    RUN_TEST(a_lock_may_follow_a_fence);
}
