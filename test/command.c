/* test/command.c: runs a shell command for a test and collects what it prints. */
#define _GNU_SOURCE
#include "test/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static double began;

__attribute__((constructor)) static void note_the_start(void)
{
    began = test_now();
}

/* Only turns a hang into a failure. That must come before Bazel's limit, which would leave the
 * command running and its output untold. */
static int patience_ms(void)
{
    const char *limit = getenv("TEST_TIMEOUT");
    const double most = 120;
    const double left = limit != NULL ? began + 0.95 * strtod(limit, NULL) - test_now() : most;

    return (int)(1000 * (left < 0 ? 0 : left < most ? left : most));
}

static void become_shell(const char *script, int output)
{
    static const char *const steering[] = {
        "GTEST_FILTER",       "GTEST_SHARD_INDEX",      "GTEST_SHARD_STATUS_FILE",
        "GTEST_TOTAL_SHARDS", "TESTBRIDGE_TEST_ONLY",   "TEST_PREMATURE_EXIT_FILE",
        "TEST_SHARD_INDEX",   "TEST_SHARD_STATUS_FILE", "TEST_TOTAL_SHARDS",
        "XML_OUTPUT_FILE"};

    for (size_t i = 0; i < sizeof steering / sizeof *steering; i++)
        unsetenv(steering[i]);
    setenv("SCRATCH", test_scratch_dir(), 1);
    setpgid(0, 0);
    signal(SIGHUP, SIG_DFL);
    signal(SIGINT, SIG_DFL); /* which a shell's background job ignores */
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", script, (char *)NULL);
    FAIL("cannot run /bin/sh");
}

void test_command_start(test_command *command, const char *script)
{
    int ends[2];

    test_context("%s", script);
    ASSERT_EQ(0, pipe2(ends, O_CLOEXEC));
    *command = (test_command){.pid = fork(), .pipe = ends[0]};
    ASSERT(command->pid >= 0);
    if (command->pid == 0)
        become_shell(script, ends[1]);
    close(ends[1]);
}

static bool read_more(test_command *command)
{
    struct pollfd readable = {.fd = command->pipe, .events = POLLIN};
    const size_t room = sizeof command->output - 1 - command->length;

    if (room == 0 || poll(&readable, 1, patience_ms()) != 1) {
        kill(-command->pid, SIGKILL);
        FAIL("the command hangs or prints too much; so far: %s", command->output);
    }
    const ssize_t got = read(command->pipe, command->output + command->length, room);
    ASSERT(got >= 0);
    command->length += (size_t)got;
    return got > 0;
}

void test_command_await(test_command *command, const char *text)
{
    while (strstr(command->output, text) == NULL && read_more(command))
        continue;
    ASSERT_CONTAINS(text, command->output);
}

void test_command_finish(test_command *command)
{
    int status;

    while (read_more(command))
        continue;
    close(command->pipe);
    ASSERT_EQ(command->pid, waitpid(command->pid, &status, 0));
    command->status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

const char *test_shell(int status, const char *script)
{
    static test_command command;

    test_command_start(&command, script);
    test_command_finish(&command);
    if (command.status != status)
        FAIL("the status is %d, expected %d; output: %s", command.status, status, command.output);
    return command.output;
}

int test_occurrences(const char *needle, const char *output)
{
    int count = 0;

    for (; (output = strstr(output, needle)) != NULL; output++)
        count++;
    return count;
}

const char *const test_route_variables[TEST_ROUTES] = {
    "UCX_TLS=sm,self",
    "UCX_TLS=sm,self OSC_USE_MAPPING=never",
    "UCX_TLS=tcp,self",
    "UCX_TLS=sm,self OSC_USE_MAPPING=never OSC_USE_RDMA=always",
};
