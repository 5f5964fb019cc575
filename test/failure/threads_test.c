/* test/failure/threads_test.c: osc's threads keep out of the program's way, and a blocked call
 * lets the program's other runtime work. */
#include "test/failure/holdings.h"
#include "test/failure/survivors.h"

enum { RANKS = 2, IDLE_CALLS = 20 };

static const int both[RANKS] = {0, 1};
static int idle_calls_left = -1;

/* Stands for a runtime that the other rank waits on. */
static void on_idle(void *context)
{
    int *calls_left = context;

    if (*calls_left < 0)
        return;
    ASSERT_OK(osc_progress(test_world()));
    if ((*calls_left)-- == 0)
        job_meet(NULL, 0, RANKS);
}

void test_configure(osc_options *options)
{
    if (getenv("WITH_ON_IDLE") == NULL)
        return;
    options->on_idle = on_idle;
    options->context = &idle_calls_left;
}

TEST on_idle_ends_a_wait_that_hangs_on_another_runtime(void)
{
    IN_JOB(.ranks = RANKS, .variants = 4, .prefix = "WITH_ON_IDLE=1");
    osc_win *win = open_window(NULL);
    ASSERT_OK(osc_lock(win, job_rank(), OSC_LOCK_EXCLUSIVE, 0));
    job_meet(test_world(), 1, RANKS);
    if (job_rank() == 0)
        idle_calls_left = IDLE_CALLS;
    else
        job_meet(test_world(), 0, RANKS);
    ASSERT_OK(osc_unlock(win, job_rank()));
    if (job_variant() == 0)
        ASSERT_OK(osc_barrier(test_world()));
    else if (job_variant() == 1)
        ASSERT_OK(add_under_lock(win, 1, OSC_LOCK_SHARED));
    else if (job_variant() == 2)
        ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_win_free(win));
    ASSERT_EQ(-1, idle_calls_left);
}

TEST no_thread_takes_signals(void)
{
    IN_JOB(.ranks = RANKS, .prefix = "OSC_PROGRESS_THREAD=always");
    work_together(both, RANKS);
    ASSERT_EQ(1, holdings_check_threads());
}

static volatile bool has_faulted;

static void note_fault(void)
{
    has_faulted = true;
}

/* As for a runtime that tracks writes by protecting pages. Only osc's thread can do the sum. */
TEST the_programs_handler_mends_a_fault_in_the_progress_thread(void)
{
    const int64_t stamp = 7;
    osc_win *win;

    IN_JOB(.ranks = RANKS, .prefix = "OSC_PROGRESS_THREAD=always");
    osc_team *world = test_world();
    int64_t *words = job_trap(2 * WORD, note_fault);
    ASSERT_OK(osc_win_create(world, words, 2 * WORD, WORD, NULL, &win));
    job_meet(NULL, 0, RANKS);
    if (job_rank() == 0) {
        ASSERT_OK(osc_lock(win, 1, OSC_LOCK_SHARED, 0));
        ASSERT_OK(osc_accumulate(win, 1, 1, &stamp, 1, OSC_INT64, OSC_SUM));
        ASSERT_OK(osc_unlock(win, 1));
    }
    job_meet(NULL, 1, RANKS);
    ASSERT(job_rank() == 0 || (has_faulted && words[1] == stamp));
    ASSERT_OK(osc_win_free(win));
}

TEST osc_starts_no_thread_when_told_not_to(void)
{
    IN_JOB(.ranks = RANKS, .prefix = "OSC_PROGRESS_THREAD=never");
    work_together(both, RANKS);
    ASSERT_EQ(0, holdings_check_threads());
}

SUITE(threads)
{
    RUN_TEST(on_idle_ends_a_wait_that_hangs_on_another_runtime);
    RUN_TEST(no_thread_takes_signals);
    RUN_TEST(the_programs_handler_mends_a_fault_in_the_progress_thread);
    RUN_TEST(osc_starts_no_thread_when_told_not_to);
}
