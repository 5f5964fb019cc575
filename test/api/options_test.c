/* test/api/options_test.c: the effect of each window option. */
#include "test/api/traffic.h"

enum { BURST = 40 };

static void assert_route(memory kind, osc_win_options options, osc_route expected)
{
    const window w = open_locked_with(kind, WORD, WORD, &options);
    const int64_t stamp = 100 + me();

    ASSERT_EQ(expected, query(w.win, right()).route);
    ASSERT_EQ(expected == OSC_ROUTE_MAPPED, query(w.win, right()).pointer != NULL);
    ASSERT_OK(osc_put(w.win, right(), 0, &stamp, WORD));
    settle(w.win);
    ASSERT_EQ(100 + left(), *(int64_t *)w.base);
    ASSERT_EQ(expected == OSC_ROUTE_RDMA, osc_win_get_stats(w.win).rdma_operations);
    ASSERT_EQ(expected == OSC_ROUTE_MESSAGE, osc_win_get_stats(w.win).eager_operations);
    close_locked(w);
}

TEST use_mapping_never_avoids_the_mapped_route(void)
{
    SKIP_WITHOUT_PEER();
    assert_route(ALLOCATED, (osc_win_options){.use_mapping = OSC_NEVER},
                 test_expected_route(right(), false));
    PASS();
}

/* On the message and rdma routes this also overrides OSC_USE_MAPPING=never. */
TEST use_mapping_always_maps_or_fails(void)
{
    const osc_win_options always = {.use_mapping = OSC_ALWAYS};
    int64_t cell, *base;
    osc_win *win;

    SKIP_WITHOUT_PEER();
    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_win_create, test_world(), &cell, WORD, 1, &always,
                   &win);
    if (launched_on("tcp"))
        ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_win_allocate, test_world(), WORD, 1, &always, &base,
                       &win);
    else
        assert_route(ALLOCATED, always, OSC_ROUTE_MAPPED);
    PASS();
}

TEST use_rdma_chooses_between_rdma_and_messages(void)
{
    const osc_win_options always = {.use_mapping = OSC_NEVER, .use_rdma = OSC_ALWAYS};
    int64_t cell;
    osc_win *win;

    SKIP_WITHOUT_PEER();
    assert_route(PRIVATE, by_message(), OSC_ROUTE_MESSAGE);
    if (launched_on("rdma"))
        assert_route(PRIVATE, always, OSC_ROUTE_RDMA);
    else
        ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_win_create, test_world(), &cell, WORD, 1, &always,
                       &win);
    PASS();
}

TEST each_origin_steers_its_own_route(void)
{
    SKIP_WITHOUT_PEER();
    if (me() % 2)
        assert_route(ALLOCATED, by_message(), OSC_ROUTE_MESSAGE);
    else
        assert_route(ALLOCATED, (osc_win_options){0}, test_expected_route(right(), true));
    PASS();
}

TEST eager_limit_chooses_the_protocol(void)
{
    osc_win_options options = by_message();

    SKIP_WITHOUT_PEER();
    assert_eager_limit(options, 16384);
    options.eager_limit = 100;
    assert_eager_limit(options, 100);
    options.eager_limit = 12000;
    assert_eager_limit(options, 12000);
    PASS();
}

TEST coalesce_decides_how_many_messages_a_burst_takes(void)
{
    osc_win_options options = by_message();

    SKIP_WITHOUT_PEER();
    options.coalesce = OSC_NEVER;
    ASSERT(traffic_of_puts(options, BURST, WORD).messages >= BURST);
    options.coalesce = OSC_ALWAYS;
    const osc_win_stats packed = traffic_of_puts(options, BURST, WORD);
    ASSERT_EQ(BURST, packed.eager_operations);
    ASSERT_EQ(1, packed.messages);
    PASS();
}

/* Rank 0 puts a word and then makes no call until rank 1 has looked for it. */
static void check_lone_put(osc_use coalesce, const char *put_flag, const char *seen_flag)
{
    const bool held = coalesce == OSC_ALWAYS;
    osc_win_options options = by_message();
    const int64_t stamp = 42;

    options.coalesce = coalesce;
    const window w = open_window_with(ALLOCATED, WORD, WORD, &options);
    if (me() == 0) {
        ASSERT_OK(osc_lock(w.win, 1, OSC_LOCK_SHARED, OSC_MODE_NOCHECK));
        ASSERT_OK(osc_put(w.win, 1, 0, &stamp, WORD));
        raise_flag(put_flag);
        await_flag(seen_flag);
        ASSERT_OK(osc_unlock(w.win, 1));
    } else if (me() == 1) {
        await_flag(put_flag);
        ASSERT_EQ(held ? OSC_ERR_TIMEOUT : OSC_OK,
                  osc_wait_until(w.win, 0, OSC_INT64, OSC_EQ, &stamp, held ? 0.05 : PATIENCE));
        raise_flag(seen_flag);
        ASSERT_OK(osc_wait_until(w.win, 0, OSC_INT64, OSC_EQ, &stamp, PATIENCE));
    }
    close_window(w);
}

TEST only_coalesce_always_holds_a_lone_put(void)
{
    SKIP_WITHOUT_PEER();
    check_lone_put(OSC_NEVER, "never-put", "never-seen");
    check_lone_put(OSC_AUTO, "auto-put", "auto-seen");
    check_lone_put(OSC_ALWAYS, "always-put", "always-seen");
    PASS();
}

TEST notify_counters_sets_how_many_there_are(void)
{
    assert_counter_count((osc_win_options){0}, 64);
    assert_counter_count((osc_win_options){.notify_counters = 1}, 1);
    assert_counter_count((osc_win_options){.notify_counters = 1000}, 1000);
    PASS();
}

TEST no_locks_forbids_locks_alone(void)
{
    const window w = open_window_with(ALLOCATED, WORD, WORD, &(osc_win_options){.no_locks = true});
    const int64_t stamp = 100 + me();

    ASSERT_REFUSED(OSC_ERR_SYNC, osc_lock, w.win, right(), OSC_LOCK_SHARED, 0);
    ASSERT_MENTIONS("no_locks");
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_lock_all, w.win, 0);
    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_OK(osc_put(w.win, right(), 0, &stamp, WORD));
    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_EQ(100 + left(), *(int64_t *)w.base);
    close_window(w);
    PASS();
}

MEMORY_TEST(hardware_atomics_take_aligned_words_alone)
{
    typedef struct totals {
        int64_t sums[3], winner;
        double halves;
        int32_t highest, tickets;
    } totals;
    const osc_win_options options = {.hardware_atomics = true};
    const window w = open_locked_with(kind, sizeof(totals), 1, &options);
    const totals mine = {{1, 2, 3}, 1 + me(), 0.5, me(), 1}, *home = w.base;
    totals old = {0};
    const int64_t nobody = 0;

    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_accumulate, w.win, 0, 0, &mine, 1, OSC_INT16, OSC_SUM);
    ASSERT_MENTIONS("hardware_atomics");
    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_accumulate, w.win, 0, 4, &mine, 1, OSC_INT64, OSC_SUM);
    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_fetch_and_op, w.win, 0, 0, &mine, &old,
                   OSC_DOUBLE_COMPLEX, OSC_SUM);
    ASSERT_OK(osc_accumulate(w.win, 0, 0, mine.sums, 3, OSC_INT64, OSC_SUM));
    ASSERT_OK(
        osc_accumulate(w.win, 0, offsetof(totals, halves), &mine.halves, 1, OSC_DOUBLE, OSC_SUM));
    ASSERT_OK(
        osc_accumulate(w.win, 0, offsetof(totals, highest), &mine.highest, 1, OSC_INT32, OSC_MAX));
    ASSERT_OK(osc_fetch_and_op(w.win, 0, offsetof(totals, tickets), &mine.tickets, &old.tickets,
                               OSC_INT32, OSC_SUM));
    ASSERT_OK(osc_compare_and_swap(w.win, 0, offsetof(totals, winner), &nobody, &mine.winner,
                                   &old.winner, OSC_INT64));
    settle(w.win);
    int32_t drawn[] = {old.tickets, old.winner == nobody};
    ASSERT_OK(osc_allreduce(test_world(), drawn, drawn, 2, OSC_INT32, OSC_SUM));
    ASSERT_EQ(ranks() * last_rank() / 2, drawn[0]);
    ASSERT_EQ(1, drawn[1]);
    if (me() == 0) {
        assert_run(home->sums, 3, 1, ranks(), ranks());
        ASSERT(home->halves == 0.5 * ranks());
        ASSERT_EQ(last_rank(), home->highest);
        ASSERT_EQ(ranks(), home->tickets);
    }
    close_locked(w);
}

SUITE(options)
{
    RUN_TEST(use_mapping_never_avoids_the_mapped_route);
    RUN_TEST(use_mapping_always_maps_or_fails);
    RUN_TEST(use_rdma_chooses_between_rdma_and_messages);
    RUN_TEST(each_origin_steers_its_own_route);
    RUN_TEST(eager_limit_chooses_the_protocol);
    RUN_TEST(coalesce_decides_how_many_messages_a_burst_takes);
    RUN_TEST(only_coalesce_always_holds_a_lone_put);
    RUN_TEST(notify_counters_sets_how_many_there_are);
    RUN_TEST(no_locks_forbids_locks_alone);
    RUN_TEST(hardware_atomics_take_aligned_words_alone);
}
