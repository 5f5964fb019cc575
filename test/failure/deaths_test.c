/* test/failure/deaths_test.c: one rank is killed at a chosen moment, and the others carry on. */
#define _GNU_SOURCE
#include "test/failure/survivors.h"

enum { RANKS = 4, VICTIM = RANKS - 1, SURVIVORS = RANKS - 1 };

#define WITH_A_DEATH(jobs) IN_JOB(.ranks = RANKS, .deaths = 1, .variants = (jobs))

/* Seconds for the other ranks to block. A test holds even if they have not. */
#define A_WHILE 0.05

static int64_t buffer[WORDS];

/* Only survivors return. They have a while to make the call that the death is to interrupt. */
static void victim_dies_soon(void)
{
    job_meet(test_world(), 0, RANKS);
    if (job_rank() != VICTIM)
        return;
    test_sleep(A_WHILE);
    job_die();
}

TEST an_exclusive_holder_poisons_its_lock(void)
{
    int64_t *cells;

    WITH_A_DEATH(1);
    osc_win *win = open_window(&cells);
    if (job_rank() == VICTIM)
        hold_lock(win, 0, OSC_LOCK_EXCLUSIVE);
    victim_dies_soon();
    ASSERT_BEREAVED(add_under_lock(win, 0, job_rank() == 1 ? OSC_LOCK_SHARED : OSC_LOCK_EXCLUSIVE));
    ASSERT_CONTAINS("held rank 0's lock exclusively has died", test_last_error());
    while (!osc_rank_failed(test_world(), VICTIM))
        continue;
    ASSERT_BEREAVED(osc_lock(win, 0, OSC_LOCK_SHARED, 0));
    ASSERT_BEREAVED(osc_lock_all(win, 0));
    ASSERT_OK(add_under_lock(win, 1, OSC_LOCK_EXCLUSIVE));
    job_meet(test_world(), 1, SURVIVORS);
    ASSERT_EQ(job_rank() == 1 ? SURVIVORS : 0, cells[0]);
    carry_on_without(VICTIM, win);
}

TEST a_request_that_was_withdrawn_is_not_refused_later(void)
{
    WITH_A_DEATH(1);
    osc_win *win = open_window(NULL);
    for (int rank = 0; rank < SURVIVORS && job_rank() == VICTIM; rank++)
        hold_lock(win, rank, OSC_LOCK_EXCLUSIVE);
    victim_dies_soon();
    ASSERT_BEREAVED(osc_lock_all(win, 0));
    carry_on_without(VICTIM, win);
}

static void all_survivors_lock_rank_0(osc_win *win, const int64_t *cells)
{
    ASSERT_OK(add_under_lock(win, 0, OSC_LOCK_EXCLUSIVE));
    job_meet(test_world(), 1, SURVIVORS);
    ASSERT_EQ(job_rank() == 0 ? SURVIVORS : 0, cells[0]);
    carry_on_without(VICTIM, win);
}

TEST a_shared_holder_loses_its_locks(void)
{
    int64_t *cells;

    WITH_A_DEATH(2);
    osc_win *win = open_window(&cells);
    if (job_rank() == VICTIM && job_variant() == 0)
        hold_lock(win, 0, OSC_LOCK_SHARED);
    else if (job_rank() == VICTIM)
        ASSERT_OK(osc_lock_all(win, 0));
    victim_dies_soon();
    all_survivors_lock_rank_0(win, cells);
}

TEST a_rank_that_only_waited_for_a_lock_leaves_no_trace(void)
{
    int64_t *cells;

    WITH_A_DEATH(1);
    osc_win *win = open_window(&cells);
    if (job_rank() == 0)
        hold_lock(win, 0, OSC_LOCK_EXCLUSIVE);
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == VICTIM) {
        job_die_in(A_WHILE);
        FAIL("it got a lock that is held: %d", add_under_lock(win, 0, OSC_LOCK_EXCLUSIVE));
    }
    while (job_rank() == 0 && !osc_rank_failed(test_world(), VICTIM))
        test_sleep(1e-3);
    if (job_rank() == 0)
        ASSERT_OK(osc_unlock(win, 0));
    all_survivors_lock_rank_0(win, cells);
}

static void die_when_others_wait(void)
{
    job_meet(NULL, 0, RANKS);
    test_sleep(A_WHILE);
    job_die();
}

/* On the mapped route the trap springs under the stripe. Rank 1 goes by message even then, so that
 * the target waits for the stripe too. */
TEST a_dead_ranks_stripe_is_broken(void)
{
    const int64_t one = 1;
    int64_t *cells;

    WITH_A_DEATH(2);
    if (job_rank() == 1 && job_variant() == 1)
        setenv("OSC_USE_MAPPING", "never", 1);
    osc_win *win = open_window(&cells);
    ASSERT_OK(osc_lock_all(win, OSC_MODE_NOCHECK));
    if (job_rank() == VICTIM)
        FAIL("the trap did not spring: %d",
             osc_accumulate(win, 0, 0, job_trap(64 * WORD, die_when_others_wait), 64, OSC_INT64,
                            OSC_SUM));
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == 0) /* or it would break the stripe before it served anybody */
        job_meet(test_world(), 2, SURVIVORS);
    ASSERT_OK(osc_accumulate(win, 0, 0, &one, 1, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_unlock_all(win));
    if (job_rank() != 0)
        job_meet(test_world(), 2, SURVIVORS);
    job_meet(test_world(), 1, SURVIVORS);
    ASSERT_EQ(job_rank() == 0 ? SURVIVORS : 0, cells[0]);
    carry_on_without(VICTIM, win);
}

TEST every_call_on_a_dead_target_fails(void)
{
    osc_status status;

    WITH_A_DEATH(1);
    osc_win *win = open_window(NULL);
    hold_lock(win, VICTIM, OSC_LOCK_SHARED);
    ASSERT(test_used_expected_route(win, VICTIM, true));
    victim_dies_soon();
    while ((status = osc_get(win, VICTIM, 0, buffer, WORD)) == OSC_OK &&
           (status = osc_flush(win, VICTIM)) == OSC_OK)
        continue;
    ASSERT_BEREAVED(status);
    ASSERT_CONTAINS("rank 3 has died", test_last_error());
    ASSERT_BEREAVED(osc_put(win, VICTIM, 0, buffer, WORD));
    ASSERT_BEREAVED(osc_get(win, VICTIM, 0, buffer, WINDOW_BYTES));
    ASSERT_BEREAVED(osc_fetch_and_op(win, VICTIM, 0, buffer, buffer + 1, OSC_INT64, OSC_SUM));
    ASSERT_BEREAVED(osc_notify(win, VICTIM, 0));
    ASSERT_BEREAVED(osc_order(win, VICTIM));
    ASSERT_BEREAVED(osc_flush_local(win, VICTIM));
    ASSERT_BEREAVED(osc_flush_all(win));
    ASSERT_BEREAVED(osc_unlock(win, VICTIM));
    ASSERT_BEREAVED(osc_lock(win, VICTIM, OSC_LOCK_SHARED, 0));
    ASSERT_OK(osc_lock_all(win, 0));
    ASSERT_OK(osc_unlock_all(win));
    carry_on_without(VICTIM, win);
}

TEST a_fence_fails_and_closes_its_epoch(void)
{
    WITH_A_DEATH(1);
    osc_win *win = open_window(NULL);
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_put(win, (job_rank() + 1) % RANKS, 0, buffer, WINDOW_BYTES / 2));
    victim_dies_soon();
    ASSERT_BEREAVED(osc_fence(win, 0));
    ASSERT_CONTAINS("rank 3 has died", test_last_error());
    ASSERT_EQ(OSC_ERR_SYNC, osc_put(win, 0, 0, buffer, WORD));
    ASSERT_BEREAVED(osc_fence(win, 0));
    carry_on_without(VICTIM, win);
}

TEST an_origin_that_never_completes_fails_the_wait(void)
{
    const int everyone[RANKS] = {0, 1, 2, 3};
    const int64_t stamp = 7;
    osc_status status = OSC_OK;
    int64_t *cells;

    WITH_A_DEATH(1);
    osc_win *win = open_window(&cells);
    if (job_rank() != VICTIM)
        ASSERT_OK(osc_post(win, everyone, RANKS, 0));
    ASSERT_OK(osc_start(win, everyone, SURVIVORS, 0));
    for (int rank = 0; rank < SURVIVORS; rank++)
        ASSERT_OK(osc_put(win, rank, (size_t)job_rank(), &stamp, WORD));
    victim_dies_soon();
    ASSERT_OK(osc_complete(win));
    for (bool done = false; job_rank() == 0 && !done && status == OSC_OK;)
        status = osc_test(win, &done);
    ASSERT_BEREAVED(job_rank() == 0 ? status : osc_wait(win));
    for (int rank = 0; rank < SURVIVORS; rank++)
        ASSERT_EQ(stamp, cells[rank]);
    carry_on_without(VICTIM, win);
}

TEST a_target_that_never_posts_fails_the_epoch(void)
{
    const int everyone[RANKS] = {0, 1, 2, 3};

    WITH_A_DEATH(1);
    osc_win *win = open_window(NULL);
    victim_dies_soon();
    ASSERT_OK(osc_post(win, everyone, SURVIVORS, 0));
    ASSERT_OK(osc_start(win, everyone, RANKS, 0));
    const osc_status got = osc_get(win, VICTIM, 0, buffer, WORD);
    ASSERT(got == OSC_OK || got == OSC_ERR_PEER_FAILED); /* a message need not wait for the post */
    ASSERT_BEREAVED(osc_complete(win));
    ASSERT_OK(osc_wait(win));
    carry_on_without(VICTIM, win);
}

TEST collective_calls_fail(void)
{
    WITH_A_DEATH(COLLECTIVES);
    victim_dies_soon();
    ASSERT_BEREAVED(call_collective(test_world(), job_variant()));
    ASSERT_CONTAINS("rank 3 has died", test_last_error());
    for (int which = 0; which < COLLECTIVES; which++)
        ASSERT_BEREAVED(call_collective(test_world(), which));
    carry_on_without(VICTIM, NULL);
}

TEST freeing_and_finalizing_end_without_the_dead(void)
{
    WITH_A_DEATH(2);
    osc_win *win = open_window(NULL);
    victim_dies_soon();
    if (job_variant() == 0) {
        ASSERT_BEREAVED(osc_win_free(win));
        carry_on_without(VICTIM, NULL);
        PASS();
    }
    ASSERT_OK(osc_lock(win, job_rank(), OSC_LOCK_EXCLUSIVE, 0));
    test_finalize(OSC_ERR_PEER_FAILED);
}

/* With a derived type, so that it is osc that touches the trap and not the kernel. */
TEST an_origin_dies_halfway_through_a_rendezvous(void)
{
    osc_type every_other;

    WITH_A_DEATH(3);
    osc_win *win = open_window(NULL);
    if (job_rank() != VICTIM) {
        carry_on_without(VICTIM, win);
        PASS();
    }
    ASSERT_OK(osc_type_vector(WORDS / 2, 1, 2, OSC_INT64, &every_other));
    const osc_local_buffer local = osc_local(job_trap(WINDOW_BYTES, job_die), 1, every_other);
    const osc_remote_buffer remote = osc_remote(0, 0, WORDS / 2, OSC_INT64);
    ASSERT_OK(osc_lock(win, 0, OSC_LOCK_SHARED, 0));
    ASSERT_OK(job_variant() == 0   ? osc_put_typed(win, remote, local, NULL)
              : job_variant() == 1 ? osc_get_typed(win, remote, local, NULL)
                                   : osc_accumulate_typed(win, remote, local, OSC_SUM, NULL));
    FAIL("the trap did not spring: %d", osc_unlock(win, 0));
}

TEST a_target_dies_with_requests_outstanding(void)
{
    const osc_remote_buffer word = osc_remote(VICTIM, 0, 1, OSC_INT64);
    const osc_remote_buffer whole = osc_remote(VICTIM, 0, WORDS, OSC_INT64);
    const osc_local_buffer local = osc_local(buffer, WORDS, OSC_INT64);
    osc_request *requests[2];
    int64_t small;

    WITH_A_DEATH(1);
    osc_win *win = open_window(NULL);
    if (job_rank() != VICTIM)
        hold_lock(win, VICTIM, OSC_LOCK_SHARED);
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == VICTIM)
        job_stop();
    job_await_stop(VICTIM);
    ASSERT_OK(osc_get_typed(win, word, osc_local(&small, 1, OSC_INT64), &requests[0]));
    ASSERT_OK(job_rank() == 0 ? osc_put_typed(win, whole, local, &requests[1])
              : job_rank() == 1
                  ? osc_get_typed(win, whole, local, &requests[1])
                  : osc_get_accumulate_typed(win, whole, local, local, OSC_SUM, &requests[1]));
    const bool are_outstanding = requests[0] != NULL || requests[1] != NULL;
    ASSERT(are_outstanding || test_expected_route(VICTIM, true) != OSC_ROUTE_MESSAGE);
    job_meet(test_world(), 1, SURVIVORS);
    if (job_rank() == 0)
        job_kill(VICTIM);
    ASSERT_EQ(are_outstanding ? OSC_ERR_PEER_FAILED : OSC_OK, osc_request_wait_all(requests, 2));
    ASSERT(requests[0] == NULL && requests[1] == NULL);
    while (!osc_rank_failed(test_world(), VICTIM))
        continue;
    ASSERT_BEREAVED(osc_unlock(win, VICTIM));
    carry_on_without(VICTIM, win);
}

TEST a_wait_for_a_notification_ends_but_survivors_still_notify(void)
{
    const int counters[] = {0, 1};
    const uint64_t goals[] = {1, 1};
    const int64_t one = 1;
    size_t index;

    WITH_A_DEATH(1);
    osc_win *win = open_window(NULL);
    victim_dies_soon();
    ASSERT_BEREAVED(job_rank() == 0 ? osc_counter_wait(win, 0, 1, OSC_FOREVER)
                    : job_rank() == 1
                        ? osc_counter_wait_any(win, counters, goals, 2, OSC_FOREVER, &index)
                        : osc_wait_until(win, 0, OSC_INT64, OSC_EQ, &one, OSC_FOREVER));
    ASSERT_CONTAINS("rank 3 has died", test_last_error());
    job_meet(test_world(), 1, SURVIVORS);
    ASSERT_OK(osc_lock_all(win, 0));
    ASSERT_OK(osc_notify(win, (job_rank() + 1) % SURVIVORS, 0));
    ASSERT_OK(osc_counter_wait(win, 0, 1, OSC_FOREVER));
    ASSERT_OK(osc_unlock_all(win));
    carry_on_without(VICTIM, win);
}

TEST a_stopped_or_slow_rank_is_not_dead(void)
{
    const double well_past_the_limit = 2.5;
    int64_t *cells;

    IN_JOB(.ranks = RANKS, .prefix = "OSC_SILENCE_LIMIT=1");
    osc_win *win = open_window(&cells);
    if (job_rank() == VICTIM) {
        job_stop();
    } else if (job_rank() == 0) {
        job_await_stop(VICTIM);
        test_sleep(well_past_the_limit);
        job_resume(VICTIM);
    }
    ASSERT_OK(add_under_lock(win, VICTIM, OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ(job_rank() == VICTIM ? RANKS : 0, cells[0]);
    ASSERT_OK(osc_win_free(win));
}

SUITE(deaths)
{
    RUN_TEST(an_exclusive_holder_poisons_its_lock);
    RUN_TEST(a_request_that_was_withdrawn_is_not_refused_later);
    RUN_TEST(a_shared_holder_loses_its_locks);
    RUN_TEST(a_rank_that_only_waited_for_a_lock_leaves_no_trace);
    RUN_TEST(a_dead_ranks_stripe_is_broken);
    RUN_TEST(every_call_on_a_dead_target_fails);
    RUN_TEST(a_fence_fails_and_closes_its_epoch);
    RUN_TEST(an_origin_that_never_completes_fails_the_wait);
    RUN_TEST(a_target_that_never_posts_fails_the_epoch);
    RUN_TEST(collective_calls_fail);
    RUN_TEST(freeing_and_finalizing_end_without_the_dead);
    RUN_TEST(an_origin_dies_halfway_through_a_rendezvous);
    RUN_TEST(a_target_dies_with_requests_outstanding);
    RUN_TEST(a_wait_for_a_notification_ends_but_survivors_still_notify);
    RUN_TEST(a_stopped_or_slow_rank_is_not_dead);
}
