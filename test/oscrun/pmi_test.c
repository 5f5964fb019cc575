/* test/oscrun/pmi_test.c: oscrun as a PMI-1 server. mock_rank.c checks each reply. */
#include "test/command.h"

#include <string.h>

#define PLAY(part) " $MOCK_RANK --gtest_filter=part." part

TEST ranks_exchange_values(void)
{
    ASSERT_CONTAINS("OK ] part.exchange", test_shell(0, "$OSCRUN -n 1" PLAY("exchange")));
    ASSERT_CONTAINS("OK ] part.exchange", test_shell(0, "$OSCRUN -n 3" PLAY("exchange")));
}

TEST many_ranks_raise_the_descriptor_limit(void)
{
    ASSERT_CONTAINS("OK ] part.exchange",
                    test_shell(0, "ulimit -Sn 64; $OSCRUN -n 256" PLAY("exchange")));
    ASSERT_CONTAINS("hard limit (ulimit -Hn) is 64",
                    test_shell(1, "ulimit -n 64; $OSCRUN -n 256 true"));
}

TEST closed_streams_do_not_become_sockets(void)
{
    test_shell(0, "$OSCRUN -n 2" PLAY("exchange") " <&- >&- 2>&-");
}

TEST bad_requests_are_refused(void)
{
    ASSERT_CONTAINS("rank 0 sent a PMI line of over", test_shell(0, "$OSCRUN -n 1" PLAY("limits")));
}

TEST requests_may_be_batched_or_split(void)
{
    ASSERT_CONTAINS("OK ] part.pipeline", test_shell(0, "$OSCRUN -n 2" PLAY("pipeline")));
}

TEST abort_ends_the_job(void)
{
    ASSERT_CONTAINS("rank 1 aborted the job with status 7",
                    test_shell(7, "CODE=7 $OSCRUN -n 3 --keep-going" PLAY("aborts")));
    test_shell(1, "CODE=256 $OSCRUN -n 2" PLAY("aborts"));
}

TEST a_barrier_fails_without_a_killed_rank(void)
{
    const char *output = test_shell(137, "SIGNAL=9 $OSCRUN -n 3 --keep-going" PLAY("deserts"));

    ASSERT_CONTAINS("survived", output);
    ASSERT(strstr(output, "FAILED") == NULL);
}

TEST a_barrier_fails_without_a_finished_rank(void)
{
    ASSERT_CONTAINS("survived", test_shell(0, "SIGNAL=0 $OSCRUN -n 3" PLAY("deserts")));
}

TEST a_rank_that_joined_a_barrier_counts_in_it(void)
{
    ASSERT_CONTAINS("OK ] part.", test_shell(0, "$OSCRUN -n 2" PLAY("leaves_inside_a_barrier")));
}

SUITE(pmi)
{
    RUN_TEST(ranks_exchange_values);
    RUN_TEST(many_ranks_raise_the_descriptor_limit);
    RUN_TEST(closed_streams_do_not_become_sockets);
    RUN_TEST(bad_requests_are_refused);
    RUN_TEST(requests_may_be_batched_or_split);
    RUN_TEST(abort_ends_the_job);
    RUN_TEST(a_barrier_fails_without_a_killed_rank);
    RUN_TEST(a_barrier_fails_without_a_finished_rank);
    RUN_TEST(a_rank_that_joined_a_barrier_counts_in_it);
}
