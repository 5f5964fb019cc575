/* test/limits/cards_test.c: what osc pins, opens and sets where UCX lists a network card. The card
 * is feigned, so the rdma route runs over shared memory. */
#include "test/limits/fixture.h"

#define ON_RDMA "OSC_USE_MAPPING=never OSC_USE_RDMA=always"

static void start_with(const char *card, size_t lock_limit)
{
    mock.card = card;
    mock.lock_limit = lock_limit;
    capture_warnings();
    holdings_note();
    ASSERT_OK(start());
}

TEST cards_are_left_out_under_a_low_lock_limit(void)
{
    static const char *const cards[] = {"rc_verbs/mock0:1", "ud_verbs/mock0:1", "srd/mock0:1"};

    IN_JOB(.ranks = RANKS, .variants = OSC__LENGTH(cards));
    start_with(cards[job_variant()], job_rank() == ODD_ONE ? 8 * MIB : 1024 * MIB);
    ASSERT_EQ(job_rank() == ODD_ONE, mock.card == NULL);
    assert_route(MIB, NULL, OSC_ROUTE_MAPPED);
    ASSERT_EQ(job_rank() == ODD_ONE, count_warnings("8192 KiB: raise ulimit -l"));
    finish();
}

TEST a_window_on_one_host_is_not_pinned(void)
{
    IN_JOB(.ranks = RANKS);
    start_with("rc_verbs/mock0:1", 1024 * MIB);
    assert_route(100 * MIB, NULL, OSC_ROUTE_MAPPED);
    ASSERT(mock.registered_bytes < 4096);
    finish();
}

TEST a_window_pins_its_own_bytes_alone(void)
{
    IN_JOB(.ranks = RANKS, .prefix = ON_RDMA);
    start_with("rc_verbs/mock0:1", 1024 * MIB);
    assert_route(MIB, NULL, OSC_ROUTE_RDMA);
    ASSERT_EQ(MIB, mock.registered_bytes);
    finish();
}

TEST a_window_past_the_lock_limit_goes_by_message(void)
{
    const osc_win_options atomics = {.hardware_atomics = true};
    const bool next_is_short = (job_rank() + 1) % RANKS == ODD_ONE;

    IN_JOB(.ranks = RANKS, .prefix = ON_RDMA);
    start_with("rc_verbs/mock0:1", job_rank() == ODD_ONE ? 128 * MIB : 1024 * MIB);
    assert_route(128 * MIB, NULL, next_is_short ? OSC_ROUTE_MESSAGE : OSC_ROUTE_RDMA);
    assert_route(128 * MIB, &atomics, OSC_ROUTE_MESSAGE); /* one mechanism must serve all ranks */
    assert_route(MIB, &atomics, OSC_ROUTE_RDMA);
    ASSERT_EQ(job_rank() == ODD_ONE, count_warnings("raise ulimit -l"));
    finish();
}

TEST a_sparse_window_that_would_fill_the_host_is_not_pinned(void)
{
    IN_JOB(.ranks = RANKS, .prefix = ON_RDMA);
    start_with("rc_verbs/mock0:1", SIZE_MAX);
    assert_route(osc__job_memory_bytes() / 2, NULL, OSC_ROUTE_MESSAGE);
    ASSERT(mock.registered_bytes < 4096);
    ASSERT_EQ(1, count_warnings("share of the host's memory"));
    finish();
}

TEST keys_may_be_of_any_length(void)
{
    const osc_win_options unmapped = {.use_mapping = OSC_NEVER};

    IN_JOB(.ranks = RANKS, .prefix = "OSC_USE_RDMA=always");
    mock.key_padding = job_rank() == ODD_ONE ? 3000 : 0;
    start_with(NULL, 0);
    assert_route(8 * MIB, NULL, OSC_ROUTE_MAPPED);
    assert_route(8 * MIB, &unmapped, OSC_ROUTE_RDMA);
    finish();
}

/* A smaller host connects its ranks at once, and rank 0 may lead its collective calls. */
TEST links_and_keys_are_opened_on_first_use(void)
{
    enum { MANY = OSC__MOST_PIDFDS + 4 };
    const int64_t stamp = 7;
    window w;

    IN_JOB(.ranks = MANY, .variants = 2, .prefix = "OSC_USE_RDMA=always");
    const osc_win_options options = {.use_mapping = job_variant() == 0 ? OSC_ALWAYS : OSC_NEVER};
    start_with(NULL, 0);
    ASSERT_OK(allocate(MIB, &options, &w));
    ASSERT_EQ(0, mock.unpacked_keys);
    ASSERT(job_rank() == 0 || OSC__PEEK(mock.endpoints) < MANY - 1);
    ASSERT_OK(osc_lock_all(w.win, OSC_MODE_NOCHECK));
    ASSERT_OK(osc_put(w.win, (job_rank() + 5) % MANY, 0, &stamp, sizeof stamp));
    ASSERT_OK(osc_unlock_all(w.win));
    ASSERT_EQ(job_variant(), mock.unpacked_keys);
    ASSERT_OK(osc_barrier(world));
    ASSERT_EQ(stamp, w.cells[0]);
    ASSERT_OK(osc_win_free(w.win));
    finish();
}

/* UCX 1.13 aborts on them when it has no lane for rendezvous. */
TEST ucx_may_be_told_to_use_its_new_protocols(void)
{
    IN_JOB(.ranks = RANKS, .prefix = "UCX_PROTO_ENABLE=y UCX_TLS=tcp,self");
    start_with(NULL, 0);
    assert_route(MIB, NULL, OSC_ROUTE_MESSAGE);
    finish();
}

SUITE(cards)
{
    RUN_TEST(cards_are_left_out_under_a_low_lock_limit);
    RUN_TEST(a_window_on_one_host_is_not_pinned);
    RUN_TEST(a_window_pins_its_own_bytes_alone);
    RUN_TEST(a_window_past_the_lock_limit_goes_by_message);
    RUN_TEST(a_sparse_window_that_would_fill_the_host_is_not_pinned);
    RUN_TEST(keys_may_be_of_any_length);
    RUN_TEST(links_and_keys_are_opened_on_first_use);
    RUN_TEST(ucx_may_be_told_to_use_its_new_protocols);
}
