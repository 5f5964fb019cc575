/* test/harness_test.c: the harness's protocol, seen from outside a sample test program. */
#define _GNU_SOURCE
#include "test/command.h"

#include <string.h>
#include <sys/mman.h>

#define NAMES_RUN " | sed -n 's/^. RUN *. //p' | xargs"

TEST filters_select_by_pattern(void)
{
    ASSERT_STR_EQ("good.one good.two good.skips\n",
                  test_shell(0, "$SAMPLE --gtest_filter='-bad.*'" NAMES_RUN));
    ASSERT_STR_EQ("good.one good.skips\n",
                  test_shell(0, "$SAMPLE --gtest_filter='*.o?e:g*d.*s*'" NAMES_RUN));
    ASSERT_STR_EQ("good.two\n",
                  test_shell(0, "$SAMPLE --gtest_filter='good.*-*.one:*ps'" NAMES_RUN));
    ASSERT_CONTAINS("] 0 tests ran", test_shell(0, "$SAMPLE --gtest_filter=good.on"));
}

TEST the_flag_beats_gtests_variable_which_beats_bazels(void)
{
    ASSERT_STR_EQ("good.one\n", test_shell(0, "TESTBRIDGE_TEST_ONLY=*.one $SAMPLE" NAMES_RUN));
    ASSERT_STR_EQ("good.two\n",
                  test_shell(0, "TESTBRIDGE_TEST_ONLY=*.one GTEST_FILTER=*.two $SAMPLE" NAMES_RUN));
    ASSERT_STR_EQ("good.one\n",
                  test_shell(0, "GTEST_FILTER=*.two $SAMPLE --gtest_filter=*.one" NAMES_RUN));
}

TEST a_listing_runs_nothing(void)
{
    ASSERT_STR_EQ("good.\n  one\n  DISABLED_never\n  two\n  skips\nbad.\n  text\n",
                  test_shell(0, "$SAMPLE --gtest_list_tests --gtest_filter='good.*:*.text'"));
}

TEST shards_take_turns(void)
{
    ASSERT_STR_EQ("good.one good.skips\ngood.two\n",
                  test_shell(0, "export GTEST_FILTER='good.*' TEST_TOTAL_SHARDS=2;"
                                "export TEST_SHARD_STATUS_FILE=$SCRATCH/shard;"
                                "for i in 0 1; do TEST_SHARD_INDEX=$i $SAMPLE" NAMES_RUN "; done;"
                                "test -e $SCRATCH/shard"));
}

TEST bad_options_are_refused(void)
{
    ASSERT_CONTAINS("no such shard: 2",
                    test_shell(2, "TEST_TOTAL_SHARDS=2 TEST_SHARD_INDEX=2 $SAMPLE"));
    ASSERT_CONTAINS("unknown argument: --filter", test_shell(2, "$SAMPLE --filter"));
    ASSERT_CONTAINS("cannot write", test_shell(1, "$SAMPLE --gtest_filter=good.one "
                                                  "--gtest_output=xml:$SCRATCH/absent/x"));
}

TEST each_assertion_can_fail_and_says_why(void)
{
    ASSERT_CONTAINS("rank 0: test/harness_test_sample.c:", test_shell(1, "$SAMPLE"));
    ASSERT_CONTAINS("1 > 2 is false\n[  FAILED  ] bad.condition (", test_shell(1, "$SAMPLE"));
    ASSERT_CONTAINS("1 - 1 is 0, expected 4294967296 (1LL << 32)\n"
                    "  context: seed 7\n  last error: out of range\n",
                    test_shell(1, "$SAMPLE --gtest_filter=bad.number"));
    ASSERT_CONTAINS("lacks \"x\"", test_shell(1, "$SAMPLE --gtest_filter=bad.needle"));
    ASSERT_CONTAINS("byte 2 of 3 in \"abd\" is 0x64, expected 0x63",
                    test_shell(1, "$SAMPLE --gtest_filter=bad.bytes"));
    ASSERT_CONTAINS("in a thread\n  context: from main",
                    test_shell(1, "$SAMPLE --gtest_filter=bad.thread"));
    ASSERT_CONTAINS("after the last test", test_shell(1, "$SAMPLE --gtest_filter=bad.teardown"));
}

TEST xml_counts_and_escapes(void)
{
    const char *xml = test_shell(0, "XML_OUTPUT_FILE=$SCRATCH/report.xml $SAMPLE "
                                    "--gtest_filter='good.*:*.text'; cat $SCRATCH/report.xml");

    ASSERT_CONTAINS("<testsuites name=\"AllTests\" tests=\"5\" failures=\"1\" disabled=\"1\"", xml);
    ASSERT_CONTAINS("name=\"good\" tests=\"4\" failures=\"0\" disabled=\"1\" skipped=\"1\"", xml);
    ASSERT_CONTAINS("<testcase name=\"one\" classname=\"good\" file=\"test/harness_test_", xml);
    ASSERT_CONTAINS("status=\"notrun\" result=\"suppressed\"", xml);
    ASSERT_CONTAINS("<skipped message=\"needs 2 cards\"/>", xml);
    ASSERT_CONTAINS("&#x3C;&#x26;&#x22;&#x3E;&#x0A;\\x01\\xFF", xml);
    ASSERT_CONTAINS("</testsuite>\n</testsuites>\n", xml);
}

TEST an_early_exit_fails_the_launch(void)
{
    test_shell(0, "TEST_PREMATURE_EXIT_FILE=$SCRATCH/early test/launch.sh $SAMPLE "
                  "--gtest_filter=good.one");
    ASSERT_CONTAINS("before its last test",
                    test_shell(1, "TEST_PREMATURE_EXIT_FILE=$SCRATCH/early test/launch.sh $SAMPLE "
                                  "--gtest_filter=bad.exits"));
    test_shell(1, "test/launch.sh $SAMPLE --gtest_filter=bad.text");
}

TEST only_rank_0_reports_but_any_rank_can_fail(void)
{
    ASSERT_STR_EQ("good.one\n",
                  test_shell(0, "$OSCRUN -n 3 $SAMPLE --gtest_filter=good.one" NAMES_RUN));
    test_shell(0, "PMI_RANK=1 $SAMPLE --gtest_filter=good.one --gtest_output=xml:$SCRATCH/1.xml &&"
                  "test ! -e $SCRATCH/1.xml");
    ASSERT_CONTAINS("rank 2: test/harness_test_sample.c:",
                    test_shell(1, "$OSCRUN -n 3 $SAMPLE --gtest_filter=bad.last_rank"));
}

TEST ranks_share_a_scratch_folder_without_bazel(void)
{
    ASSERT_CONTAINS(" 3 scratch ", test_shell(0, "unset TEST_TMPDIR; TMPDIR=$SCRATCH $OSCRUN -n 3 "
                                                 "$SAMPLE --gtest_filter=good.two |"
                                                 "grep ^scratch | uniq -c"));
}

TEST random_numbers_are_splitmix64(void)
{
    uint64_t state = 0;

    ASSERT_EQ(0xe220a8397b1dcdafU, test_random(&state));
    ASSERT_EQ(0x6e789e6aa1b965f4U, test_random(&state));
}

TEST resident_bytes_follow_touched_pages(void)
{
    const size_t bytes = (size_t)32 << 20, before = test_resident_bytes();
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    ASSERT(pages != MAP_FAILED);
    memset(pages, 1, bytes);
    ASSERT(test_resident_bytes() > before + bytes / 2);
    munmap(pages, bytes);
    ASSERT(test_peak_resident_bytes() > test_resident_bytes() + bytes / 2);
}

SUITE(harness)
{
    RUN_TEST(filters_select_by_pattern);
    RUN_TEST(the_flag_beats_gtests_variable_which_beats_bazels);
    RUN_TEST(a_listing_runs_nothing);
    RUN_TEST(shards_take_turns);
    RUN_TEST(bad_options_are_refused);
    RUN_TEST(each_assertion_can_fail_and_says_why);
    RUN_TEST(xml_counts_and_escapes);
    RUN_TEST(an_early_exit_fails_the_launch);
    RUN_TEST(only_rank_0_reports_but_any_rank_can_fail);
    RUN_TEST(ranks_share_a_scratch_folder_without_bazel);
    RUN_TEST(random_numbers_are_splitmix64);
    RUN_TEST(resident_bytes_follow_touched_pages);
}
