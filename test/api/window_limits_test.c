/* test/api/window_limits_test.c: very many windows, and very large ones. */
#include "test/api/support.h"

TEST two_thousand_windows_work_at_once(void)
{
    enum { WINDOWS = 2000 };
    static window all[WINDOWS];
    static int64_t stamps[WINDOWS];

    fill_run(stamps, WINDOWS, 1, me(), 100);
    for (size_t i = 0; i < WINDOWS; i++) {
        all[i] = open_window(i % 4 ? ALLOCATED : PRIVATE, WORD, WORD);
        ASSERT_OK(osc_lock(all[i].win, right(), OSC_LOCK_EXCLUSIVE, 0));
    }
    for (size_t i = 0; i < WINDOWS; i++)
        ASSERT_OK(osc_put(all[i].win, right(), 0, &stamps[i], WORD));
    for (size_t i = 0; i < WINDOWS; i++)
        ASSERT_OK(osc_unlock(all[i].win, right()));
    barrier();
    for (size_t k = 0; k < WINDOWS; k++) {
        const size_t i = k * 7 % WINDOWS; /* not in the order they were made */
        ASSERT_EQ(left() + 100 * (int)i, *(int64_t *)all[i].base);
        close_window(all[i]);
    }
    PASS();
}

/* One rank uses up its windows alone. That fails the world's next window on every rank. */
TEST running_out_of_windows_is_an_error(void)
{
    enum { LIMIT = 16384 };
    static osc_win *all[LIMIT];
    const size_t hoarded = me() == last_rank() ? LIMIT : 0;
    osc_team *alone;
    osc_win *extra;

    ASSERT_OK(osc_team_split(test_world(), me(), 0, &alone));
    for (size_t i = 0; i < hoarded; i++)
        ASSERT_OK(osc_win_create_dynamic(alone, NULL, &all[i]));
    if (hoarded > 0) {
        ASSERT_REFUSED(OSC_ERR_LIMIT, osc_win_create_dynamic, alone, NULL, &extra);
        ASSERT_MENTIONS("16384");
    }
    ASSERT(osc_win_create(test_world(), NULL, 0, 1, NULL, &extra) != OSC_OK);
    if (hoarded > 0)
        ASSERT_OK(osc_win_free(all[0]));
    close_locked(open_locked(ALLOCATED, WORD, WORD));
    for (size_t i = 1; i < hoarded; i++)
        ASSERT_OK(osc_win_free(all[i]));
    ASSERT_OK(osc_team_free(alone));
    PASS();
}

/* Only a few pages are touched. An offset cut to 32 bits would land in the window's first MiB. */
MEMORY_TEST(offsets_beyond_4_gib_reach_their_place)
{
    enum { RUN = 20000 };
    const size_t far = 4 * GIB / WORD, words = far + MIB / WORD;
    const window w = open_locked(kind, me() == last_rank() ? words * WORD : 0, WORD);
    static int64_t run[RUN], back[RUN];
    const int64_t pair[2] = {5, 6}, *cells = w.base;
    int64_t old = 0;

    ASSERT_EQ(words * WORD, query(w.win, last_rank()).bytes);
    if (me() == 0) {
        osc_type leap = strided_words(2, far + 1);
        fill_run(run, RUN, 1, 100, 1);
        ASSERT_OK(osc_put(w.win, last_rank(), far - RUN / 2, run, sizeof run));
        ASSERT_OK(osc_put(w.win, last_rank(), words - 1, pair, WORD));
        ASSERT_OK(osc_accumulate_typed(w.win, osc_remote(last_rank(), RUN, 1, leap),
                                       osc_local(pair, 2, OSC_INT64), OSC_SUM, NULL));
        ASSERT_OK(osc_flush(w.win, last_rank()));
        ASSERT_OK(osc_fetch_and_op(w.win, last_rank(), words - 1, pair, &old, OSC_INT64, OSC_SUM));
        ASSERT_OK(osc_get(w.win, last_rank(), far - RUN / 2, back, sizeof back));
        ASSERT_OK(osc_flush(w.win, last_rank()));
        ASSERT_EQ(5, old);
        assert_run(back, RUN, 1, 100, 1);
        ASSERT_REFUSED(OSC_ERR_RANGE, osc_put, w.win, last_rank(), words, pair, WORD);
        ASSERT_MENTIONS("4296015872");
        osc_type_free(leap);
    }
    settle(w.win);
    if (me() == last_rank()) {
        assert_run(cells + far - RUN / 2, RUN, 1, 100, 1);
        assert_run(cells + RUN, 2, far + 1, 5, 1);
        ASSERT_EQ(10, cells[words - 1]);
        assert_run(cells, RUN, 1, 0, 0);
        assert_run(cells + RUN + 1, MIB / WORD - RUN, 1, 0, 0);
    }
    close_locked(w);
}

SUITE(window_limits)
{
    RUN_TEST(two_thousand_windows_work_at_once);
    RUN_TEST(running_out_of_windows_is_an_error);
    RUN_TEST(offsets_beyond_4_gib_reach_their_place);
}
