/* test/collectives/failures_test.c: long calls and requests when a member dies, is late, or has no
 * memory. */
#include "test/failure/holdings.h"
#include "test/failure/survivors.h"

#include <string.h>

enum { RANKS = 3, LAST = RANKS - 1, COUNT = 1 << 16 };

static int64_t mine[COUNT], all[RANKS * COUNT];

TEST a_death_ends_every_request(void)
{
    osc_request *requests[2];
    bool done = false;

    IN_JOB(.ranks = RANKS, .deaths = 1);
    osc_team *world = test_world();
    if (job_rank() != LAST) {
        ASSERT_OK(osc_iallreduce(world, mine, all, COUNT, OSC_INT64, OSC_SUM, &requests[0]));
        ASSERT_OK(osc_ibarrier(world, &requests[1]));
    }
    job_meet(world, 0, RANKS);
    if (job_rank() == LAST)
        job_die();
    ASSERT_BEREAVED(osc_request_wait(&requests[1]));
    ASSERT_CONTAINS("rank 2 has died", test_last_error());
    ASSERT_BEREAVED(osc_request_test(&requests[0], &done));
    ASSERT(done);
    ASSERT_BEREAVED(osc_ibarrier(world, &requests[0]));
    carry_on_without(LAST, NULL);
}

TEST a_wait_on_a_request_names_the_late_rank_and_resumes(void)
{
    int64_t count = 1;
    osc_request *request;

    IN_JOB(.ranks = RANKS);
    if (job_rank() == LAST)
        job_meet(test_world(), 0, RANKS);
    ASSERT_OK(osc_iallreduce(test_world(), &count, &count, 1, OSC_INT64, OSC_SUM, &request));
    if (job_rank() != LAST) {
        job_meet(test_world(), 1, RANKS - 1);
        set_timeout(0.05);
        ASSERT_EQ(OSC_ERR_TIMEOUT, osc_request_wait(&request));
        ASSERT_CONTAINS("waiting for rank 2", test_last_error());
        set_timeout(0);
        job_meet(test_world(), 0, RANKS);
    }
    ASSERT_OK(osc_request_wait(&request));
    ASSERT_EQ(RANKS, count);
}

/* After its timeout, rank 0 has its buffer back. The late rank gets the old bytes, or none. */
TEST a_late_rank_never_reads_a_buffer_that_was_given_back(void)
{
    IN_JOB(.ranks = 2);
    ASSERT_OK(osc_barrier(test_world()));
    if (job_rank() == 1)
        job_meet(test_world(), 0, 2);
    set_timeout(0.1);
    const osc_status status = osc_allgather(test_world(), mine, all, sizeof mine);
    set_timeout(0);
    if (job_rank() == 0) {
        ASSERT_EQ(OSC_ERR_TIMEOUT, status);
        memset(mine, 1, sizeof mine);
        job_meet(test_world(), 0, 2);
    }
    ASSERT(status == OSC_ERR_TIMEOUT || (status == OSC_OK && all[0] == 0 && all[COUNT - 1] == 0));
    job_meet(test_world(), 1, 2);
}

TEST finalize_frees_the_requests_that_are_left(void)
{
    osc_request *request;

    IN_JOB(.ranks = RANKS);
    holdings_note();
    ASSERT_OK(osc_ibarrier(test_world(), &request));
    ASSERT_OK(osc_barrier(test_world()));
    if (job_rank() != LAST)
        ASSERT_OK(osc_iallreduce(test_world(), mine, all, COUNT, OSC_INT64, OSC_SUM, &request));
    test_finalize(OSC_OK);
    holdings_assert_as_noted();
}

/* A scan's middle rank needs a buffer. It cannot say that it has none, so it leaves the job. */
TEST a_rank_without_memory_holds_nobody_up(void)
{
    IN_JOB(.ranks = RANKS);
    ASSERT_OK(osc_barrier(test_world()));
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == 1) {
        holdings_arm(0, NULL);
        ASSERT_EQ(OSC_ERR_PEER_FAILED,
                  osc_exscan(test_world(), mine, all, COUNT, OSC_INT64, OSC_SUM));
        ASSERT_CONTAINS("no memory", test_last_error());
        ASSERT(holdings_disarm());
    } else if (job_rank() == LAST) {
        ASSERT_EQ(OSC_ERR_PEER_FAILED,
                  osc_exscan(test_world(), mine, all, COUNT, OSC_INT64, OSC_SUM));
    }
    while (job_rank() != 1 && !osc_rank_failed(test_world(), 1))
        test_sleep(1e-3);
    job_meet(test_world(), 1, RANKS);
    test_finalize(OSC_ERR_PEER_FAILED);
}

SUITE(collective_failures)
{
    RUN_TEST(a_death_ends_every_request);
    RUN_TEST(a_wait_on_a_request_names_the_late_rank_and_resumes);
    RUN_TEST(a_late_rank_never_reads_a_buffer_that_was_given_back);
    RUN_TEST(finalize_frees_the_requests_that_are_left);
    RUN_TEST(a_rank_without_memory_holds_nobody_up);
}
