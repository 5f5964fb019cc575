/* test/failure/any_launcher.c: ranks that abort or run a program, under whichever launcher. */
#include "test/failure/any_launcher.h"

#include "test/command.h"
#include "test/failure/job.h"
#include "test/world.h"

void abort_or_compute(int status)
{
    ASSERT_OK(osc_barrier(test_world()));
    if (osc_rank(test_world()) == osc_size(test_world()) - 1) {
        (void)fputs("last words", stdout);
        osc_abort(test_world(), status);
    }
    for (;;)
        test_sleep(1);
}

void run_as_child(const char *test, const char *launcher, int ranks)
{
    char script[256];

    (void)snprintf(script, sizeof script,
                   "CHILD_RANKS=%d %s \"$JOB_PROGRAM\" '--gtest_filter=*.%s'", ranks, launcher,
                   test);
    ASSERT_CONTAINS("[  PASSED  ] 1 ", test_shell(0, script));
}

bool is_run_by_a_rank(void)
{
    const char *ranks = getenv("CHILD_RANKS");

    if (ranks != NULL)
        ASSERT_EQ(strtol(ranks, NULL, 10), osc_size(test_world()));
    return ranks != NULL;
}
