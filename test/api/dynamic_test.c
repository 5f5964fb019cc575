/* test/api/dynamic_test.c: windows whose regions come and go, and whose range errors come late. */
#include "test/api/support.h"

enum { SLOT = 4 };
typedef int64_t slot[SLOT];

/* Slots that share pages. Each holds one region, which touches the next when it fills the slot. */
typedef struct arena {
    osc_win *win;
    size_t regions, remote;
    slot *cells, *model;
} arena;

static osc_win *open_dynamic(void)
{
    osc_win *win;

    ASSERT_OK(osc_win_create_dynamic(test_world(), NULL, &win));
    return win;
}

/* Even regions come back each round at the same address with another length. Odd ones stay. */
static size_t words_of(size_t region, size_t round)
{
    return 1 + (region / 2 + (region % 2 ? 0 : round)) % SLOT;
}

static int64_t value_of(int origin, size_t region, size_t round)
{
    return (int64_t)((region * 10 + round) * 100) + 10 * origin + 1;
}

static void attach_regions(arena a, size_t round)
{
    for (size_t k = 0; k < a.regions; k++) {
        const size_t r = k * 7919 % a.regions; /* not in address order */
        if (round > 0 && r % 2)
            continue;
        if (round > 0)
            ASSERT_OK(osc_win_detach(a.win, a.cells[r]));
        ASSERT_OK(osc_win_attach(a.win, a.cells[r], words_of(r, round) * WORD));
    }
}

static void update_regions(arena a, size_t round)
{
    slot *sent = zeroed(a.regions * sizeof(slot)), *back = zeroed(a.regions * sizeof(slot));
    const int64_t one = 1;

    for (size_t r = 0; r < a.regions; r++) {
        fill_run(sent[r], words_of(r, round), 1, value_of(me(), r, round), 1);
        ASSERT_OK(osc_put(a.win, right(), a.remote + r * sizeof(slot), sent[r],
                          words_of(r, round) * WORD));
    }
    ASSERT_OK(osc_flush(a.win, right()));
    for (size_t r = 0; r < a.regions; r++)
        ASSERT_OK(osc_get(a.win, right(), a.remote + r * sizeof(slot), back[r],
                          words_of(r, round) * WORD));
    ASSERT_OK(osc_flush(a.win, right()));
    ASSERT_MEM_EQ(sent, back, a.regions * sizeof(slot));
    for (size_t r = 0; r < a.regions; r++)
        ASSERT_OK(osc_fetch_and_op(a.win, right(), a.remote + r * sizeof(slot), &one, back[r] + 1,
                                   OSC_INT64, OSC_SUM));
    settle(a.win);
    for (size_t r = 0; r < a.regions; r++) {
        ASSERT_EQ(sent[r][0], back[r][1]);
        fill_run(a.model[r], words_of(r, round), 1, value_of(left(), r, round), 1);
        a.model[r][0]++;
    }
    ASSERT_MEM_EQ(a.model, a.cells, a.regions * sizeof(slot));
    free(back);
    free(sent);
}

static void check_regions(size_t regions, size_t rounds)
{
    const size_t bytes = regions * sizeof(slot);
    arena a = {open_dynamic(), regions, 0, zeroed(bytes), zeroed(bytes)};

    a.remote = value_at_rank(right(), (uintptr_t)a.cells);
    ASSERT_EQ(right() == me() ? OSC_ROUTE_SELF : OSC_ROUTE_MESSAGE, query(a.win, right()).route);
    ASSERT_OK(osc_lock_all(a.win, 0));
    for (size_t round = 0; round < rounds; round++) {
        describe("round %zu", round);
        attach_regions(a, round);
        settle(a.win);
        update_regions(a, round);
    }
    ASSERT_OK(osc_unlock_all(a.win));
    for (size_t r = 0; r < regions / 2; r++) /* freeing the window detaches the rest */
        ASSERT_OK(osc_win_detach(a.win, a.cells[r]));
    ASSERT_OK(osc_win_free(a.win));
    free(a.model);
    free(a.cells);
}

TEST small_regions_come_and_go(void)
{
    check_regions(600, 3);
    PASS();
}

TEST a_window_holds_100000_regions(void)
{
    if (ranks() > 2)
        SKIP("more ranks add only time");
    check_regions(100000, 1);
    PASS();
}

/* The first half of `cells` is attached. Each stray starts in it and ends outside. */
enum { HALF = 20000, STRAYS = 7, UNTOUCHED = -7 };
static int64_t cells[2 * HALF], ones[HALF], sink[HALF];

static osc_status issue_stray(osc_win *win, int which, size_t remote)
{
    const size_t last = remote + (HALF - 1) * WORD, middle = remote + HALF / 2 * WORD;
    osc_type pair;
    osc_status status;

    switch (which) {
    case 0:
        return osc_put(win, right(), last, ones, WORD + 1);
    case 1:
        return osc_put(win, right(), middle, ones, sizeof ones);
    case 2:
        return osc_get(win, right(), last, sink, WORD + 1);
    case 3:
        return osc_get(win, right(), middle, sink, sizeof sink);
    case 4:
        return osc_get_accumulate(win, right(), middle, ones, sink, HALF, OSC_INT64, OSC_SUM);
    case 5:
        return osc_fetch_and_op(win, right(), last + 1, ones, sink, OSC_INT64, OSC_SUM);
    default:
        pair = strided_words(2, 2);
        status = osc_put_typed(win, osc_remote(right(), last, 1, pair),
                               osc_local(ones, 2, OSC_INT64), NULL);
        osc_type_free(pair);
        return status;
    }
}

/* The error surfaces once: at the operation, or else at the call that completes it. */
static void assert_one_range_error(osc_status issued, osc_status completed)
{
    ASSERT_EQ(issued == OSC_OK ? OSC_ERR_RANGE : OSC_OK, completed);
    ASSERT(issued == OSC_OK || issued == OSC_ERR_RANGE);
}

TEST a_range_error_drops_that_operation_alone(void)
{
    osc_win *win = open_dynamic();
    int64_t old;

    fill_run(ones, HALF, 1, 1, 0);
    fill_run(sink, HALF, 1, UNTOUCHED, 0);
    ASSERT_OK(osc_win_attach(win, cells, HALF * WORD));
    const size_t remote = value_at_rank(right(), (uintptr_t)cells);
    for (int which = 0; which < 2 * STRAYS; which++) {
        const bool flush = which < STRAYS;
        describe("stray %d, flush: %d", which % STRAYS, flush);
        ASSERT_OK(osc_lock(win, right(), OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_accumulate(win, right(), remote, ones, 1, OSC_INT64, OSC_SUM));
        const osc_status issued = issue_stray(win, which % STRAYS, remote);
        ASSERT_OK(osc_fetch_and_op(win, right(), remote, ones, &old, OSC_INT64, OSC_SUM));
        assert_one_range_error(issued, flush ? osc_flush(win, right()) : osc_unlock(win, right()));
        ASSERT_EQ(2 * which + 1, old);
        ASSERT_EQ(which + 1, test_error_count());
        if (flush)
            ASSERT_OK(osc_unlock(win, right()));
    }
    ASSERT_OK(osc_win_free(win));
    ASSERT_EQ(4 * STRAYS, cells[0]);
    assert_run(cells + 1, LENGTH(cells) - 1, 1, 0, 0);
    assert_run(sink, HALF, 1, UNTOUCHED, 0);
    PASS();
}

TEST a_detached_region_is_out_of_range(void)
{
    osc_win *win = open_dynamic();
    const int64_t stamp = 42;
    int64_t pair[2] = {0, 0};
    const size_t remote = value_at_rank(right(), (uintptr_t)pair);

    ASSERT_OK(osc_win_attach(win, &pair[0], WORD));
    ASSERT_OK(osc_win_attach(win, &pair[1], WORD));
    barrier();
    ASSERT_OK(osc_lock(win, right(), OSC_LOCK_SHARED, 0));
    ASSERT_OK(osc_put(win, right(), remote, &stamp, WORD));
    ASSERT_OK(osc_unlock(win, right()));
    barrier();
    ASSERT_OK(osc_win_detach(win, &pair[0]));
    ASSERT_EQ(stamp, pair[0]);
    pair[0] = 0;
    barrier();

    ASSERT_OK(osc_lock(win, right(), OSC_LOCK_SHARED, 0));
    const osc_status issued = osc_put(win, right(), remote, &stamp, WORD);
    ASSERT_OK(osc_put(win, right(), remote + WORD, &stamp, WORD));
    assert_one_range_error(issued, osc_unlock(win, right()));
    ASSERT_OK(osc_win_free(win));
    assert_run(pair, 2, 1, 0, stamp);
    PASS();
}

static uint64_t messages_of(const osc_win *win)
{
    const osc_win_stats stats = osc_win_get_stats(win);

    return stats.eager_operations + stats.rendezvous_operations + stats.messages;
}

static bool maps(int rank)
{
    return test_expected_route(rank, true) == OSC_ROUTE_MAPPED;
}

/* Each round's block is in a segment that did not exist when the window was made. */
TEST attached_memory_from_osc_alloc_is_mapped(void)
{
    osc_win *win = open_dynamic();
    osc_type pair = strided_words(2, 2);

    for (int64_t round = 1; round <= 3; round++) {
        const int64_t sent[2] = {round, me()};
        int64_t *block, old = -1;

        ASSERT_OK(osc_alloc(test_world(), 40 * MIB, &block));
        ASSERT_OK(osc_win_attach(win, block, 3 * WORD));
        const size_t remote = value_at_rank(right(), (uintptr_t)block);
        const uint64_t before = messages_of(win);
        ASSERT_EQ(maps(right()), query(win, right()).route == OSC_ROUTE_MAPPED);
        ASSERT_OK(osc_lock(win, right(), OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_put_typed(win, osc_remote(right(), remote, 1, pair),
                                osc_local(sent, 2, OSC_INT64), NULL));
        ASSERT_OK(osc_flush(win, right()));
        ASSERT_OK(osc_fetch_and_op(win, right(), remote, sent, &old, OSC_INT64, OSC_SUM));
        ASSERT_OK(osc_unlock(win, right()));
        ASSERT_EQ(round, old);
        ASSERT_EQ(maps(right()) || right() == me(), messages_of(win) == before);

        ASSERT_OK(osc_lock(win, right(), OSC_LOCK_SHARED, 0));
        const osc_status issued = osc_put(win, right(), remote + 2 * WORD, sent, sizeof sent);
        assert_one_range_error(issued, osc_unlock(win, right()));
        barrier();
        ASSERT_OK(osc_win_detach(win, block));
        ASSERT_MEM_EQ(((int64_t[]){2 * round, 0, left(), 0}), block, 4 * WORD);
        barrier();
        ASSERT_OK(osc_lock(win, right(), OSC_LOCK_SHARED, 0));
        const osc_status late = osc_put(win, right(), remote, sent, WORD);
        assert_one_range_error(late, osc_unlock(win, right()));
        barrier();
        ASSERT_OK(osc_free(test_world(), block));
    }
    osc_type_free(pair);
    ASSERT_OK(osc_win_free(win));
    PASS();
}

static void add_by_get_and_put(osc_win *win, size_t address)
{
    static int64_t value;

    ASSERT_OK(osc_get(win, 0, address, &value, WORD));
    ASSERT_OK(osc_flush(win, 0));
    value++;
    ASSERT_OK(osc_put(win, 0, address, &value, WORD));
}

/* Odd ranks neither map rank 0's memory nor take its lock themselves. */
TEST one_lock_and_one_atomicity_serve_mapped_and_private_regions(void)
{
    enum { TURNS = 100, BLOCKS = 1100 }; /* more than a directory lists */
    const osc_win_options options = {.use_mapping = me() % 2 ? OSC_NEVER : OSC_AUTO};
    const int64_t one = 1;
    int64_t *mapped, own = 0;
    osc_win *win;

    ASSERT_OK(osc_win_create_dynamic(test_world(), &options, &win));
    ASSERT_OK(osc_alloc(test_world(), BLOCKS * WORD, &mapped));
    for (size_t i = 0; i < BLOCKS; i++)
        ASSERT_OK(osc_win_attach(win, &mapped[i * 7 % BLOCKS], WORD));
    ASSERT_OK(osc_win_attach(win, &own, WORD));
    const size_t first = value_at_rank(0, (uintptr_t)mapped);
    const size_t second = value_at_rank(0, (uintptr_t)&own);
    for (size_t turn = 0; turn < TURNS; turn++) {
        ASSERT_OK(osc_lock(win, 0, OSC_LOCK_EXCLUSIVE, 0));
        add_by_get_and_put(win, turn % 2 ? first : second);
        add_by_get_and_put(win, turn % 2 ? second : first);
        ASSERT_OK(osc_unlock(win, 0));
    }
    barrier();
    ASSERT_OK(osc_lock_all(win, 0));
    for (size_t i = 0; i < (size_t)10 * BLOCKS; i++) {
        ASSERT_OK(osc_accumulate(win, 0, first + i % BLOCKS * WORD, &one, 1, OSC_INT64, OSC_SUM));
        ASSERT_OK(i % 16 == 0 ? osc_flush(win, 0) : OSC_OK);
    }
    ASSERT_OK(osc_unlock_all(win));
    ASSERT_OK(osc_win_free(win));
    if (me() == 0) {
        ASSERT_EQ(TURNS * ranks(), own);
        ASSERT_EQ((TURNS + 10) * ranks(), mapped[0]);
        assert_run(mapped + 1, BLOCKS - 1, 1, (int64_t)10 * ranks(), 0);
    }
    ASSERT_OK(osc_free(test_world(), mapped));
    PASS();
}

TEST attach_and_detach_refuse_mistakes(void)
{
    const window fixed = open_window(ALLOCATED, WORD, WORD);
    osc_win *win = open_dynamic();
    char area[64];

    ASSERT_OK(osc_win_attach(win, area + 16, 16));
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_win_attach, win, area + 16, 16);
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_win_attach, win, area, 17);
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_win_attach, win, area + 31, 8);
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_win_attach, win, area + 20, 1);
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_win_attach, win, area, sizeof area);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_win_detach, win, area);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_win_detach, win, area + 17);
    ASSERT_OK(osc_win_attach(win, area, 16));
    ASSERT_OK(osc_win_attach(win, area + 32, 16));
    ASSERT_OK(osc_win_detach(win, area + 16));
    ASSERT_REFUSED(OSC_ERR_ARG, osc_win_detach, win, area + 16);
    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_win_attach, fixed.win, area, 16);
    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_win_detach, fixed.win, fixed.base);
    ASSERT_OK(osc_win_free(win));
    close_window(fixed);
    PASS();
}

SUITE(dynamic)
{
    RUN_TEST(small_regions_come_and_go);
    RUN_TEST(a_window_holds_100000_regions);
    RUN_TEST(a_range_error_drops_that_operation_alone);
    RUN_TEST(a_detached_region_is_out_of_range);
    RUN_TEST(attached_memory_from_osc_alloc_is_mapped);
    RUN_TEST(one_lock_and_one_atomicity_serve_mapped_and_private_regions);
    RUN_TEST(attach_and_detach_refuse_mistakes);
}
