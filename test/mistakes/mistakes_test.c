/* test/mistakes/mistakes_test.c: what a new user's typical mistake prints must name the fix. */
#include "test/command.h"

#include <stdio.h>
#include <string.h>

enum { RUNS_ON = 0, STOPS = 1 }; /* as exit statuses */

/* Runs newcomer.c on two ranks, with `variables` set, and returns all that the job prints. */
static const char *output_of(const char *variables, const char *mistake, int status)
{
    char script[200];

    snprintf(script, sizeof script, "%s \"$OSCRUN\" -n 2 \"$NEWCOMER\" %s", variables, mistake);
    return test_shell(status, script);
}

static void stops_with(const char *mistake, const char *advice)
{
    ASSERT_CONTAINS(advice, output_of("", mistake, STOPS));
}

TEST a_correct_program_hears_nothing(void)
{
    ASSERT(strstr(output_of("", "none", RUNS_ON), "osc") == NULL);
    PASS();
}

TEST a_tool_that_is_not_built_in_says_how_to_get_it(void)
{
    const char *output =
        output_of("OSC_CHECK_RACES=1 OSC_PROFILE=1 OSC_TRACE=/no/such", "none", RUNS_ON);

    ASSERT_CONTAINS(
        "OSC_CHECK_RACES has no effect: compile the file that calls osc_init with -DOSC_DIAGNOSIS",
        output);
    ASSERT_CONTAINS("OSC_PROFILE has no effect", output);
    ASSERT_CONTAINS("OSC_TRACE has no effect", output);
    PASS();
}

TEST a_timeout_names_the_window_the_counter_and_the_goal(void)
{
    ASSERT_CONTAINS("window \"inbox\": osc_counter_wait: timed out after 4 s, waiting for any rank "
                    "to notify this one: counter 3 is 1, and the goal is 2\n",
                    output_of("OSC_TIMEOUT=4", "one_notice_too_few", STOPS));
    ASSERT_CONTAINS(": window 1: osc_wait: ", output_of("", "wait_without_post", STOPS));
    PASS();
}

TEST epoch_mistakes_name_the_missing_call(void)
{
    stops_with("no_epoch", "call osc_lock, osc_lock_all, osc_fence or osc_start first");
    stops_with("put_to_a_rank_that_is_not_locked", "is open on rank 0: call osc_lock");
    stops_with("unlock_without_lock", "osc_unlock: rank 1 is not locked: call osc_lock first");
    stops_with("wait_without_post", "call osc_post first");
    stops_with("free_under_a_lock", "osc_win_free: rank 1 is still locked: call osc_unlock first");
    stops_with("no_closing_fence", "end their epoch with osc_fence first");
    stops_with("broken_promise", "no_locks: make it without that option");
    PASS();
}

TEST bytes_for_elements_name_the_unit(void)
{
    stops_with("displacement_in_bytes", "(`disp` counts units of disp_unit, not bytes)");
    stops_with("count_in_bytes", "(`count` counts elements, not bytes)");
    stops_with("local_count_in_bytes", "(counts are in elements of their type)");
    PASS();
}

TEST a_plain_overrun_is_not_blamed_on_units(void)
{
    stops_with("accumulate_past_the_end",
               "bytes 4088..4104 are outside rank 1's window of 4096 bytes\n");
    PASS();
}

TEST a_bad_value_brings_the_good_ones(void)
{
    stops_with("rank_out_of_range", "there is no rank 2: the team's ranks are 0..1");
    stops_with("counter_out_of_range", "has 0..63, and the option notify_counters gives more");
    stops_with("undefined_op", "OSC_BXOR is not defined for OSC_DOUBLE: use another type, or one "
                               "of OSC_SUM, OSC_PROD, OSC_MIN, OSC_MAX, OSC_REPLACE, OSC_NO_OP\n");
    PASS();
}

TEST a_pointer_and_its_address_are_told_apart(void)
{
    stops_with("window_pointer_for_its_address", "`base` is NULL: pass the address of a pointer");
    stops_with("pointer_for_its_address", "`base` is NULL: pass the address of a pointer");
    stops_with("address_for_the_pointer", "pass the pointer itself, not its address");
    PASS();
}

TEST ranks_out_of_step_are_told_to_make_the_same_calls(void)
{
    /* The limit holds for osc_init too, which a busy machine makes slow. */
    ASSERT_CONTAINS("every member must make this call, and it is waiting for rank",
                    output_of("OSC_TIMEOUT=4", "barrier_on_one_rank", STOPS));
    stops_with("different_collectives", "all members must make the same calls in the same order");
    PASS();
}

TEST an_untidy_end_names_the_missing_call(void)
{
    ASSERT_CONTAINS("was left open; free it with osc_win_free",
                    output_of("", "window_left_open", RUNS_ON));
    stops_with("exit_without_finalize", "has exited without osc_finalize");
    PASS();
}

TEST wrong_transports_name_the_variable(void)
{
    ASSERT_CONTAINS("such as UCX_TLS=sm,tcp,self", output_of("UCX_TLS=tpc", "none", STOPS));
    ASSERT_CONTAINS("add tcp or sm to UCX_TLS", output_of("UCX_TLS=self", "none", STOPS));
    PASS();
}

TEST wrong_settings_bring_the_right_spelling(void)
{
    ASSERT_CONTAINS("OSC_TIMEOUT=\"soon\" is not valid: give a time such as 30",
                    output_of("OSC_TIMEOUT=soon", "none", STOPS));
    ASSERT_CONTAINS("OSC_TIMOUT is not a setting; did you mean OSC_TIMEOUT?",
                    output_of("OSC_TIMOUT=5", "none", RUNS_ON));
    ASSERT_CONTAINS("only the program can make, in its options",
                    output_of("OSC_THREADS=yes", "none", RUNS_ON));
    PASS();
}

SUITE(mistakes)
{
    RUN_TEST(a_correct_program_hears_nothing);
    RUN_TEST(a_tool_that_is_not_built_in_says_how_to_get_it);
    RUN_TEST(a_timeout_names_the_window_the_counter_and_the_goal);
    RUN_TEST(epoch_mistakes_name_the_missing_call);
    RUN_TEST(bytes_for_elements_name_the_unit);
    RUN_TEST(a_plain_overrun_is_not_blamed_on_units);
    RUN_TEST(a_bad_value_brings_the_good_ones);
    RUN_TEST(a_pointer_and_its_address_are_told_apart);
    RUN_TEST(ranks_out_of_step_are_told_to_make_the_same_calls);
    RUN_TEST(an_untidy_end_names_the_missing_call);
    RUN_TEST(wrong_transports_name_the_variable);
    RUN_TEST(wrong_settings_bring_the_right_spelling);
}
