/* test/api/notify_test.c: a waiter that sees the count sees the operation's whole effect. */
#include "test/api/support.h"

enum { DATA, READ, OTHER, MOST = LARGEST_TRANSFER / WORD };

static int64_t buffer[MOST], old[MOST];

static uint64_t counter_value(osc_win *win, int counter)
{
    uint64_t value = UINT64_MAX;

    ASSERT_OK(osc_counter_value(win, counter, &value));
    return value;
}

/* Tells the origin that its data has been checked, and waits for the same from the target. */
static void finish_turn(osc_win *win, uint64_t turn)
{
    ASSERT_EQ(turn, counter_value(win, DATA));
    ASSERT_OK(osc_notify(win, left(), READ));
    ASSERT_OK(osc_counter_wait(win, READ, turn, PATIENCE));
    ASSERT_OK(osc_flush_local_all(win));
}

MEMORY_TEST(a_put_of_any_size_precedes_its_count)
{
    const window w = open_locked(kind, LARGEST_TRANSFER, 1);
    static char data[LARGEST_TRANSFER];

    for (size_t i = 0; i < BOUNDARY_COUNTS; i++) {
        const size_t bytes = boundary_count(i, 1);
        describe("%zu bytes", bytes);
        fill_pattern(data, bytes, bytes + (size_t)me());
        ASSERT_OK(osc_put_notify(w.win, right(), 0, data, bytes, DATA));
        ASSERT_OK(osc_counter_wait(w.win, DATA, i + 1, PATIENCE));
        assert_pattern(w.base, bytes, bytes + (size_t)left());
        finish_turn(w.win, i + 1);
    }
    ASSERT(test_used_expected_route(w.win, right(), kind == ALLOCATED));
    close_locked(w);
}

/* A put, an accumulate, a get-accumulate and a get, each counted once. */
static void check_typed(window w, size_t count, size_t stride, uint64_t *turn)
{
    osc_type type = strided_words(count, stride);
    const osc_remote_buffer there = osc_notifying(osc_remote(right(), 0, 1, type), DATA);
    const osc_local_buffer from = osc_local(buffer, count, OSC_INT64);
    const osc_local_buffer to = osc_local(old, count, OSC_INT64);
    const int64_t first = (int64_t)*turn;

    describe("%zu words, %zu apart", count, stride);
    fill_run(buffer, count, 1, first, 1);
    for (int64_t times = 1; times <= 3; times++) {
        ASSERT_OK(times == 1   ? osc_put_typed(w.win, there, from, NULL)
                  : times == 2 ? osc_accumulate_typed(w.win, there, from, OSC_SUM, NULL)
                               : osc_get_accumulate_typed(w.win, there, from, to, OSC_SUM, NULL));
        ASSERT_OK(osc_counter_wait(w.win, DATA, ++*turn, PATIENCE));
        assert_run(w.base, count, stride, times * first, times);
        finish_turn(w.win, *turn);
    }
    assert_run(old, count, 1, 2 * first, 2);

    ASSERT_OK(osc_get_typed(w.win, there, to, NULL));
    ASSERT_OK(osc_counter_wait(w.win, DATA, ++*turn, PATIENCE));
    fill_run(w.base, count, stride, -1, 0); /* the count says that it has been read */
    finish_turn(w.win, *turn);
    assert_run(old, count, 1, 3 * first, 3);
    osc_type_free(type);
}

MEMORY_TEST(every_typed_operation_precedes_its_count)
{
    static const size_t counts[] = {1, 1024, 1025, 2048, 2049, MOST}; /* around 8 and 16 KiB */
    const window w = open_locked(kind, 2 * sizeof buffer, WORD);
    uint64_t turn = 0;

    for (size_t i = 0; i < LENGTH(counts); i++)
        for (size_t stride = 1; stride <= 2; stride++)
            check_typed(w, counts[i], stride, &turn);
    close_locked(w);
}

MEMORY_TEST(notify_follows_all_earlier_operations)
{
    const window w = open_locked(kind, 2 * sizeof buffer, WORD);
    const int64_t *cells = w.base;

    fill_run(buffer, MOST, 1, 1, 1);
    ASSERT_OK(osc_accumulate(w.win, right(), MOST, buffer, MOST, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_put(w.win, right(), 1, buffer + 1, sizeof buffer - WORD));
    ASSERT_OK(osc_put(w.win, right(), 0, buffer, WORD));
    ASSERT_OK(osc_notify(w.win, right(), DATA));
    ASSERT_OK(osc_counter_wait(w.win, DATA, 1, PATIENCE));
    assert_run(cells, MOST, 1, 1, 1);
    assert_run(cells + MOST, MOST, 1, 1, 1);
    close_locked(w);
}

MEMORY_TEST(many_origins_share_one_counter)
{
    enum { PUTS = 50, WORDS = 40, PART = PUTS * WORDS };
    const size_t total = (size_t)ranks() * PART, mine = (size_t)me() * PART;
    const window w = open_locked(kind, total * WORD, WORD);

    fill_run(buffer, PART, 1, (int64_t)mine + 1, 1);
    for (size_t at = 0; at < PART; at += WORDS)
        ASSERT_OK(osc_put_notify(w.win, 0, mine + at, buffer + at, WORDS * WORD, DATA));
    if (me() == 0) {
        ASSERT_OK(osc_counter_wait(w.win, DATA, total / WORDS, PATIENCE));
        assert_run(w.base, total, 1, 1, 1);
    }
    settle(w.win);
    ASSERT_EQ(me() == 0 ? total / WORDS : 0, counter_value(w.win, DATA));
    ASSERT_EQ(0, counter_value(w.win, READ));
    close_locked(w);
}

MEMORY_TEST(an_operation_that_moves_nothing_still_counts)
{
    const window w = open_locked(kind, 0, 1);
    const osc_remote_buffer there = osc_notifying(osc_remote(right(), 0, 0, OSC_INT64), DATA);
    const osc_local_buffer none = osc_local(NULL, 0, OSC_INT64);

    ASSERT_OK(osc_put_notify(w.win, right(), 0, NULL, 0, DATA));
    ASSERT_OK(osc_put_typed(w.win, there, none, NULL));
    ASSERT_OK(osc_get_typed(w.win, there, none, NULL));
    ASSERT_OK(osc_accumulate_typed(w.win, there, none, OSC_SUM, NULL));
    ASSERT_OK(osc_get_accumulate_typed(w.win, there, none, none, OSC_SUM, NULL));
    settle(w.win);
    ASSERT_EQ(5, counter_value(w.win, DATA));
    close_locked(w);
}

/* The origin makes no call after the put, on a window that would otherwise hold it back. */
TEST a_notice_leaves_without_a_flush(void)
{
    const window w =
        open_locked_with(ALLOCATED, WORD, WORD, &(osc_win_options){.coalesce = OSC_ALWAYS});
    const int64_t stamp = 42;

    barrier();
    if (me() == 0)
        ASSERT_OK(osc_put_notify(w.win, last_rank(), 0, &stamp, WORD, DATA));
    if (me() == last_rank()) {
        ASSERT_OK(osc_counter_wait(w.win, DATA, 1, PATIENCE));
        ASSERT_EQ(stamp, *(int64_t *)w.base);
        raise_flag("noticed");
    }
    await_flag("noticed");
    close_locked(w);
    PASS();
}

TEST a_ping_pong_costs_one_message_each_way(void)
{
    enum { TURNS = 100 };
    const osc_win_options options = by_message();

    SKIP_WITHOUT_PEER();
    const window w = open_locked_with(ALLOCATED, WORD, WORD, &options);
    fill_run(buffer, TURNS + 1, 1, 0, 1);
    barrier();
    const uint64_t before = osc_win_get_stats(w.win).messages;
    for (uint64_t turn = 1; me() < 2 && turn <= TURNS; turn++) {
        if (me() == 0)
            ASSERT_OK(osc_put_notify(w.win, 1, 0, &buffer[turn], WORD, DATA));
        ASSERT_OK(osc_counter_wait(w.win, DATA, turn, PATIENCE));
        ASSERT_EQ(turn, *(int64_t *)w.base);
        if (me() == 1)
            ASSERT_OK(osc_put_notify(w.win, 0, 0, &buffer[turn], WORD, DATA));
    }
    ASSERT(osc_win_get_stats(w.win).messages - before < TURNS + TURNS / 2); /* credits add a few */
    close_locked(w);
    PASS();
}

TEST running_out_of_time_is_no_failure(void)
{
    const window w = open_window(ALLOCATED, 0, 1);
    const int counters[] = {DATA, READ};
    const uint64_t at_least[] = {1, 1};
    const double start = test_now();
    size_t index;

    ASSERT_OK(osc_counter_wait(w.win, DATA, 0, 0));
    ASSERT_EQ(OSC_ERR_TIMEOUT, osc_counter_wait(w.win, DATA, 1, 0));
    ASSERT_EQ(OSC_ERR_TIMEOUT, osc_counter_wait(w.win, DATA, 1, 0.01));
    ASSERT_EQ(OSC_ERR_TIMEOUT, osc_counter_wait_any(w.win, counters, at_least, 2, 0.01, &index));
    ASSERT(test_now() - start > 0.019);
    ASSERT_EQ(0, test_error_count());
    close_window(w);
    PASS();
}

TEST wait_any_names_the_counter_that_got_there(void)
{
    const window w = open_locked(ALLOCATED, 0, 1);
    const int counters[] = {OTHER, READ, DATA};
    const uint64_t at_least[] = {2, 1, 2};
    size_t index = 9;

    ASSERT_OK(osc_notify(w.win, right(), OTHER));
    ASSERT_OK(osc_notify(w.win, right(), DATA));
    if (me() == 0)
        test_sleep(0.005);
    ASSERT_OK(osc_notify(w.win, right(), DATA));
    ASSERT_OK(osc_counter_wait_any(w.win, counters, at_least, 3, OSC_FOREVER, &index));
    ASSERT_EQ(2, index);
    ASSERT_EQ(2, counter_value(w.win, DATA)); /* waiting consumes nothing */
    close_locked(w);
    PASS();
}

TEST a_refused_operation_moves_and_counts_nothing(void)
{
    const window w = open_locked(ALLOCATED, WORD, WORD);
    const osc_remote_buffer there = osc_remote(right(), 0, 1, OSC_INT64);
    const int64_t stamp = 42;
    const osc_local_buffer from = osc_local(&stamp, 1, OSC_INT64);

    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_notify, w.win, right(), 0, &stamp, WORD, 977);
    ASSERT_MENTIONS("977");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_notify, w.win, right(), 0, &stamp, WORD, -1);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_typed, w.win, osc_notifying(there, 64), from, NULL);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_typed, w.win, osc_notifying(there, -1), from, NULL);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_counter_wait, w.win, 64, 0, 0);
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_put_notify, w.win, right(), 1, &stamp, WORD, DATA);
    ASSERT_OK(osc_unlock_all(w.win));
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_notify, w.win, right(), DATA);
    barrier();
    ASSERT_EQ(0, counter_value(w.win, DATA));
    ASSERT_EQ(0, *(int64_t *)w.base);
    close_window(w);
    PASS();
}

SUITE(notify)
{
    RUN_TEST(a_put_of_any_size_precedes_its_count);
    RUN_TEST(every_typed_operation_precedes_its_count);
    RUN_TEST(notify_follows_all_earlier_operations);
    RUN_TEST(many_origins_share_one_counter);
    RUN_TEST(an_operation_that_moves_nothing_still_counts);
    RUN_TEST(a_notice_leaves_without_a_flush);
    RUN_TEST(a_ping_pong_costs_one_message_each_way);
    RUN_TEST(running_out_of_time_is_no_failure);
    RUN_TEST(wait_any_names_the_counter_that_got_there);
    RUN_TEST(a_refused_operation_moves_and_counts_nothing);
}
