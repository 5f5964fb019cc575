/* test/oscrun/shutdown_test.c: how a job ends. A command finishes only when every process that
 * shares its output has gone, so each test here also proves that none was left behind. */
#define _GNU_SOURCE
#include "test/command.h"

#include <signal.h>
#include <string.h>

TEST a_failed_rank_ends_the_job(void)
{
    ASSERT_STR_EQ("oscrun: rank 2 exited with status 5; ending the job\n",
                  test_shell(5, "$OSCRUN -n 3 sh -c '[ $PMI_RANK = 2 ] && exit 5; sleep 100'"));
    ASSERT_CONTAINS("rank 1 was killed by signal 9 (Killed)",
                    test_shell(137, "$OSCRUN -n 3 sh -c '[ $PMI_RANK = 1 ] && kill -9 $$; "
                                    "sleep 100'"));
}

/* Rank 0 waits for oscrun to fail its barrier, so it ends second. */
TEST keep_going_exits_with_the_first_failure(void)
{
    ASSERT_STR_EQ("oscrun: rank 1 exited with status 5; the others run on\n"
                  "oscrun: rank 0 exited with status 6\n",
                  test_shell(5, "$OSCRUN -n 2 --keep-going bash -c '[ $PMI_RANK = 1 ] && exit 5;"
                                "echo cmd=barrier_in >&$PMI_FD; read -u $PMI_FD; exit 6'"));
}

TEST a_job_that_succeeds_leaves_no_daemon(void)
{
    ASSERT_STR_EQ("", test_shell(0, "$OSCRUN -n 2 sh -c 'setsid sleep 100 & exit 0'"));
}

/* Rank 0 is deaf to polite signals, rank 1 stops itself, and both have a child and a grandchild in
 * another session. */
static void start_stubborn_job(test_command *job)
{
    test_command_start(job, "exec $OSCRUN -n 2 sh -c '"
                            "[ $PMI_RANK = 0 ] && trap \"\" INT TERM HUP;"
                            "setsid sh -c \"sleep 100 & echo ready $PMI_RANK; wait\" &"
                            "[ $PMI_RANK = 1 ] && kill -STOP $$; wait'");
    test_command_await(job, "ready 0");
    test_command_await(job, "ready 1");
}

TEST a_signal_to_oscrun_ends_every_process(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};
    test_command job;

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        start_stubborn_job(&job);
        test_context("signal %d", signals[i]);
        ASSERT_EQ(0, kill(job.pid, signals[i]));
        test_command_finish(&job);
        ASSERT_EQ(-signals[i], job.status);
    }
}

TEST ctrl_c_blames_no_rank(void)
{
    test_command job;

    test_command_start(&job, "exec $OSCRUN -n 3 sh -c 'echo ready $PMI_RANK; exec sleep 100'");
    test_command_await(&job, "ready 2");
    ASSERT_EQ(0, kill(-job.pid, SIGINT)); /* a terminal signals the whole group */
    test_command_finish(&job);
    ASSERT_EQ(-SIGINT, job.status);
    ASSERT(strstr(job.output, "oscrun:") == NULL);
}

TEST even_a_stopped_rank_may_clean_up(void)
{
    ASSERT_CONTAINS("tidied", test_shell(3, "$OSCRUN -n 2 bash -c 'trap \"echo tidied; exit\" TERM;"
                                            "echo cmd=barrier_in >&$PMI_FD; read -u $PMI_FD;"
                                            "[ $PMI_RANK = 0 ] && kill -STOP $$ && sleep 0.5;"
                                            "sleep 0.1; exit 3'"));
}

TEST the_supervisors_death_ends_every_process(void)
{
    ASSERT_CONTAINS("the supervisor was killed by signal 9",
                    test_shell(137, "$OSCRUN -n 1 sh -c 'sleep 100 & kill -9 $PPID; wait'"));
}

TEST nohup_is_honoured(void)
{
    ASSERT_STR_EQ("alive\n", test_shell(0, "trap '' HUP; $OSCRUN -n 1 sh -c "
                                           "'kill -HUP $PPID; sleep 0.1; echo alive'"));
}

SUITE(shutdown)
{
    RUN_TEST(a_failed_rank_ends_the_job);
    RUN_TEST(keep_going_exits_with_the_first_failure);
    RUN_TEST(a_job_that_succeeds_leaves_no_daemon);
    RUN_TEST(a_signal_to_oscrun_ends_every_process);
    RUN_TEST(ctrl_c_blames_no_rank);
    RUN_TEST(even_a_stopped_rank_may_clean_up);
    RUN_TEST(the_supervisors_death_ends_every_process);
    RUN_TEST(nohup_is_honoured);
}
