/* test/api/post_start_test.c: posts and starts pair up, back to back, for empty, own and
 * ever-changing groups. */
#include "test/api/support.h"

enum { ROUNDS = 42, BLANK = -1 };
typedef enum link_kind { UNLINKED, SILENT /* in the groups, but no operation */, PUTS } link_kind;

/* A pattern that every rank can work out, with no barrier between rounds. */
static link_kind link_of(int round, int origin, int target)
{
    const int index = (round * ranks() + origin) * ranks() + target;
    uint64_t state = (uint64_t)index;

    switch (round % 6) {
    case 0:
        return UNLINKED;
    case 1:
        return origin == target ? PUTS : UNLINKED;
    case 2:
        return PUTS;
    default:
        return (link_kind)(test_random(&state) % 3);
    }
}

/* Lists the partners in descending order, and spoils the list as soon as the call returns. */
static void open_epoch(osc_win *win, int round, bool exposure, int mode)
{
    int *group = zeroed((size_t)ranks() * sizeof *group);
    size_t count = 0;

    for (int rank = last_rank(); rank >= 0; rank--)
        if ((exposure ? link_of(round, rank, me()) : link_of(round, me(), rank)) != UNLINKED)
            group[count++] = rank;
    ASSERT_OK((exposure ? osc_post : osc_start)(win, count > 0 ? group : NULL, count, mode));
    memset(group, 0xff, count * sizeof *group);
    free(group);
}

static void one_round(window w, int round)
{
    int64_t *cells = w.base;
    const int64_t value = 100 * round + me();
    const int nocheck = round % 9 == 5 ? OSC_MODE_NOCHECK : 0;

    /* While one rank is late, the others run ahead. Their puts must wait for its post. */
    describe("round %d", round);
    fill_run(cells, (size_t)ranks(), 1, BLANK, 0);
    if (round / 4 % ranks() == me())
        test_sleep(0.001);
    assert_run(cells, (size_t)ranks(), 1, BLANK, 0);

    open_epoch(w.win, round, true, nocheck);
    if (nocheck)
        barrier();
    open_epoch(w.win, round, false, nocheck);
    for (int rank = 0; rank < ranks(); rank++)
        if (link_of(round, me(), rank) == PUTS)
            ASSERT_OK(osc_put(w.win, rank, (size_t)me(), &value, WORD));
    ASSERT_OK(osc_complete(w.win));
    if (round % 5 < 4)
        ASSERT_OK(osc_wait(w.win));
    else
        for (bool done = false; !done;)
            ASSERT_OK(osc_test(w.win, &done));
    for (int rank = 0; rank < ranks(); rank++)
        ASSERT_EQ(link_of(round, rank, me()) == PUTS ? 100 * round + rank : BLANK, cells[rank]);
}

MEMORY_TEST(changing_groups_pair_up_without_barriers)
{
    const window w = open_window(kind, (size_t)ranks() * WORD, WORD);

    for (int round = 0; round < ROUNDS; round++)
        one_round(w, round);
    close_window(w);
}

/* Complete frees the origin's buffers, and wait means that all the data is in place. */
MEMORY_TEST(large_transfers_finish_with_the_epoch)
{
    enum { WORDS = 30000 };
    static int64_t buffer[WORDS];
    const window w = open_window(kind, sizeof buffer, WORD);
    const int origin = left(), target = right();

    fill_run(buffer, WORDS, 1, me(), 1);
    ASSERT_OK(osc_post(w.win, &origin, 1, OSC_MODE_NOSTORE));
    ASSERT_OK(osc_start(w.win, &target, 1, 0));
    ASSERT_OK(osc_put(w.win, target, 0, buffer, sizeof buffer));
    ASSERT_OK(osc_complete(w.win));
    fill_run(buffer, WORDS, 1, BLANK, 0);
    ASSERT_OK(osc_wait(w.win));
    assert_run(w.base, WORDS, 1, origin, 1);

    ASSERT_OK(osc_post(w.win, &origin, 1, OSC_MODE_NOSTORE | OSC_MODE_NOPUT));
    ASSERT_OK(osc_start(w.win, &target, 1, 0));
    ASSERT_OK(osc_get(w.win, target, 0, buffer, sizeof buffer));
    ASSERT_OK(osc_complete(w.win));
    ASSERT_OK(osc_wait(w.win));
    fill_run(w.base, WORDS, 1, BLANK, 0);
    assert_run(buffer, WORDS, 1, me(), 1);
    close_window(w);
}

MEMORY_TEST(test_is_false_until_the_origin_completes)
{
    const window w = open_window(kind, WORD, WORD);
    const int origin = left(), target = right();
    const int64_t value = 100 + me();
    bool done = true;

    ASSERT_OK(osc_post(w.win, &origin, 1, 0));
    ASSERT_OK(osc_start(w.win, &target, 1, 0));
    ASSERT_OK(osc_put(w.win, target, 0, &value, WORD));
    ASSERT_OK(osc_flush(w.win, target));
    barrier();
    ASSERT_OK(osc_test(w.win, &done));
    ASSERT(!done);
    barrier();
    ASSERT_OK(osc_complete(w.win));
    while (!done)
        ASSERT_OK(osc_test(w.win, &done));
    ASSERT_EQ(100 + origin, *(int64_t *)w.base);
    close_window(w);
}

SUITE(post_start)
{
    RUN_TEST(changing_groups_pair_up_without_barriers);
    RUN_TEST(large_transfers_finish_with_the_epoch);
    RUN_TEST(test_is_false_until_the_origin_completes);
}
