/* test/diagnosis/slow.c: scenes for the profile and the trace, and for the tools' limits. */
#define _DEFAULT_SOURCE
#include "test/diagnosis/scenes.h"

#include <unistd.h>

static void one_rank_is_late(stage s)
{
    OSC_CHECK(osc_fence(s.win, 0));
    for (size_t i = 0; i < 5; i++)
        OSC_CHECK(osc_put(s.win, (s.rank + 1) % 3, 4 * i, data, sizeof data));
    if (s.rank == THIRD)
        usleep(1000 * 1000);
    OSC_CHECK(osc_fence(s.win, 0));
}

static void odd_name(stage s)
{
    OSC_CHECK(osc_win_set_name(s.win, "a\"b\\c\n%s \xc3\xa9 \xff"));
}

static void a_list(stage s)
{
    const int ranks[] = {s.rank, s.rank};
    const size_t disps[] = {0, 2};

    OSC_CHECK(osc_lock_all(s.win, 0));
    OSC_CHECK(osc_put_list(s.win, (osc_places){.ranks = ranks, .disps = disps, .count = 2}, data,
                           OSC_INT64));
    OSC_CHECK(osc_unlock_all(s.win));
}

static void many_calls(stage s)
{
    OSC_CHECK(osc_lock_all(s.win, 0));
    for (int i = 0; i < 170000 && s.rank == ORIGIN; i++)
        OSC_CHECK(osc_accumulate(s.win, ORIGIN, 0, data, 1, OSC_INT64, OSC_SUM));
    OSC_CHECK(osc_unlock_all(s.win));
}

const scene slow_scenes[] = {SCENE(one_rank_is_late), SCENE(odd_name), SCENE(a_list), {NULL, NULL}};
const scene long_scenes[] = {SCENE(many_calls), {NULL, NULL}};
