/* test/limits/pinning_test.c: what a real card pins. It needs one, and a launcher that gives each
 * rank a host of its own, as test/verbs/run.sh has. */
#include "test/limits/fixture.h"

static size_t pinned_bytes(void)
{
    return osc__read_bytes("/proc/self/status", "VmPin:", 0);
}

static void start_with(size_t lock_limit)
{
    limit_locking(lock_limit);
    capture_warnings();
    ASSERT_OK(start());
}

TEST the_job_runs_under_the_usual_lock_limit(void)
{
    IN_JOB(.ranks = 2);
    start_with(8 * MIB);
    assert_route(MIB, NULL, OSC_ROUTE_MESSAGE);
    ASSERT_EQ(1, count_warnings("raise ulimit -l"));
    ASSERT_OK(osc_finalize(world));
}

TEST only_what_fits_the_lock_limit_is_pinned(void)
{
    IN_JOB(.ranks = 2);
    start_with(200 * MIB);
    assert_route(MIB, NULL, OSC_ROUTE_RDMA);
    const size_t before = pinned_bytes();
    for (int round = 0; round < 3; round++) { /* together they would not fit */
        assert_route(60 * MIB, NULL, OSC_ROUTE_RDMA);
        ASSERT(pinned_bytes() < before + 16 * MIB);
    }
    assert_route(200 * MIB, NULL, OSC_ROUTE_MESSAGE);
    ASSERT_EQ(1, count_warnings("raise ulimit -l"));
    ASSERT_OK(osc_finalize(world));
}

TEST memory_that_no_card_needs_or_could_have_is_not_pinned(void)
{
    void *block;

    IN_JOB(.ranks = 2);
    start_with(SIZE_MAX);
    assert_route(MIB, NULL, OSC_ROUTE_RDMA);
    const size_t before = pinned_bytes();
    ASSERT_OK(osc_alloc(world, 256 * MIB, &block));
    ASSERT(before > 0 && pinned_bytes() < before + 32 * MIB);
    assert_route(osc__job_memory_bytes() / 100 * 99, NULL, OSC_ROUTE_MESSAGE);
    ASSERT_OK(osc_finalize(world));
}

static void send_from_new_pages(window w, char stamp)
{
    const size_t bytes = w.words * sizeof *w.cells;
    char *source;

    ASSERT_OK(osc_alloc(world, (size_t)2 * OSC__MOST_KEPT, &source));
    memset(source, stamp, bytes);
    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_OK(osc_put(w.win, 1 - job_rank(), 0, source, bytes));
    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_MEM_EQ(source, w.cells, bytes);
    ASSERT_OK(osc_free(world, source));
}

/* The source is too large to keep its pages, but beside the ballast its segment stays. */
static void check_reused_addresses(void)
{
    void *ballast[4];
    window w;

    start_with(SIZE_MAX);
    ASSERT_OK(allocate(MIB / 4, NULL, &w));
    for (size_t i = 0; i < OSC__LENGTH(ballast); i++)
        ASSERT_OK(osc_alloc(world, 128 * MIB, &ballast[i]));
    for (char stamp = 1; stamp <= 3; stamp++)
        send_from_new_pages(w, stamp);
    ASSERT_OK(osc_win_free(w.win));
    ASSERT_OK(osc_finalize(world));
}

TEST a_card_forgets_pages_that_were_given_back(void)
{
    IN_JOB(.ranks = 2);
    check_reused_addresses();
}

TEST a_card_with_only_datagrams_forgets_them_too(void)
{
    IN_JOB(.ranks = 2, .prefix = "UCX_TLS=ud,sm,self");
    check_reused_addresses();
}

SUITE(pinning)
{
    RUN_TEST(the_job_runs_under_the_usual_lock_limit);
    RUN_TEST(only_what_fits_the_lock_limit_is_pinned);
    RUN_TEST(memory_that_no_card_needs_or_could_have_is_not_pinned);
    RUN_TEST(a_card_forgets_pages_that_were_given_back);
    RUN_TEST(a_card_with_only_datagrams_forgets_them_too);
}
