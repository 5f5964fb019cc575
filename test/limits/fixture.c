/* test/limits/fixture.c: checks that a window works, and that a job leaves nothing behind. */
#include "test/limits/fixture.h"

void assert_nothing_leaked(void)
{
    lift_limits();
    holdings_assert_as_noted();
}

void finish(void)
{
    ASSERT_OK(osc_finalize(world));
    assert_nothing_leaked();
}

osc_status allocate(size_t bytes, const osc_win_options *options, window *w)
{
    w->words = bytes / sizeof *w->cells;
    return osc_win_allocate(world, bytes, sizeof *w->cells, options, &w->cells, &w->win);
}

void assert_works(window w)
{
    const int me = osc_rank(world), ranks = osc_size(world), next = (me + 1) % ranks;
    const int64_t stamp = 100 + me;
    int64_t back[2] = {0, 0};

    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_OK(osc_put(w.win, next, w.words - 2, &stamp, sizeof stamp));
    ASSERT_OK(osc_accumulate(w.win, next, w.words - 1, &stamp, 1, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_fence(w.win, OSC_MODE_NOSUCCEED));
    ASSERT_EQ(100 + (me + ranks - 1) % ranks, w.cells[w.words - 2]);
    ASSERT_OK(osc_lock(w.win, next, OSC_LOCK_SHARED, 0));
    ASSERT_OK(osc_get(w.win, next, w.words - 2, back, sizeof back));
    ASSERT_OK(osc_unlock(w.win, next));
    ASSERT_EQ(stamp, back[0]);
    ASSERT_EQ(stamp, back[1]);
}

osc_route route_to(window w, int rank)
{
    osc_win_info info;

    ASSERT_OK(osc_win_query(w.win, rank, &info));
    return info.route;
}

void assert_route(size_t bytes, const osc_win_options *options, osc_route route)
{
    window w;

    ASSERT_OK(allocate(bytes, options, &w));
    assert_works(w);
    ASSERT_EQ(route, route_to(w, (job_rank() + 1) % osc_size(world)));
    ASSERT_OK(osc_win_free(w.win));
}
