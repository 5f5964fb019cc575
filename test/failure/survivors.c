/* test/failure/survivors.c: a window to fail on, and what survivors must still be able to do. */
#include "test/failure/survivors.h"

enum { MOST_RANKS = 16, WINDOW_IS_OPEN = 15 };

void set_timeout(double seconds)
{
    test_world()->job->settings.options.timeout = seconds;
}

osc_win *open_window(int64_t **cells)
{
    int64_t *base;
    osc_win *win;

    ASSERT_OK(osc_win_allocate(test_world(), WINDOW_BYTES, WORD, NULL, &base, &win));
    if (cells != NULL)
        *cells = base;
    job_meet(test_world(), WINDOW_IS_OPEN, osc_size(test_world()));
    return win;
}

void hold_lock(osc_win *win, int rank, osc_lock_kind kind)
{
    int64_t word;

    ASSERT_OK(osc_lock(win, rank, kind, 0));
    ASSERT_OK(osc_get(win, rank, 0, &word, WORD));
    ASSERT_OK(osc_flush(win, rank));
}

osc_status add_under_lock(osc_win *win, int rank, osc_lock_kind kind)
{
    static const int64_t one = 1;
    const osc_status locked = osc_lock(win, rank, kind, 0);

    if (locked != OSC_OK)
        return locked;
    const osc_status added = osc_accumulate(win, rank, 0, &one, 1, OSC_INT64, OSC_SUM);
    const osc_status unlocked = osc_unlock(win, rank);
    return added != OSC_OK ? added : unlocked;
}

void work_together(const int *ranks, int count)
{
    int64_t one = 1, sum, *cell;
    osc_team *team;
    osc_win *win;

    ASSERT_OK(osc_team_create(test_world(), ranks, (size_t)count, 0, &team));
    ASSERT_OK(osc_allreduce(team, &one, &sum, 1, OSC_INT64, OSC_SUM));
    ASSERT_EQ(count, sum);
    ASSERT_OK(osc_win_allocate(team, WORD, WORD, NULL, &cell, &win));
    for (int rank = 0; rank < count; rank++)
        ASSERT_OK(add_under_lock(win, rank, OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ(count, *cell);
    ASSERT_OK(osc_win_free(win));
    ASSERT_OK(osc_team_free(team));
}

static void write_and_read_back(osc_win *win, int rank)
{
    const size_t cell = WORDS - 1 - (size_t)job_rank();
    const int64_t stamp = 1000 + rank;
    int64_t found = 0;

    ASSERT_OK(osc_lock(win, rank, OSC_LOCK_SHARED, OSC_MODE_NOCHECK)); /* it may be poisoned */
    ASSERT_OK(osc_put(win, rank, cell, &stamp, WORD));
    ASSERT_OK(osc_flush(win, rank));
    ASSERT_OK(osc_get(win, rank, cell, &found, WORD));
    ASSERT_OK(osc_unlock(win, rank));
    ASSERT_EQ(stamp, found);
}

void carry_on_without(int victim, osc_win *win)
{
    int survivors[MOST_RANKS], count = 0;

    while (!osc_rank_failed(test_world(), victim))
        test_sleep(1e-3);
    for (int rank = 0; rank < osc_size(test_world()); rank++)
        if (rank != victim)
            survivors[count++] = rank;
    for (int i = 0; i < count && win != NULL; i++)
        write_and_read_back(win, survivors[i]);
    for (int i = 0; i < count; i++)
        ASSERT(!osc_rank_failed(test_world(), survivors[i]));
    work_together(survivors, count);
    if (win != NULL)
        ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_win_free(win));
    test_finalize(OSC_ERR_PEER_FAILED);
}

static osc_status make_window(osc_team *team, int flavour)
{
    static int64_t own;
    int64_t *base;
    osc_win *win;
    const osc_status status = flavour == 0 ? osc_win_allocate(team, WORD, WORD, NULL, &base, &win)
                              : flavour == 1
                                  ? osc_win_allocate_shared(team, WORD, WORD, NULL, &base, &win)
                              : flavour == 2 ? osc_win_create(team, &own, WORD, WORD, NULL, &win)
                                             : osc_win_create_dynamic(team, NULL, &win);

    return status != OSC_OK ? status : osc_win_free(win);
}

static osc_status make_team(osc_team *parent, int way)
{
    int everyone[MOST_RANKS];
    osc_team *team;

    for (int rank = 0; rank < MOST_RANKS; rank++)
        everyone[rank] = rank;
    const osc_status status =
        way == 0   ? osc_team_split(parent, 0, 0, &team)
        : way == 1 ? osc_team_split_host(parent, &team)
                   : osc_team_create(parent, everyone, (size_t)osc_size(parent), 1, &team);
    return status != OSC_OK ? status : osc_team_free(team);
}

osc_status call_collective(osc_team *team, int which)
{
    static int64_t mine, all[WORDS / 8];

    switch (which) {
    case 0:
        return osc_barrier(team);
    case 1:
        return osc_broadcast(team, osc_size(team) - 1, all, sizeof all);
    case 2:
        return osc_allgather(team, &mine, all, WORD);
    case 3:
        return osc_allreduce(team, &mine, all, 1, OSC_INT64, OSC_SUM);
    default:
        return which < 7 ? make_team(team, which - 4) : make_window(team, which - 7);
    }
}
