/* test/api/contiguous_test.c: the six contiguous operations, on each side of every threshold. */
#include "test/api/support.h"

enum { MARGIN = 16, ROOM = LARGEST_TRANSFER + 2 * MARGIN, UNTOUCHED = 0xee };

static void assert_pattern_between_margins(const char *area, size_t at, size_t bytes, uint64_t seed)
{
    assert_pattern(area + at, bytes, seed);
    assert_bytes(area, at, UNTOUCHED);
    assert_bytes(area + at + bytes, MARGIN, UNTOUCHED);
}

/* The put is checked with the target's own loads, so a get cannot hide its mistake. */
static void check_put_and_get(window w, size_t bytes, size_t at)
{
    const size_t span = at + bytes + MARGIN;
    char *buffer = zeroed(span);

    describe("%zu bytes at %zu", bytes, at);
    memset(w.base, UNTOUCHED, span);
    fill_pattern(buffer + 1, bytes, bytes + (size_t)me());
    settle(w.win);
    ASSERT_OK(osc_put(w.win, right(), at, buffer + 1, bytes));
    ASSERT_OK(osc_flush_local(w.win, right()));
    memset(buffer, UNTOUCHED, span);
    settle(w.win);
    assert_pattern_between_margins(w.base, at, bytes, bytes + (size_t)left());
    ASSERT_OK(osc_get(w.win, right(), at, buffer + 3, bytes));
    ASSERT_OK(osc_flush_local_all(w.win));
    assert_pattern_between_margins(buffer, 3, bytes, bytes + (size_t)me());
    barrier();
    free(buffer);
}

MEMORY_TEST(put_and_get_move_exactly_their_bytes)
{
    const window w = open_locked(kind, 2 * MIB, 1);

    for (size_t i = 0; i < BOUNDARY_COUNTS; i++)
        check_put_and_get(w, boundary_count(i, 1), 3 + i % 13);
    check_put_and_get(w, MIB + 3, 8);
    ASSERT(test_used_expected_route(w.win, right(), kind == ALLOCATED));
    close_locked(w);
}

static void check_accumulates(window w, size_t count)
{
    int64_t *cells = w.base, *addends = zeroed(count * WORD), *old = zeroed((count + 1) * WORD);

    describe("%zu words", count);
    cells[0] = cells[count + 1] = old[count] = UNTOUCHED;
    fill_run(cells + 1, count, 1, 1000, 5);
    fill_run(addends, count, 1, me(), 1);
    settle(w.win);
    ASSERT_OK(osc_accumulate(w.win, right(), 1, addends, count, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_get_accumulate(w.win, right(), 1, addends, old, count, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_flush_local(w.win, right()));
    assert_run(old, count, 1, 1000 + me(), 6);
    ASSERT_EQ(UNTOUCHED, old[count]);
    fill_run(addends, count, 1, -1, 0);
    settle(w.win);
    assert_run(cells + 1, count, 1, 1000 + 2 * left(), 7);
    assert_run(cells, 2, count + 1, UNTOUCHED, 0);
    free(old);
    free(addends);
}

MEMORY_TEST(accumulates_update_exactly_their_elements)
{
    const window w = open_locked(kind, ROOM, WORD);

    for (size_t i = 0; i < BOUNDARY_COUNTS; i++)
        check_accumulates(w, boundary_count(i, WORD));
    close_locked(w);
}

/* Records of every length end at every distance from the end of a fragment. */
MEMORY_TEST(a_burst_of_every_small_size_arrives_whole)
{
    enum { LONGEST = 700, TOTAL = LONGEST * (LONGEST + 1) / 2 };
    const window w = open_locked(kind, TOTAL, 1);
    char *sent = zeroed(TOTAL), *back = zeroed(TOTAL);

    fill_pattern(sent, TOTAL, (uint64_t)me());
    for (size_t bytes = 1, at = 0; bytes <= LONGEST; at += bytes++)
        ASSERT_OK(osc_put(w.win, right(), at, sent + at, bytes));
    settle(w.win);
    assert_pattern(w.base, TOTAL, (uint64_t)left());
    for (size_t bytes = LONGEST, at = 0; bytes > 0; at += bytes--)
        ASSERT_OK(osc_get(w.win, right(), at, back + at, bytes));
    close_locked(w);
    ASSERT_MEM_EQ(sent, back, TOTAL);
    free(back);
    free(sent);
}

MEMORY_TEST(single_element_atomics_return_each_old_value)
{
    enum { STEPS = 3000 };
    const window w = open_locked(kind, 2 * WORD, WORD);
    static int64_t steps[STEPS + 1], added[STEPS], swapped[STEPS];
    const int64_t three = 3, *cells = w.base;

    fill_run(steps, STEPS + 1, 1, 0, 1);
    fill_run(added, STEPS, 1, -1, 0);
    fill_run(swapped, STEPS, 1, -1, 0);
    for (size_t i = 0; i < STEPS; i++) {
        ASSERT_OK(osc_fetch_and_op(w.win, right(), 0, &three, &added[i], OSC_INT64, OSC_SUM));
        ASSERT_OK(osc_compare_and_swap(w.win, right(), 1, &steps[i], &steps[i + 1], &swapped[i],
                                       OSC_INT64));
    }
    settle(w.win);
    assert_run(added, STEPS, 1, 0, 3);
    assert_run(swapped, STEPS, 1, 0, 1);
    ASSERT_EQ(3 * STEPS, cells[0]);
    ASSERT_EQ(STEPS, cells[1]);
    close_locked(w);
}

/* Both buffers lie in the window itself, and every pair of ranks is busy in both directions. */
MEMORY_TEST(all_ranks_exchange_with_all_at_once)
{
    enum { PART = 20001 };
    const size_t all = (size_t)ranks() * PART;
    const window w = open_locked(kind, PART + 2 * all, 1);
    char *mine = w.base, *received = mine + PART, *fetched = received + all;

    fill_pattern(mine, PART, (uint64_t)me());
    settle(w.win);
    for (int rank = 0; rank < ranks(); rank++) {
        ASSERT_OK(osc_put(w.win, rank, PART + (size_t)me() * PART, mine, PART));
        ASSERT_OK(osc_get(w.win, rank, 0, fetched + rank * PART, PART));
    }
    settle(w.win);
    for (int rank = 0; rank < ranks(); rank++) {
        assert_pattern(received + rank * PART, PART, (uint64_t)rank);
        assert_pattern(fetched + rank * PART, PART, (uint64_t)rank);
    }
    close_locked(w);
}

SUITE(contiguous)
{
    RUN_TEST(put_and_get_move_exactly_their_bytes);
    RUN_TEST(accumulates_update_exactly_their_elements);
    RUN_TEST(a_burst_of_every_small_size_arrives_whole);
    RUN_TEST(single_element_atomics_return_each_old_value);
    RUN_TEST(all_ranks_exchange_with_all_at_once);
}
