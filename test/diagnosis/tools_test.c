/* test/diagnosis/tools_test.c: runs player.c's scenes under each tool, and reads what it says. */
#include "test/command.h"

#include <stdio.h>
#include <string.h>

enum { RACE_STATUS = 66 };

/* `rest` is the player's arguments, and whatever the shell is to do next. */
static const char *play(int status, size_t route, const char *tools, const char *rest)
{
    char script[2000];

    snprintf(script, sizeof script, "%s %s \"$OSCRUN\" --keep-going -n 3 \"$PLAYER\" %s",
             test_route_variables[route], tools, rest);
    return test_shell(status, script);
}

/* For each scene, parts of its report in their order. */
static const char *const reports[][5] = {
    {"\"two_puts_in_one_epoch\": bytes 40..48 of rank 1\n",
     ": osc_put at racy.c:", "in two_puts_in_one_epoch writes them", "missing: an osc_fence"},
    {"\"put_and_get_of_one_rank\": bytes 0..8", "rank 0: osc_put", "rank 0: osc_get",
     "missing: osc_flush between"},
    {"\"barrier_without_flush\"", "rank 0: osc_put", "rank 2: osc_get",
     "osc_unlock on rank 0, before it synchronises with rank 2"},
    {"\"shared_locks_one_after_another\"", "rank 0: osc_put", "rank 1: osc_put",
     "missing: an exclusive lock"},
    {"\"two_origins_in_one_exposure\"", "rank 0: osc_get", "rank 2: osc_put",
     "missing: the target's osc_wait"},
    {"\"accumulates_of_two_types\": bytes 0..4", "updates them as OSC_INT32", "missing: agreement"},
    {"\"column_across_a_row\": bytes 136..144 of rank 1", "osc_put_typed"},
    {"\"source_changed\": the 8 bytes at", "as its source", "were changed",
     "missing: osc_flush_local"},
    {"\"result_used_twice\"", "rank 0: osc_get", "rank 0: osc_put", "as its source too soon"},
    {"\"store_before_a_put\": bytes 0..8", "rank 0: osc_put", "rank 1: the program stores"},
    {"\"store_after_a_get\": bytes 24..32", "reads them", "rank 1: the program stores"},
};

static void assert_reported(const char *const *parts, const char *output)
{
    char report[1000];

    ASSERT_CONTAINS(*parts, output);
    snprintf(report, sizeof report, "%s", strstr(output, *parts));
    if (strstr(report, "osc: race") != NULL)
        *strstr(report, "osc: race") = '\0';
    for (const char *rest = report; *parts != NULL; rest = strstr(rest, *parts++))
        ASSERT_CONTAINS(*parts, rest);
}

TEST each_race_is_reported_once_with_its_lines(void)
{
    for (size_t route = 0; route < TEST_ROUTES; route++) {
        play(RACE_STATUS, route, "OSC_CHECK_RACES=1", "racy 2>\"$SCRATCH/log\"");
        const char *output = test_shell(0, "cat \"$SCRATCH/log\"");
        for (size_t i = 0; i < sizeof reports / sizeof *reports; i++)
            assert_reported(reports[i], output);
        ASSERT_EQ(sizeof reports / sizeof *reports, test_occurrences("osc: race", output));
        test_shell(0,
                   "grep -n '/. race ./$' \"$RACY_SOURCE\" | cut -d: -f1 >\"$SCRATCH/marked\" && "
                   "sed -n 's/.*racy.c:\\([0-9]*\\).*/\\1/p' \"$SCRATCH/log\" | sort -nu | diff "
                   "\"$SCRATCH/marked\" -");
    }
    PASS();
}

TEST reports_have_lines_under_valgrind(void)
{
#ifdef __SANITIZE_ADDRESS__
    SKIP("Valgrind cannot run a program that has AddressSanitizer");
#endif
    if (*test_shell(0, "command -v valgrind || true") == '\0')
        SKIP("valgrind is not installed");
    ASSERT_CONTAINS(": osc_put at racy.c:",
                    test_shell(RACE_STATUS, "OSC_CHECK_RACES=1 \"$OSCRUN\" -n 3 valgrind -q "
                                            "--tool=none \"$PLAYER\" racy"));
    PASS();
}

TEST a_job_that_ends_at_exit_runs_on_after_a_race(void)
{
    ASSERT_CONTAINS("osc: profile of 3 ranks",
                    play(RACE_STATUS, 0, "OSC_CHECK_RACES=1 OSC_PROFILE=1", "racy at_exit"));
    PASS();
}

TEST every_kind_of_order_is_respected(void)
{
    for (size_t route = 0; route < TEST_ROUTES; route++)
        ASSERT_STR_EQ(
            "", play(0, route, "OSC_CHECK_RACES=1", route % 2 == 0 ? "legal" : "legal threads"));
    PASS();
}

TEST tools_that_are_off_say_nothing(void)
{
    ASSERT_STR_EQ("", play(0, 0, "OSC_CHECK_RACES=no OSC_PROFILE=' Off' OSC_TRACE=0", "racy"));
    PASS();
}

/* The tools stack, and the checker's own calls are not counted. */
TEST the_profile_counts_calls_and_names_the_late_rank(void)
{
    const char *output = play(0, 1, "OSC_PROFILE=yes OSC_CHECK_RACES=yes", "slow 2>&1 | tr -s ' '");

    ASSERT_CONTAINS("most on routes\none_rank_is_late osc_fence 6 0 3 ", output);
    ASSERT_CONTAINS("\none_rank_is_late osc_put 15 480 3 ", output);
    ASSERT_CONTAINS("\na_list osc_put_list 6 48 3 ", output);
    ASSERT_CONTAINS(" message 100%\n", output);
    ASSERT_CONTAINS("most waited for: rank 2 (", output);
    ASSERT(strstr(output, "osc_get") == NULL);
    PASS();
}

static const char *query_trace(const char *expression)
{
    char script[1000];

    snprintf(script, sizeof script,
             "python3 -c 'import json, sys; events = json.load(open(sys.argv[1], "
             "encoding=\"utf-8\"))[\"traceEvents\"]; "
             "named = lambda name: [e for e in events if e[\"name\"] == name]; print(ascii(%s))' "
             "\"$SCRATCH/A trace\"",
             expression);
    return test_shell(0, script);
}

TEST the_trace_has_a_track_per_rank_on_one_clock(void)
{
    ASSERT_STR_EQ("", play(0, 2, "OSC_TRACE=\" $SCRATCH/A trace \"", "slow"));
    ASSERT_STR_EQ("['rank 0', 'rank 1', 'rank 2']\n",
                  query_trace("[e[\"args\"][\"name\"] for e in named(\"process_name\")]"));
    ASSERT_STR_EQ("{'window': 'one_rank_is_late', 'bytes': 32, 'peer': 0}\n",
                  query_trace("named(\"osc_put\")[14][\"args\"]"));
    ASSERT_STR_EQ("'a\"b\\\\c\\n%s \\xe9 \\ufffd'\n",
                  query_trace("named(\"osc_win_free\")[1][\"args\"][\"window\"]"));
    /* Nobody leaves the second fence before the late rank has entered it. */
    ASSERT_STR_EQ("True\n",
                  query_trace("min(e[\"ts\"] + e[\"dur\"] for e in named(\"osc_fence\")[1::2]) > "
                              "named(\"osc_fence\")[5][\"ts\"] > 1e6"));
    PASS();
}

/* As on different hosts, each rank's clock is 1,000 s ahead of the last one's. */
TEST clocks_that_differ_are_brought_together(void)
{
    if (*test_shell(0, "unshare -T --monotonic 1 echo yes 2>/dev/null || true") == '\0')
        SKIP("needs a time namespace");
    ASSERT_STR_EQ(
        "", test_shell(0, "OSC_CHECK_RACES=1 OSC_TRACE=\"$SCRATCH/A trace\" \"$OSCRUN\" -n 3 sh -c "
                          "'exec unshare -T --monotonic ${PMI_RANK}000 \"$PLAYER\" legal'"));
    ASSERT_STR_EQ("True\n", query_trace("max(e[\"ts\"] for e in named(\"osc_win_free\")) < 9e8"));
    PASS();
}

TEST a_trace_that_cannot_be_written_is_named(void)
{
    ASSERT_CONTAINS("OSC_TRACE: cannot write \"/no/such\": No such file",
                    play(0, 0, "OSC_TRACE=/no/such", "racy"));
    PASS();
}

/* The shell is the other job: it writes a longer file once this one has opened it. */
TEST the_last_job_to_end_replaces_the_trace(void)
{
    test_shell(0, "file=\"$SCRATCH/A trace\"; echo old >\"$file\"; exec 9<\"$file\"; flock 9; "
                  "OSC_TRACE=$file \"$OSCRUN\" -n 3 \"$PLAYER\" slow & "
                  "while [ -s \"$file\" ]; do sleep 0.01; done; "
                  "seq 100000 >\"$file\"; flock -u 9; wait $!");
    ASSERT_STR_EQ("15\n", query_trace("len(named(\"osc_put\"))"));
    PASS();
}

TEST long_runs_are_cut_and_say_so(void)
{
    const char *output = play(0, 0, "OSC_CHECK_RACES=1 OSC_TRACE=\"$SCRATCH/A trace\"", "long");

    ASSERT_EQ(1, test_occurrences("OSC_CHECK_RACES has no room for more accesses", output));
    ASSERT_CONTAINS("the trace was cut after 166666 calls of a rank", output);
    ASSERT_STR_EQ("[0]\n",
                  query_trace("[e[\"pid\"] for e in named(\"trace cut after 166666 calls\")]"));
    PASS();
}

SUITE(tools)
{
    RUN_TEST(each_race_is_reported_once_with_its_lines);
    RUN_TEST(reports_have_lines_under_valgrind);
    RUN_TEST(a_job_that_ends_at_exit_runs_on_after_a_race);
    RUN_TEST(every_kind_of_order_is_respected);
    RUN_TEST(tools_that_are_off_say_nothing);
    RUN_TEST(the_profile_counts_calls_and_names_the_late_rank);
    RUN_TEST(the_trace_has_a_track_per_rank_on_one_clock);
    RUN_TEST(clocks_that_differ_are_brought_together);
    RUN_TEST(a_trace_that_cannot_be_written_is_named);
    RUN_TEST(the_last_job_to_end_replaces_the_trace);
    RUN_TEST(long_runs_are_cut_and_say_so);
}
