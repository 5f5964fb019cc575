/* test/oscrun/launch_test.c: oscrun's command line, and what passes to and from the ranks. */
#define _GNU_SOURCE
#include "test/command.h"

#include <sched.h>

TEST usage_errors_name_the_cause(void)
{
    ASSERT_CONTAINS("--keep-going ", test_shell(0, "$OSCRUN --help"));
    ASSERT_CONTAINS("say how many ranks", test_shell(2, "$OSCRUN true"));
    ASSERT_CONTAINS("name a program", test_shell(2, "$OSCRUN -n 2"));
    ASSERT_CONTAINS("unknown option '--bnd'", test_shell(2, "$OSCRUN -n 2 --bnd true"));
    ASSERT_CONTAINS("from 1 to 4096, not ''", test_shell(2, "$OSCRUN -n"));
    ASSERT_CONTAINS("not '0'", test_shell(2, "$OSCRUN -n 0 true"));
    ASSERT_CONTAINS("not '2x'", test_shell(2, "$OSCRUN -n 2x true"));
    ASSERT_CONTAINS("not '4097'", test_shell(2, "$OSCRUN -n 4097 true"));
}

TEST a_program_that_cannot_start_is_reported_once(void)
{
    ASSERT_STR_EQ("oscrun: cannot start './absent' as rank 0: No such file or directory\n",
                  test_shell(127, "$OSCRUN -n 4 ./absent"));
    ASSERT_CONTAINS("Permission denied", test_shell(126, "$OSCRUN -n 4 /dev/null"));
}

TEST ranks_get_their_number_and_arguments(void)
{
    ASSERT_STR_EQ("0/2 a  b --bind\n1/2 a  b --bind\n",
                  test_shell(0, "$OSCRUN -n2 -- sh -c 'echo $PMI_RANK/$PMI_SIZE \"$1\" $2' "
                                "sh 'a  b' --bind | sort"));
}

TEST input_goes_to_rank_0(void)
{
    ASSERT_STR_EQ("0:hello\n1:\n2:\n",
                  test_shell(0, "echo hello | $OSCRUN -np 3 sh -c "
                                "'[ $PMI_RANK = 0 ] && sleep 0.1; echo $PMI_RANK:$(cat)' | sort"));
}

TEST output_and_errors_stay_apart(void)
{
    ASSERT_STR_EQ("out\n", test_shell(0, "$OSCRUN -n 1 sh -c 'echo out; echo err >&2' 2>&-"));
    ASSERT_STR_EQ("err\n", test_shell(0, "$OSCRUN -n 1 sh -c 'echo out; echo err >&2' >&-"));
}

TEST ranks_start_with_no_signal_blocked(void)
{
    ASSERT_CONTAINS("0000000000000000",
                    test_shell(0, "$OSCRUN -n 1 grep SigBlk /proc/self/status"));
}

TEST bind_gives_each_rank_one_cpu_in_turn(void)
{
    cpu_set_t allowed;

    ASSERT_STR_EQ("1\n1\n1\n", test_shell(0, "$OSCRUN -n 3 --bind nproc"));
    ASSERT_EQ(0, sched_getaffinity(0, sizeof allowed, &allowed));
    if (CPU_COUNT(&allowed) < 2)
        SKIP("needs two CPUs");
    ASSERT_STR_EQ("2\n", test_shell(0, "$OSCRUN -n 2 --bind grep Cpus_allowed_list "
                                       "/proc/self/status | sort -u | wc -l"));
}

SUITE(launch)
{
    RUN_TEST(usage_errors_name_the_cause);
    RUN_TEST(a_program_that_cannot_start_is_reported_once);
    RUN_TEST(ranks_get_their_number_and_arguments);
    RUN_TEST(input_goes_to_rank_0);
    RUN_TEST(output_and_errors_stay_apart);
    RUN_TEST(ranks_start_with_no_signal_blocked);
    RUN_TEST(bind_gives_each_rank_one_cpu_in_turn);
}
