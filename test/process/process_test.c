/* test/process/process_test.c: a rank may abort, exit, fork, run programs and be stopped. */
#define _GNU_SOURCE
#include "test/failure/any_launcher.h"
#include "test/failure/holdings.h"
#include "test/failure/survivors.h"

#include <sys/wait.h>

enum { RANKS = 4 };

static osc_status gather_by_launcher(void *launcher, const void *mine, void *all, size_t bytes)
{
    osc__cause cause;

    return osc__launcher_allgather(launcher, mine, all, bytes, &cause);
}

void test_configure(osc_options *options)
{
    static osc__launcher launcher;
    static osc_bootstrap bootstrap = {.allgather = gather_by_launcher, .context = &launcher};
    osc__cause cause;

    if (getenv("OWN_BOOTSTRAP") == NULL)
        return;
    ASSERT_OK(osc__launcher_open(&launcher, NULL, 0, &cause));
    bootstrap.rank = launcher.rank;
    bootstrap.size = launcher.size;
    options->bootstrap = &bootstrap;
}

TEST abort_ends_the_job_through_the_launcher(void)
{
    IN_JOB(.ranks = RANKS, .status = 7, .says = "last words");
    abort_or_compute(7);
}

/* The launcher hears nothing, and lets survivors live. */
TEST abort_ends_the_job_under_the_programs_bootstrap(void)
{
    IN_JOB(.ranks = 7, .status = 9, .says = "last words", .prefix = "OWN_BOOTSTRAP=1");
    abort_or_compute(9);
}

TEST abort_ends_a_program_that_runs_alone(void)
{
    IN_JOB(.ranks = 1, .status = 3, .says = "last words",
           .wrapper = "env -u PMI_FD -u PMI_RANK -u PMI_SIZE");
    abort_or_compute(3);
}

static void expect_no_thread(void)
{
    const double deadline = test_now() + 5; /* a joined thread lingers in /proc for a moment */

    while (holdings_check_threads() > 0)
        ASSERT(test_now() < deadline);
}

/* The thread would otherwise be in UCX while that is torn down. */
TEST exit_without_finalize_stops_the_thread_first(void)
{
    IN_JOB(.ranks = RANKS);
    ASSERT_EQ(0, atexit(expect_no_thread));
    (void)open_window(NULL);
    job_meet(test_world(), 0, RANKS);
    exit(0);
}

static void finalize_late(void)
{
    ASSERT_OK(osc_barrier(test_world()));
    test_finalize(OSC_OK);
}

TEST an_exit_handler_may_still_finalize(void)
{
    IN_JOB(.ranks = RANKS);
    ASSERT_EQ(0, atexit(finalize_late));
    ASSERT_OK(osc_barrier(test_world()));
    exit(0);
}

static void *leave_a_window_open(void *unused)
{
    ASSERT_OK(osc_lock_all(open_window(NULL), 0));
    return unused;
}

TEST finalize_frees_the_window_of_a_thread_that_has_ended(void)
{
    pthread_t thread;

    IN_JOB(.ranks = RANKS, .says = "was left open");
    (void)test_world();
    ASSERT_EQ(0, pthread_create(&thread, NULL, leave_a_window_open, NULL));
    ASSERT_EQ(0, pthread_join(thread, NULL));
    test_finalize(OSC_OK);
}

/* Each rank's list is turned round or not, as a race between threads would leave it. */
TEST finalize_frees_windows_that_ranks_made_in_different_orders(void)
{
    osc_team *teams[2];
    int64_t *cell;
    osc_win *win;

    IN_JOB(.ranks = 6, .says = "was left open");
    for (size_t i = 0; i < OSC__LENGTH(teams); i++) {
        ASSERT_OK(osc_team_split(test_world(), 0, 0, &teams[i]));
        ASSERT_OK(osc_win_allocate(teams[i], WORD, WORD, NULL, &cell, &win));
    }
    osc__job *job = test_world()->job;
    pthread_mutex_lock(&job->lock);
    if (job_rank() % 2 == 1)
        osc__list_append(&job->windows.open, osc__list_pop(&job->windows.open));
    pthread_mutex_unlock(&job->lock);
    test_finalize(OSC_OK);
}

/* As it would by an exit handler of its parent's. */
TEST a_forked_child_may_finalize_and_exit(void)
{
    int status;

    IN_JOB(.ranks = 2);
    osc_win *win = open_window(NULL);
    const pid_t child = fork();
    if (child == 0)
        exit(osc_finalize(test_world()) == OSC_OK ? 5 : 1);
    ASSERT_EQ(child, waitpid(child, &status, 0));
    ASSERT(WIFEXITED(status) && WEXITSTATUS(status) == 5);
    ASSERT_OK(add_under_lock(win, 1 - job_rank(), OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(osc_win_free(win));
}

TEST a_program_that_a_rank_runs_is_alone_or_its_own_job(void)
{
    if (is_run_by_a_rank())
        return;
    IN_JOB(.ranks = 2, .variants = 2);
    if (job_variant() == 1)
        ASSERT_EQ(0, setenv("OWN_BOOTSTRAP", "1", 1));
    (void)test_world();
    ASSERT_EQ(0, unsetenv("OWN_BOOTSTRAP"));
    if (job_rank() == 0) {
        run_as_child(__func__, "", 1);
        run_as_child(__func__, "\"$OSCRUN\" -n 2", 2);
    }
    ASSERT_OK(osc_barrier(test_world()));
}

static void *stop_soon(void *unused)
{
    test_sleep(0.2);
    job_stop();
    return unused;
}

/* Some of the others get through the first barrier without it, and must not leave. */
TEST a_rank_may_be_stopped_in_finalize(void)
{
    pthread_t thread;

    IN_JOB(.ranks = RANKS);
    ASSERT_OK(osc_barrier(test_world()));
    if (job_rank() == 0) {
        ASSERT_EQ(0, pthread_create(&thread, NULL, stop_soon, NULL));
        ASSERT_EQ(0, pthread_detach(thread));
    } else {
        job_await_stop(0);
    }
    if (job_rank() == 1 && fork() == 0) {
        test_sleep(2.8);
        job_resume(0);
        _exit(0);
    }
    test_finalize(OSC_OK);
}

SUITE(process)
{
    RUN_TEST(abort_ends_the_job_through_the_launcher);
    RUN_TEST(abort_ends_the_job_under_the_programs_bootstrap);
    RUN_TEST(abort_ends_a_program_that_runs_alone);
    RUN_TEST(exit_without_finalize_stops_the_thread_first);
    RUN_TEST(an_exit_handler_may_still_finalize);
    RUN_TEST(finalize_frees_the_window_of_a_thread_that_has_ended);
    RUN_TEST(finalize_frees_windows_that_ranks_made_in_different_orders);
    RUN_TEST(a_forked_child_may_finalize_and_exit);
    RUN_TEST(a_program_that_a_rank_runs_is_alone_or_its_own_job);
    RUN_TEST(a_rank_may_be_stopped_in_finalize);
}
