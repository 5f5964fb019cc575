/* test/oscrun/output_test.c: how the ranks' output reaches oscrun's. */
#define _GNU_SOURCE
#include "test/command.h"

#include <signal.h>

/* Each rank writes half a line, and the rest once all have. */
#define HALVES                                                                                     \
    "bash -c 'printf \"rank $PMI_RANK\"; echo cmd=barrier_in >&$PMI_FD; read -u $PMI_FD; echo \" " \
    "of $PMI_SIZE\"'"

TEST lines_stay_whole(void)
{
    ASSERT_STR_EQ("rank 0 of 3\nrank 1 of 3\nrank 2 of 3\n",
                  test_shell(0, "$OSCRUN -n 3 " HALVES " | sort"));
    ASSERT_STR_EQ(
        "0\n1\n2\n",
        test_shell(
            0,
            "$OSCRUN -n 3 sh -c 'printf %01000000d 0 | tr 0 $PMI_RANK; echo' | tr -s 012 | sort"));
}

TEST an_unfinished_line_is_neither_lost_nor_joined(void)
{
    ASSERT_STR_EQ("a\na", test_shell(0, "$OSCRUN -n 2 printf a"));
    ASSERT_STR_EQ("[0] last words\noscrun: rank 0 exited with status 3\n",
                  test_shell(3, "$OSCRUN -n 1 --tag-output sh -c 'printf \"last words\"; exit 3'"));
}

TEST one_ranks_bytes_pass_unchanged(void)
{
    test_shell(0, "head -c 9000000 /dev/zero | cat - $OSCRUN >$SCRATCH/bytes && $OSCRUN -n 2 cat "
                  "<$SCRATCH/bytes | cmp - $SCRATCH/bytes");
}

TEST tags_name_the_rank_on_both_streams(void)
{
    ASSERT_STR_EQ("[0] rank 0 of 2\n[1] rank 1 of 2\n",
                  test_shell(0, "$OSCRUN -n 2 --tag-output " HALVES " | sort"));
    ASSERT_STR_EQ(
        "[0] a\n[0] \n[0] b\n",
        test_shell(
            0,
            "$OSCRUN -n 1 --tag-output sh -c 'echo out; printf \"a\\n\\nb\\n\" >&2' >/dev/null"));
}

TEST a_directory_gets_a_file_per_rank_and_stream(void)
{
    ASSERT_STR_EQ(
        "0.err:err 0\n0.out:out 0\n1.err:err 1\n1.out:out 1\n",
        test_shell(0, "$OSCRUN -n 2 --output-dir \"$SCRATCH/new/a %s\" sh -c 'echo out $PMI_RANK; "
                      "echo err $PMI_RANK >&2' && cd \"$SCRATCH/new/a %s\" && grep . *"));
    ASSERT_STR_EQ("oscrun: cannot write '/dev/null/0.out': Not a directory\n",
                  test_shell(1, "$OSCRUN -n 2 --output-dir=/dev/null true"));
    ASSERT_CONTAINS("needs a directory", test_shell(2, "$OSCRUN -n 2 --output-dir"));
}

TEST lost_output_is_a_failure(void)
{
    ASSERT_CONTAINS("cannot write the ranks' output: No space",
                    test_shell(1, "$OSCRUN -n 2 echo a >/dev/full"));
    ASSERT_STR_EQ("y\n", test_shell(0, "$OSCRUN -n 2 yes | head -1"));
}

TEST a_reader_that_stalls_does_not_keep_the_job_alive(void)
{
    test_command job;

    test_command_start(&job, "mkfifo $SCRATCH/stalled && exec $OSCRUN -n 2 sh -c 'echo ready >&2; "
                             "exec yes' 1<>$SCRATCH/stalled");
    test_command_await(&job, "ready");
    test_sleep(0.1);
    ASSERT_EQ(0, kill(job.pid, SIGTERM));
    test_command_finish(&job);
    ASSERT_EQ(-SIGTERM, job.status);
}

/* The ranks go on only once their prompt has been seen. */
TEST on_a_terminal_ranks_have_one_and_prompts_show(void)
{
    test_command job;

    test_command_start(
        &job, "echo 'test -t 1 && printf \"ready? \"; until [ -e $SCRATCH/go ]; do sleep 0.05; "
              "done' >$SCRATCH/ask; script -qec \"$OSCRUN -n 2 sh $SCRATCH/ask\" /dev/null");
    test_command_await(&job, "ready? \r\nready? ");
    test_shell(0, "touch $SCRATCH/go");
    test_command_finish(&job);
    ASSERT_EQ(0, job.status);
}

SUITE(output)
{
    RUN_TEST(lines_stay_whole);
    RUN_TEST(an_unfinished_line_is_neither_lost_nor_joined);
    RUN_TEST(one_ranks_bytes_pass_unchanged);
    RUN_TEST(tags_name_the_rank_on_both_streams);
    RUN_TEST(a_directory_gets_a_file_per_rank_and_stream);
    RUN_TEST(lost_output_is_a_failure);
    RUN_TEST(a_reader_that_stalls_does_not_keep_the_job_alive);
    RUN_TEST(on_a_terminal_ranks_have_one_and_prompts_show);
}
