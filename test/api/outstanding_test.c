/* test/api/outstanding_test.c: operations return without waiting for their target, go inline, and
 * take no more messages than they must. */
#define _POSIX_C_SOURCE 200809L
#include "test/api/support.h"

#include <signal.h>
#include <unistd.h>

enum { ORIGIN = 0, TARGET = 1, TILE = 1 << 18, TILES = 4, COUNTER = TILE * TILES, FLOOD = 6000 };

static const osc_win_options atomics = {.hardware_atomics = true};

/* Collective. The origin makes its calls while the target is stopped, so one that waited for it
 * would never return. */
static void while_the_target_is_stopped(osc_win *win, void (*calls)(osc_win *))
{
    const pid_t target = (pid_t)value_at_rank(TARGET, (uint64_t)getpid());

    settle(win);
    if (me() == ORIGIN) {
        ASSERT_EQ(0, kill(target, SIGSTOP));
        calls(win);
        ASSERT_EQ(0, kill(target, SIGCONT));
    }
    settle(win);
}

static int64_t tiles[TILES][TILE], fetched[TILES];

static void move_tiles(osc_win *win)
{
    ASSERT_OK(osc_get(win, TARGET, 0, tiles[0], sizeof *tiles));
    ASSERT_OK(osc_get(win, TARGET, COUNTER, fetched, WORD));
    ASSERT_OK(osc_put_notify(win, TARGET, TILE, tiles[1], sizeof *tiles, 0));
    ASSERT_OK(osc_accumulate(win, TARGET, 2 * TILE, tiles[2], TILE, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_get(win, TARGET, 3 * TILE, tiles[3], sizeof *tiles));
    ASSERT_OK(osc_notify(win, TARGET, 0));
}

MEMORY_TEST(long_operations_do_not_wait)
{
    const window w = open_locked(kind, (COUNTER + 1) * WORD, WORD);
    int64_t *cells = w.base;

    fill_run(cells, COUNTER + 1, 1, 0, 1);
    fill_run(&tiles[0][0], COUNTER, 1, 7, 0);
    while_the_target_is_stopped(w.win, move_tiles);
    if (me() == ORIGIN) {
        assert_run(tiles[0], TILE, 1, 0, 1);
        assert_run(tiles[3], TILE, 1, 3 * TILE, 1);
        ASSERT_EQ(COUNTER, fetched[0]);
    } else {
        ASSERT_OK(osc_counter_wait(w.win, 0, 2, 0));
        assert_run(cells + TILE, TILE, 1, 7, 0);
        assert_run(cells + 2 * TILE, TILE, 1, 2 * TILE + 7, 1);
    }
    close_locked(w);
}

/* None of these commute, and one is not among UCX's atomics. The operand is reused at once. */
static void fetch_in_turn(osc_win *win)
{
    const int64_t expected = 15;
    int64_t value = 5;

    ASSERT_OK(osc_fetch_and_op(win, TARGET, 0, &value, &fetched[0], OSC_INT64, OSC_SUM));
    value = 3;
    ASSERT_OK(osc_fetch_and_op(win, TARGET, 0, &value, &fetched[1], OSC_INT64, OSC_PROD));
    value = 100;
    ASSERT_OK(osc_compare_and_swap(win, TARGET, 0, &expected, &value, &fetched[2], OSC_INT64));
    value = 1;
    ASSERT_OK(osc_accumulate(win, TARGET, 0, &value, 1, OSC_INT64, OSC_BOR));
    ASSERT_OK(osc_fetch_and_op(win, TARGET, 0, NULL, &fetched[3], OSC_INT64, OSC_NO_OP));
}

MEMORY_TEST(fetching_atomics_do_not_wait_and_keep_their_order)
{
    const int64_t expected[TILES] = {0, 5, 15, 101};
    const window w = open_locked_with(kind, WORD, WORD, &atomics);

    while_the_target_is_stopped(w.win, fetch_in_turn);
    if (me() == ORIGIN)
        ASSERT_MEM_EQ(expected, fetched, sizeof expected);
    close_locked(w);
}

MEMORY_TEST(a_short_put_under_a_lock_takes_one_message)
{
    const osc_win_options options = {.coalesce = OSC_ALWAYS}; /* or a slow turn would send early */
    const window w = open_window_with(kind, WORD, WORD, &options);
    const int64_t stamp = 42;

    ASSERT_OK(osc_lock(w.win, right(), OSC_LOCK_EXCLUSIVE, 0));
    ASSERT_OK(osc_put(w.win, right(), 0, &stamp, WORD));
    ASSERT_OK(osc_unlock(w.win, right()));
    ASSERT_EQ(query(w.win, right()).route != OSC_ROUTE_MAPPED, osc_win_get_stats(w.win).messages);
    barrier();
    ASSERT_EQ(stamp, *(int64_t *)w.base);
    close_window(w);
}

static const osc__engine *real_engine;
static int engine_calls;

static osc_status count_operation(const char *name, osc_win *win, const osc__operation *operation)
{
    engine_calls++;
    return real_engine->operate(name, win, operation);
}

/* Both ranks flood each other, so the progress thread keeps taking the worker and the batch. */
static void flood(memory kind, const osc_win_options *options)
{
    const window w = open_locked_with(kind, (2 * FLOOD + 1) * WORD, WORD, options);
    int64_t *cells = w.base, *out = tiles[0], *back = tiles[1];
    const int64_t one = 1;
    osc__engine counting = *(real_engine = w.win->engine);

    fill_run(cells + FLOOD, FLOOD, 1, me(), 2);
    fill_run(out, FLOOD, 1, me(), 3);
    settle(w.win);
    counting.operate = count_operation;
    w.win->engine = &counting;
    engine_calls = 0;
    for (size_t i = 0; i < FLOOD; i++) {
        ASSERT_OK(osc_put(w.win, right(), i, &out[i], WORD));
        ASSERT_OK(osc_get(w.win, right(), FLOOD + i, &back[i], WORD));
        ASSERT_OK(osc_accumulate(w.win, right(), 2 * FLOOD, &one, 1, OSC_INT64, OSC_SUM));
    }
    w.win->engine = real_engine;
    settle(w.win);
    assert_run(cells, FLOOD, 1, left(), 3);
    assert_run(back, FLOOD, 1, right(), 2);
    ASSERT_EQ(FLOOD, cells[2 * FLOOD]);
    close_locked(w);
}

MEMORY_TEST(floods_go_inline)
{
    flood(kind, NULL);
    ASSERT(engine_calls < FLOOD);
    flood(kind, &atomics);
    if (test_expected_route(right(), kind == ALLOCATED) != OSC_ROUTE_MESSAGE)
        ASSERT(engine_calls < FLOOD);
}

TEST idle_windows_leave_the_list_that_waits_sweep(void)
{
    enum { WINDOWS = 200 };
    const osc_win_options options = by_message();
    osc__job *job = test_world()->job;
    window windows[WINDOWS];
    int listed = 0;

    for (int i = 0; i < WINDOWS; i++)
        windows[i] = open_locked_with(ALLOCATED, WORD, WORD, &options);
    for (int i = 0; i < WINDOWS; i++) {
        ASSERT_OK(osc_put_notify(windows[i].win, right(), 0, "x", 1, 0));
        ASSERT_OK(osc_progress(test_world()));
    }
    pthread_mutex_lock(&job->lock);
    OSC__FOR_EACH (link, &job->gathering)
        listed++;
    pthread_mutex_unlock(&job->lock);
    ASSERT(listed <= OSC__MOST_IDLE_SWEEPS);
    for (int i = 0; i < WINDOWS; i++)
        close_locked(windows[i]);
}

SUITE(outstanding)
{
    RUN_TEST(long_operations_do_not_wait);
    RUN_TEST(fetching_atomics_do_not_wait_and_keep_their_order);
    RUN_TEST(a_short_put_under_a_lock_takes_one_message);
    RUN_TEST(floods_go_inline);
    RUN_TEST(idle_windows_leave_the_list_that_waits_sweep);
}
