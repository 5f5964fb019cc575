/* test/failure/timeouts_test.c: each blocking call gives up, names what it waited for, and leaves
 * possible what the interface says. */
#include "test/failure/survivors.h"

enum { RANKS = 3, LATE = RANKS - 1, PROMPT = RANKS - 1 };

static int64_t buffer[WORDS];

#define ASSERT_TIMES_OUT(call, words)                                                              \
    do {                                                                                           \
        set_timeout(0.05);                                                                         \
        ASSERT_EQ(OSC_ERR_TIMEOUT, call);                                                          \
        ASSERT_CONTAINS("timed out after 0.05 s", test_last_error());                              \
        ASSERT_CONTAINS(words, test_last_error());                                                 \
        set_timeout(0);                                                                            \
    } while (0)

static void meet(int point)
{
    job_meet(test_world(), point, RANKS);
}

static bool is_mapped(void)
{
    return test_expected_route((job_rank() + 1) % RANKS, true) == OSC_ROUTE_MAPPED;
}

TEST a_team_can_only_be_freed_after_a_collective_call(void)
{
    const int everyone[RANKS] = {0, 1, 2};
    osc_team *team;

    IN_JOB(.ranks = RANKS, .variants = COLLECTIVES);
    ASSERT_OK(osc_team_split(test_world(), 0, 0, &team));
    if (job_rank() != LATE) {
        ASSERT_TIMES_OUT(call_collective(team, job_variant()), "waiting for");
        ASSERT_CONTAINS("2", strstr(test_last_error(), "waiting for"));
        if (strstr(test_last_error(), "osc_team_create") == NULL) /* which is not the parent's */
            ASSERT_EQ(OSC_ERR_SYNC, osc_barrier(team));
    }
    meet(0);
    ASSERT_OK(osc_team_free(team));
    work_together(everyone, RANKS);
}

TEST a_window_can_only_be_freed_after_a_fence(void)
{
    IN_JOB(.ranks = RANKS);
    osc_win *win = open_window(NULL);
    if (job_rank() != LATE) {
        ASSERT_TIMES_OUT(osc_fence(win, 0), "waiting for");
        ASSERT_CONTAINS("2", strstr(test_last_error(), "waiting for"));
        ASSERT_EQ(OSC_ERR_SYNC, osc_fence(win, 0));
        ASSERT_EQ(OSC_ERR_SYNC, osc_lock_all(win, 0));
        ASSERT_TIMES_OUT(osc_win_free(win), "every member must make this call");
    }
    meet(0);
    ASSERT_OK(osc_win_free(win));
}

TEST finalize_can_be_repeated(void)
{
    IN_JOB(.ranks = RANKS, .variants = 2);
    if (job_variant() == 1)
        ASSERT_OK(osc_lock_all(open_window(NULL), 0));
    if (job_rank() != LATE)
        ASSERT_TIMES_OUT(osc_finalize(test_world()), "every member must make this call");
    meet(0);
    test_finalize(OSC_OK);
}

TEST a_lock_is_not_held_afterwards(void)
{
    int64_t *cells;

    IN_JOB(.ranks = RANKS);
    osc_win *win = open_window(&cells);
    if (job_rank() == LATE)
        ASSERT_OK(osc_lock(win, LATE, OSC_LOCK_EXCLUSIVE, 0));
    meet(0);
    const char *words = is_mapped() ? "rank 2 to release the lock" : "rank 2 to grant its lock";
    const bool defers = !is_mapped() && job_rank() == 1;
    if (job_rank() == 0)
        ASSERT_TIMES_OUT(osc_lock_all(win, 0), words);
    else if (job_rank() == 1)
        ASSERT_TIMES_OUT(add_under_lock(win, LATE, OSC_LOCK_EXCLUSIVE), words);
    meet(1);
    if (job_rank() == LATE || defers) /* then it was the unlock that timed out */
        ASSERT_OK(osc_unlock(win, LATE));
    if (!defers)
        ASSERT_OK(add_under_lock(win, LATE, OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(add_under_lock(win, 0, OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ(job_rank() == 1 ? 0 : RANKS, cells[0]);
    ASSERT_OK(osc_win_free(win));
}

static void late_rank_stops(void)
{
    meet(0);
    if (job_rank() == LATE)
        job_stop();
    else
        job_await_stop(LATE);
}

static void late_rank_resumes(void)
{
    job_meet(test_world(), 1, PROMPT);
    if (job_rank() == 0)
        job_resume(LATE);
}

enum { MOST_OUTSTANDING = 1024 }; /* operations after a flush that never wait */

TEST flushes_waits_and_unlocks_resume(void)
{
    const osc_remote_buffer whole = osc_remote(LATE, 0, WORDS, OSC_INT64);
    const osc_local_buffer local = osc_local(buffer, WORDS, OSC_INT64);
    const char *words = "rank 2 to apply this rank's operations";
    const int64_t zero = 0;
    osc_request *request;
    int64_t *cells;

    IN_JOB(.ranks = RANKS, .prefix = "OSC_USE_MAPPING=never"); /* or nothing would wait */
    osc_win *win = open_window(&cells);
    for (size_t i = 0; i < WORDS; i++)
        buffer[i] = 1;
    ASSERT_OK(job_rank() == 0 ? osc_lock_all(win, 0) : osc_lock(win, LATE, OSC_LOCK_SHARED, 0));
    ASSERT_OK(osc_flush(win, LATE));
    late_rank_stops();
    if (job_rank() != LATE) {
        ASSERT_OK(osc_accumulate_typed(win, whole, local, OSC_SUM, &request));
        for (int i = 1; i < MOST_OUTSTANDING; i++)
            ASSERT_OK(osc_accumulate(win, LATE, 0, &zero, 1, OSC_INT64, OSC_SUM));
        ASSERT_TIMES_OUT(osc_accumulate(win, LATE, 0, buffer, 1, OSC_INT64, OSC_SUM), words);
        ASSERT_TIMES_OUT(osc_request_wait(&request), "rank 2 to serve a request");
        ASSERT_TIMES_OUT(osc_flush_local(win, LATE), words);
        ASSERT_TIMES_OUT(osc_flush(win, LATE), words);
        ASSERT_TIMES_OUT(osc_flush_local_all(win), words);
        ASSERT_TIMES_OUT(osc_flush_all(win), words);
        ASSERT_TIMES_OUT(job_rank() == 0 ? osc_unlock_all(win) : osc_unlock(win, LATE), words);
        late_rank_resumes();
        ASSERT_OK(osc_request_wait(&request));
        ASSERT_OK(osc_flush(win, LATE));
    }
    ASSERT_OK(job_rank() == 0 ? osc_unlock_all(win) : osc_unlock(win, LATE));
    ASSERT_OK(osc_fence(win, 0));
    for (size_t i = 0; i < WORDS && job_rank() == LATE; i++)
        ASSERT_EQ(PROMPT, cells[i]);
    meet(2);
    ASSERT_OK(add_under_lock(win, LATE, OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(osc_win_free(win));
}

TEST a_wait_names_the_origins_and_resumes(void)
{
    const int origins[] = {1, 2}, target = 0;

    IN_JOB(.ranks = RANKS);
    osc_win *win = open_window(NULL);
    if (job_rank() == target) {
        ASSERT_OK(osc_post(win, origins, 2, 0));
        ASSERT_TIMES_OUT(osc_wait(win), "osc_complete from ranks 1, 2");
    }
    meet(0);
    ASSERT_OK(job_rank() == target ? osc_wait(win) : osc_start(win, &target, 1, 0));
    if (job_rank() != target)
        ASSERT_OK(osc_complete(win));
    ASSERT_OK(osc_win_free(win));
}

TEST an_epoch_outlasts_a_late_post(void)
{
    const int origins[] = {0, 1}, target = LATE;
    int64_t *cells, found = 0;

    IN_JOB(.ranks = RANKS);
    osc_win *win = open_window(&cells);
    const bool parks = !is_mapped() && job_rank() != LATE;
    if (job_rank() != LATE)
        ASSERT_OK(osc_start(win, &target, 1, 0));
    if (parks)
        ASSERT_OK(osc_get(win, LATE, 0, &found, WORD));
    if (job_rank() != LATE)
        ASSERT_TIMES_OUT(parks ? osc_complete(win) : osc_get(win, LATE, 0, &found, WORD),
                         "rank 2 to call osc_post");
    meet(0);
    cells[0] = 5;
    if (job_rank() == LATE)
        ASSERT_OK(osc_post(win, origins, PROMPT, 0));
    else if (!parks)
        ASSERT_OK(osc_get(win, LATE, 0, &found, WORD));
    ASSERT_OK(job_rank() == LATE ? osc_wait(win) : osc_complete(win));
    ASSERT_EQ(job_rank() == LATE ? 0 : 5, found);
    ASSERT_OK(osc_win_free(win));
}

TEST only_the_jobs_limit_makes_a_notification_an_error(void)
{
    const int64_t one = 1;

    IN_JOB(.ranks = RANKS);
    osc_win *win = open_window(NULL);
    ASSERT_EQ(OSC_ERR_TIMEOUT, osc_counter_wait(win, 0, 1, 0.01));
    ASSERT_EQ(0, test_error_count());
    ASSERT_TIMES_OUT(osc_counter_wait(win, 0, 1, OSC_FOREVER), "any rank to notify this one");
    ASSERT_TIMES_OUT(osc_wait_until(win, 0, OSC_INT64, OSC_EQ, &one, 60), "store the value");
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_put_notify(win, (job_rank() + 1) % RANKS, 0, &one, WORD, 0));
    ASSERT_OK(osc_counter_wait(win, 0, 1, OSC_FOREVER));
    ASSERT_OK(osc_wait_until(win, 0, OSC_INT64, OSC_EQ, &one, OSC_FOREVER));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_win_free(win));
}

/* A shared window is mapped on every route. */
TEST an_accumulate_gives_up_on_a_stopped_ranks_stripe(void)
{
    const int64_t ones[] = {1, 1}, zero = 0;
    const char *words = "rank 2 to finish an accumulate on rank 0";
    int64_t *cells, old;
    osc_win *win;

    IN_JOB(.ranks = RANKS);
    ASSERT_OK(osc_win_allocate_shared(test_world(), 64 * WORD, WORD, NULL, &cells, &win));
    ASSERT_OK(osc_fence(win, 0));
    if (job_rank() == LATE) {
        ASSERT_OK(osc_accumulate(win, 0, 0, job_trap(64 * WORD, job_stop), 64, OSC_INT64, OSC_SUM));
    } else {
        job_await_stop(LATE);
        ASSERT_TIMES_OUT(osc_accumulate(win, 0, 0, ones, 2, OSC_INT64, OSC_SUM), words);
        ASSERT_TIMES_OUT(osc_fetch_and_op(win, 0, 0, ones, &old, OSC_INT64, OSC_SUM), words);
        ASSERT_TIMES_OUT(osc_compare_and_swap(win, 0, 0, &zero, ones, &old, OSC_INT64), words);
        late_rank_resumes();
    }
    ASSERT_OK(osc_accumulate(win, 0, 0, ones, 2, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ(job_rank() == 0 ? RANKS : 0, cells[0]);
    ASSERT_OK(osc_win_free(win));
}

/* Rank 2 stops while it holds the second stripe of rank 0, which rank 1's message then needs. Rank
 * 0 must go on serving, and resume that message where it broke off. */
TEST a_target_parks_a_record_on_a_stopped_ranks_stripe(void)
{
    enum { GRANULE = 4096, COUNT = 600, FIRST = GRANULE - COUNT / 2 };
    const osc_win_options options = {.use_mapping = job_rank() == 1 ? OSC_NEVER : OSC_AUTO};
    const size_t stride = 1 + (size_t)job_variant();
    int64_t *cells, old[COUNT];
    osc_win *win;
    osc_type type;

    IN_JOB(.ranks = RANKS, .variants = 2, .prefix = "UCX_TLS=sm,self OSC_USE_MAPPING=auto");
    ASSERT_OK(osc_win_allocate(test_world(), 2 * GRANULE * WORD, WORD, &options, &cells, &win));
    ASSERT_OK(osc_type_vector(COUNT, 1, (ptrdiff_t)stride, OSC_INT64, &type));
    for (int i = 0; i < 2 * GRANULE; i++)
        cells[i] = buffer[i] = i;
    ASSERT_OK(osc_fence(win, 0));
    if (job_rank() == LATE) {
        ASSERT_OK(
            osc_accumulate(win, 0, GRANULE, job_trap(64 * WORD, job_stop), 64, OSC_INT64, OSC_SUM));
    } else if (job_rank() == 1) {
        job_await_stop(LATE);
        ASSERT_OK(osc_get_accumulate_typed(win, osc_remote(0, FIRST, 1, type),
                                           osc_local(buffer, COUNT, OSC_INT64),
                                           osc_local(old, COUNT, OSC_INT64), OSC_SUM, NULL));
        ASSERT_TIMES_OUT(osc_flush(win, 0), "rank 0 to apply this rank's operations");
    }
    if (job_rank() != LATE) {
        const int prompt[] = {0, 1};

        work_together(prompt, PROMPT);
        late_rank_resumes();
    }
    ASSERT_OK(osc_fence(win, 0));
    for (size_t i = 0; i < COUNT && job_rank() != LATE; i++)
        ASSERT_EQ(FIRST + i * stride + (job_rank() == 0 ? i : 0),
                  job_rank() == 0 ? cells[FIRST + i * stride] : old[i]);
    osc_type_free(type);
    ASSERT_OK(osc_win_free(win));
}

/* Between hosts one exchange makes a window, and rank 0 has done its part when it gives up. */
TEST a_window_that_timed_out_serves_a_member_that_came_late(void)
{
    const int64_t stamp = 42;
    int64_t *cells, back = 0;
    osc_win *win;

    IN_JOB(.ranks = 2, .needs = "unshare --ipc true", .prefix = "UCX_TLS=tcp,self",
           .wrapper = "unshare --ipc");
    ASSERT_OK(osc_barrier(test_world()));
    if (job_rank() == 0)
        ASSERT_TIMES_OUT(osc_win_allocate(test_world(), WORD, WORD, NULL, &cells, &win), "rank 1");
    job_meet(test_world(), 0, 2);
    if (job_rank() == 1) {
        ASSERT_OK(osc_win_allocate(test_world(), WORD, WORD, NULL, &cells, &win));
        ASSERT_OK(osc_lock(win, 0, OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_accumulate(win, 0, 0, &stamp, 1, OSC_INT64, OSC_SUM));
        ASSERT_OK(osc_fetch_and_op(win, 0, 0, NULL, &back, OSC_INT64, OSC_NO_OP));
        ASSERT_OK(osc_unlock(win, 0));
        ASSERT_EQ(stamp, back);
        ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_win_free(win));
    }
    job_meet(test_world(), 1, 2);
}

SUITE(timeouts)
{
    RUN_TEST(a_team_can_only_be_freed_after_a_collective_call);
    RUN_TEST(a_window_can_only_be_freed_after_a_fence);
    RUN_TEST(finalize_can_be_repeated);
    RUN_TEST(a_lock_is_not_held_afterwards);
    RUN_TEST(flushes_waits_and_unlocks_resume);
    RUN_TEST(a_wait_names_the_origins_and_resumes);
    RUN_TEST(an_epoch_outlasts_a_late_post);
    RUN_TEST(only_the_jobs_limit_makes_a_notification_an_error);
    RUN_TEST(an_accumulate_gives_up_on_a_stopped_ranks_stripe);
    RUN_TEST(a_window_that_timed_out_serves_a_member_that_came_late);
    RUN_TEST(a_target_parks_a_record_on_a_stopped_ranks_stripe);
}
