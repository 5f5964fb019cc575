/* test/command.h: runs a shell command for a test and collects what it prints. The command does
 * not inherit the variables that steer the harness, and finds test_scratch_dir() in $SCRATCH. */
#ifndef TEST_COMMAND_H
#define TEST_COMMAND_H

#include "test/harness.h"

#include <sys/types.h>

typedef struct test_command {
    pid_t pid; /* also the id of its process group */
    int pipe;
    int status; /* the exit status, or minus the signal that killed it */
    size_t length;
    char output[32768]; /* standard output and error together */
} test_command;

void test_command_start(test_command *command, const char *script);

/* Reads until the output holds `text`. */
void test_command_await(test_command *command, const char *text);

/* Reads until every process that shares the output has ended, and sets `status`. */
void test_command_finish(test_command *command);

/* Runs `script` and asserts its status. Returns its output, which lasts until the next call. */
const char *test_shell(int status, const char *script);

int test_occurrences(const char *needle, const char *output);

/* What to put before a launcher, for each route. */
enum { TEST_ROUTES = 4 };
extern const char *const test_route_variables[TEST_ROUTES];

#endif
