/* test/cxx/throwing_test.c: an exception on one rank ends the job, with its text. */
#include "test/command.h"

TEST when_nothing_catches_it(void)
{
    ASSERT_CONTAINS("rank 1 ends the job: the mesh is tangled",
                    test_shell(1, "$OSCRUN -n 3 $THROWER"));
}

TEST when_main_catches_it(void)
{
    ASSERT_CONTAINS("caught: the mesh is tangled",
                    test_shell(1, "$OSCRUN --keep-going -n 3 $THROWER catch"));
}

SUITE(throwing)
{
    RUN_TEST(when_nothing_catches_it);
    RUN_TEST(when_main_catches_it);
}
