/* test/oscrun/mock_rank.c: a PMI-1 client. Each test is a part for the ranks of a job to play. */
#define _GNU_SOURCE
#include "test/harness.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static char kvsname[256];

static int variable(const char *name)
{
    const char *text = getenv(name);

    ASSERT(text != NULL);
    return (int)strtol(text, NULL, 10);
}

static void send_text(const char *text)
{
    ASSERT_EQ(strlen(text), send(variable("PMI_FD"), text, strlen(text), MSG_NOSIGNAL));
}

/* Returns "" once oscrun has hung up. */
static const char *reply(void)
{
    static FILE *replies;
    static char line[2048];

    if (replies == NULL)
        replies = fdopen(variable("PMI_FD"), "r");
    ASSERT(replies != NULL);
    if (fgets(line, sizeof line, replies) == NULL)
        return "";
    line[strcspn(line, "\n")] = '\0';
    return line;
}

TEST__PRINTF(1) static const char *ask(const char *format, ...)
{
    char line[4096];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    send_text(line);
    return reply();
}

static int join(void)
{
    ASSERT_STR_EQ("cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0",
                  ask("cmd=init pmi_version=1 pmi_subversion=1\n"));
    ASSERT_EQ(1, sscanf(ask("cmd=get_my_kvsname\n"), "cmd=my_kvsname kvsname=%255s", kvsname));
    return variable("PMI_RANK");
}

TEST exchange(void)
{
    const int rank = join(), size = variable("PMI_SIZE");
    char expected[100];

    for (int round = 0; round < 2; round++) {
        ASSERT_STR_EQ("cmd=put_result rc=0 msg=success",
                      ask("cmd=put kvsname=%s key=k%d value=%d=%d\n", kvsname, rank, round, rank));
        ASSERT_STR_EQ("cmd=barrier_out", ask("cmd=barrier_in\n"));
        for (int peer = 0; peer < size; peer++) {
            snprintf(expected, sizeof expected, "cmd=get_result rc=0 msg=success value=%d=%d",
                     round, peer);
            ASSERT_STR_EQ(expected, ask("key=k%d  kvsname=%s cmd=get\n", peer, kvsname));
        }
        ASSERT_STR_EQ("cmd=barrier_out", ask("cmd=barrier_in\n"));
    }
    ASSERT_STR_EQ("cmd=finalize_ack", ask("cmd=finalize\n"));
}

TEST limits(void)
{
    join();
    ASSERT_STR_EQ("cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024",
                  ask("cmd=get_maxes\n"));
    ASSERT_CONTAINS("rc=0", ask("cmd=put kvsname=%s key=%063d value=%01023d\n", kvsname, 0, 1));
    ASSERT_CONTAINS("rc=-1 msg=value_too_long",
                    ask("cmd=put kvsname=%s key=%063d value=%01024d\n", kvsname, 0, 2));
    ASSERT_CONTAINS("0001", ask("cmd=get kvsname=%s key=%063d\n", kvsname, 0));
    ASSERT_CONTAINS("key_too_long", ask("cmd=put kvsname=%s key=%064d value=1\n", kvsname, 0));
    ASSERT_CONTAINS("missing_value", ask("cmd=put kvsname=%s key=a\n", kvsname));
    ASSERT_CONTAINS("missing_key", ask("cmd=get kvsname=%s\n", kvsname));
    ASSERT_CONTAINS("rc=-1 msg=key_not_found", ask("cmd=get kvsname=%s key=a\n", kvsname));
    ASSERT_CONTAINS("unknown_kvsname", ask("cmd=get kvsname=other key=a\n"));
    ASSERT_CONTAINS("rc=-1", ask("cmd=init pmi_version=2 pmi_subversion=0\n"));
    ASSERT_CONTAINS("unknown_command", ask("cmd=spawn\n"));
    ASSERT_CONTAINS("unknown_command", ask("\n"));
    ASSERT_STR_EQ("", ask("%03000d\n", 0));
}

/* More replies than a socket holds, and a request that arrives in two pieces. */
TEST pipeline(void)
{
    enum { REQUESTS = 2000 };
    static const char request[] = "cmd=get_appnum\n";
    static char batch[REQUESTS * sizeof request];
    char *end = batch;

    for (int i = 0; i < REQUESTS; i++)
        end = stpcpy(end, request);
    send_text(batch);
    send_text("cmd=get_uni");
    test_sleep(0.1);
    for (int i = 0; i < REQUESTS; i++)
        ASSERT_STR_EQ("cmd=appnum appnum=0", reply());
    ASSERT_STR_EQ("cmd=universe_size size=2", ask("verse_size\n"));
}

TEST aborts(void)
{
    if (join() == 1)
        ask("cmd=abort exitcode=%d\n", variable("CODE"));
    pause();
}

/* Rank 1 ends with the signal $SIGNAL, or normally if that is 0. The first barrier most likely
 * starts before its end, and the second certainly after. */
TEST deserts(void)
{
    if (join() == 1) {
        test_sleep(0.1);
        raise(variable("SIGNAL"));
        return;
    }
    for (int i = 0; i < 2; i++)
        ASSERT_STR_EQ("cmd=barrier_out rc=-1 msg=rank_1_died", ask("cmd=barrier_in\n"));
    puts("survived");
}

TEST leaves_inside_a_barrier(void)
{
    if (join() == 1) {
        send_text("cmd=barrier_in\n");
        return;
    }
    test_sleep(0.1);
    ASSERT_STR_EQ("cmd=barrier_out", ask("cmd=barrier_in\n"));
    ASSERT_STR_EQ("cmd=barrier_out rc=-1 msg=rank_1_died", ask("cmd=barrier_in\n"));
}

SUITE(part)
{
    RUN_TEST(exchange);
    RUN_TEST(limits);
    RUN_TEST(pipeline);
    RUN_TEST(aborts);
    RUN_TEST(deserts);
    RUN_TEST(leaves_inside_a_barrier);
}
