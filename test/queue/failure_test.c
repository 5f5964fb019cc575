/* test/queue/failure_test.c: queues whose members die, or are late. */
#include "test/failure/survivors.h"

enum { RANKS = 3, LAST = RANKS - 1 };

static uint64_t received[RANKS];

static void count_in_order(void *context, osc_queue *queue, int source, const void *data,
                           size_t bytes)
{
    (void)context, (void)queue, (void)bytes;
    ASSERT_EQ(received[source]++, *(const uint64_t *)data);
}

static osc_queue *open_queue(void)
{
    osc_queue *queue;

    ASSERT_OK(osc_queue_create(test_world(), count_in_order, NULL, &queue));
    job_meet(test_world(), 0, RANKS);
    return queue;
}

/* Sends until a call fails. *sent counts the others. */
static osc_status flood(osc_queue *queue, int rank, uint64_t *sent)
{
    osc_status status;

    while ((status = osc_queue_send(queue, rank, sent, sizeof *sent)) == OSC_OK)
        ++*sent;
    return status;
}

TEST a_death_fails_what_depends_on_it_and_nothing_else(void)
{
    const int other = 1 - job_rank();
    uint64_t sent = 0;

    IN_JOB(.ranks = RANKS, .deaths = 1);
    osc_queue *queue = open_queue();
    if (job_rank() == LAST) {
        test_sleep(0.1);
        job_die();
    }
    ASSERT_BEREAVED(job_rank() == 0 ? flood(queue, LAST, &sent) : osc_queue_quiesce(queue));
    ASSERT_CONTAINS("rank 2", test_last_error());
    ASSERT_BEREAVED(osc_queue_send(queue, LAST, &sent, sizeof sent));
    ASSERT_BEREAVED(osc_queue_quiesce(queue));
    for (sent = 0; sent < WORDS; sent++)
        ASSERT_OK(osc_queue_send(queue, other, &sent, sizeof sent));
    while (received[other] < WORDS)
        ASSERT_OK(osc_queue_poll(queue, NULL));
    job_meet(test_world(), 1, RANKS - 1);
    ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_queue_free(queue));
    carry_on_without(LAST, NULL);
}

TEST a_survivor_does_not_wait_for_one_that_has_freed_the_queue(void)
{
    uint64_t sent = 0;

    IN_JOB(.ranks = RANKS, .deaths = 1);
    osc_queue *queue = open_queue();
    if (job_rank() == LAST)
        job_die();
    if (job_rank() == 1)
        ASSERT_BEREAVED(osc_queue_free(queue));
    job_meet(test_world(), 1, RANKS - 1);
    if (job_rank() == 0) {
        ASSERT_EQ(OSC_ERR_PEER_FAILED, flood(queue, 1, &sent));
        ASSERT_CONTAINS("rank 2", test_last_error());
        ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_queue_free(queue));
    }
    carry_on_without(LAST, NULL);
}

TEST a_timeout_names_the_full_queue_and_loses_nothing(void)
{
    uint64_t sent = 0;

    IN_JOB(.ranks = RANKS);
    osc_queue *queue = open_queue();
    if (job_rank() == 0) {
        set_timeout(0.05);
        ASSERT_EQ(OSC_ERR_TIMEOUT, flood(queue, LAST, &sent));
        ASSERT_CONTAINS("waiting for rank 2 to make room in its full queue", test_last_error());
        ASSERT(sent * sizeof sent <= (2 << 20) + 2 * 64000);
        set_timeout(0);
    }
    job_meet(test_world(), 1, RANKS);
    if (job_rank() == 0)
        ASSERT_OK(osc_queue_send(queue, LAST, &sent, sizeof sent));
    ASSERT_OK(osc_queue_free(queue));
    ASSERT_OK(osc_broadcast(test_world(), 0, &sent, sizeof sent));
    ASSERT_EQ(job_rank() == LAST ? sent + 1 : 0, received[0]);
}

TEST a_quiescence_that_has_timed_out_can_be_repeated(void)
{
    const uint64_t first = 0;

    IN_JOB(.ranks = RANKS);
    osc_queue *queue = open_queue();
    ASSERT_OK(osc_queue_send(queue, (job_rank() + 1) % RANKS, &first, sizeof first));
    if (job_rank() != LAST) {
        set_timeout(0.05);
        ASSERT_EQ(OSC_ERR_TIMEOUT, osc_queue_quiesce(queue));
        ASSERT_CONTAINS("waiting for", test_last_error());
        ASSERT_EQ(OSC_ERR_SYNC, osc_queue_send(queue, LAST, &first, sizeof first));
        ASSERT_EQ(OSC_ERR_TIMEOUT, osc_queue_free(queue));
        set_timeout(0);
    }
    job_meet(test_world(), 1, RANKS);
    ASSERT_OK(osc_queue_quiesce(queue));
    ASSERT_EQ(1, received[(job_rank() + LAST) % RANKS]);
    ASSERT_OK(osc_queue_free(queue));
}

TEST the_job_can_end_with_a_queue_open(void)
{
    const uint64_t first = 0;

    IN_JOB(.ranks = RANKS);
    osc_queue *queue = open_queue();
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_OK(osc_queue_send(queue, rank, &first, sizeof first));
    if (job_rank() == 0) {
        set_timeout(0.05);
        ASSERT_EQ(OSC_ERR_TIMEOUT, osc_queue_quiesce(queue));
        set_timeout(0);
    }
    test_finalize(OSC_OK);
}

SUITE(queue_failure)
{
    RUN_TEST(a_death_fails_what_depends_on_it_and_nothing_else);
    RUN_TEST(a_survivor_does_not_wait_for_one_that_has_freed_the_queue);
    RUN_TEST(a_timeout_names_the_full_queue_and_loses_nothing);
    RUN_TEST(a_quiescence_that_has_timed_out_can_be_repeated);
    RUN_TEST(the_job_can_end_with_a_queue_open);
}
