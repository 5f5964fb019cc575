/* test/harness_test_sample.c: tests with known outcomes, for harness_test.c to run. */
#include "test/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST one(void)
{
    int calls = 0;

    ASSERT_EQ(1, ++calls);
    ASSERT(calls == 1);
    ASSERT_STR_EQ("a", "a");
    ASSERT_CONTAINS("b", "abc");
    ASSERT_MEM_EQ("abc", "abd", 2);
    PASS();
}

TEST two(void)
{
    printf("scratch %s\n", test_scratch_dir());
}

TEST skips(void)
{
    SKIP("needs %d cards", 2);
    FAIL("SKIP did not return");
}

TEST DISABLED_never(void)
{
    FAIL("a disabled test ran");
}

SUITE(good)
{
    RUN_TEST(one);
    RUN_TEST(DISABLED_never);
    RUN_TEST(two);
    RUN_TEST(skips);
}

TEST condition(void)
{
    ASSERT(1 > 2);
}

TEST number(void)
{
    test_context("seed %d", 7);
    test_record_error("out of range");
    ASSERT_EQ(1LL << 32, 1 - 1);
}

TEST text(void)
{
    ASSERT_STR_EQ("a", "<&\">\n\x01\xff");
}

TEST needle(void)
{
    ASSERT_CONTAINS("x", "abc");
}

TEST bytes(void)
{
    ASSERT_MEM_EQ("abc", "abd", 3);
}

static void *fail_in_thread(void *unused)
{
    (void)unused;
    FAIL("in a thread");
}

TEST thread(void)
{
    pthread_t other;

    test_context("from main");
    ASSERT_EQ(0, pthread_create(&other, NULL, fail_in_thread, NULL));
    pthread_join(other, NULL);
}

TEST teardown(void)
{
    test_set_teardown(condition);
}

TEST last_rank(void)
{
    const char *rank = getenv("PMI_RANK");

    ASSERT(rank != NULL && strcmp(rank, "2") != 0);
}

TEST exits(void)
{
    exit(0);
}

SUITE(bad)
{
    RUN_TEST(condition);
    RUN_TEST(number);
    RUN_TEST(text);
    RUN_TEST(needle);
    RUN_TEST(bytes);
    RUN_TEST(thread);
    RUN_TEST(teardown);
    RUN_TEST(last_rank);
    RUN_TEST(exits);
}
