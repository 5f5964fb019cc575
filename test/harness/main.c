/* test/harness/main.c: runs the registered tests and reports on them. Every rank runs the same
 * tests; rank 0 alone prints progress and writes files. */
#define _GNU_SOURCE
#include "test/harness/run.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    test_list tests;
    test_options options;
    test_case *current; /* during the teardown, still the last one */
    double started;
    void (*teardown)(void);
    int rank;
    pid_t reporter; /* rank 0's process, so that a child it forks does not report too */
} run;

int test__rank(void)
{
    return run.rank;
}

void test_set_teardown(void (*teardown)(void))
{
    run.teardown = teardown;
}

void test__add(const char *suite, const char *name, void (*body)(void), const char *file, int line)
{
    test_case *cases = reallocarray(run.tests.cases, run.tests.count + 1, sizeof *cases);

    ASSERT(cases != NULL);
    cases[run.tests.count++] =
        (test_case){.suite = suite, .name = name, .file = file, .line = line, .run = body};
    run.tests.cases = cases;
}

void test__skip(const char *format, ...)
{
    char reason[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    free(run.current->message);
    run.current->message = strdup(reason);
    run.current->result = TEST_SKIPPED;
}

static bool is_reporter(void)
{
    return getpid() == run.reporter;
}

TEST__PRINTF(1) static void say(const char *format, ...)
{
    va_list arguments;

    if (!is_reporter())
        return;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
}

static void create_file_named_by(const char *variable)
{
    const char *path = test__variable(variable);

    if (path == NULL || !is_reporter())
        return;
    FILE *file = fopen(path, "w");
    if (file == NULL || fclose(file) != 0)
        FAIL("cannot create %s: %s", path, strerror(errno));
}

/* Returns false if the report is lost. */
static bool close_run(void)
{
    const char *marker = test__variable("TEST_PREMATURE_EXIT_FILE"), *xml = run.options.xml_path;

    if (!is_reporter())
        return true;
    test__remove_scratch_dir();
    if (marker != NULL)
        remove(marker);
    if (xml == NULL || test__write_xml(xml, run.tests))
        return true;
    fprintf(stderr, "cannot write %s: %s\n", xml, strerror(errno));
    return false;
}

void test__end_with_failure(char *message)
{
    static pthread_mutex_t first_failure = PTHREAD_MUTEX_INITIALIZER;
    test_case *test = run.current;

    pthread_mutex_lock(&first_failure);
    fflush(stdout);
    if (test == NULL) {
        fprintf(stderr, "%s\n", message);
    } else {
        test->result = TEST_FAILED;
        test->message = message;
        test->seconds = test_now() - run.started;
        printf("%s\n[  FAILED  ] %s.%s (%.0f ms)\n", message, test->suite, test->name,
               test->seconds * 1e3);
        fflush(stdout);
    }
    close_run();
    _exit(1); /* exit handlers would run under the feet of other threads */
}

static void run_test(test_case *test)
{
    say("[ RUN      ] %s.%s\n", test->suite, test->name);
    test__forget_notes();
    test->result = TEST_PASSED;
    run.current = test;
    run.started = test_now();
    test->run();
    test->seconds = test_now() - run.started;
    if (test->message != NULL)
        say("%s\n", test->message);
    say("[%s] %s.%s (%.0f ms)\n", test->result == TEST_SKIPPED ? "  SKIPPED " : "       OK ",
        test->suite, test->name, test->seconds * 1e3);
}

static void run_tests(void)
{
    for (size_t i = 0; i < run.tests.count; i++)
        if (!test__is_disabled(&run.tests.cases[i]))
            run_test(&run.tests.cases[i]);
    if (run.teardown != NULL) {
        test_context("after the last test");
        run.teardown();
    }

    size_t passed = test__count(run.tests, TEST_PASSED);
    size_t skipped = test__count(run.tests, TEST_SKIPPED);
    say("[==========] %zu tests ran.\n[  PASSED  ] %zu tests.\n", passed + skipped, passed);
    if (skipped > 0)
        say("[  SKIPPED ] %zu tests.\n", skipped);
}

static void list_tests(void)
{
    for (size_t i = 0; i < run.tests.count; i++) {
        const test_case *test = &run.tests.cases[i];

        if (i == 0 || strcmp(test->suite, test[-1].suite) != 0)
            say("%s.\n", test->suite);
        say("  %s\n", test->name);
    }
}

static void find_rank(void)
{
    const char *rank = test__variable(test__variable("PMI_RANK") ? "PMI_RANK" : "PMIX_RANK");

    run.rank = rank != NULL ? (int)strtol(rank, NULL, 10) : 0;
    run.reporter = run.rank == 0 ? getpid() : 0;
    test__name_scratch_dir(rank != NULL);
}

int main(int argc, char **argv)
{
    find_rank();
    run.options = test__read_options(argc, argv);
    test__select(&run.tests, &run.options);
    if (run.options.list_only) {
        list_tests();
        return 0;
    }
    create_file_named_by("TEST_PREMATURE_EXIT_FILE");
    create_file_named_by("TEST_SHARD_STATUS_FILE");
    create_file_named_by("GTEST_SHARD_STATUS_FILE");
    run_tests();
    return close_run() ? 0 : 1;
}
