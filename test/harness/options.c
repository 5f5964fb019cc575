/* test/harness/options.c: GoogleTest's flags and variables, and Bazel's names for them. */
#include "test/harness/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noreturn)) static void refuse(const char *problem, const char *text)
{
    fprintf(stderr,
            "%s: %s\nflags: --gtest_filter=PATTERNS[-PATTERNS] --gtest_list_tests "
            "--gtest_output=xml:PATH\n",
            problem, text);
    exit(2);
}

const char *test__variable(const char *name)
{
    const char *value = getenv(name);

    return value != NULL && *value != '\0' ? value : NULL;
}

static const char *either_variable(const char *first, const char *second, const char *otherwise)
{
    const char *value = test__variable(test__variable(first) != NULL ? first : second);

    return value != NULL ? value : otherwise;
}

static long number_in(const char *text, long least, long most, const char *problem)
{
    char *end;
    long number = strtol(text, &end, 10);

    if (*end != '\0' || number < least || number > most)
        refuse(problem, text);
    return number;
}

static bool take_value(const char *argument, const char *prefix, const char **value)
{
    if (strncmp(argument, prefix, strlen(prefix)) != 0)
        return false;
    *value = argument + strlen(prefix);
    return true;
}

test_options test__read_options(int argc, char **argv)
{
    test_options options = {
        .filter = either_variable("GTEST_FILTER", "TESTBRIDGE_TEST_ONLY", "*"),
        .xml_path = test__variable("XML_OUTPUT_FILE"),
    };

    options.shards = number_in(either_variable("GTEST_TOTAL_SHARDS", "TEST_TOTAL_SHARDS", "1"), 1,
                               INT32_MAX, "the number of shards is not a positive integer");
    options.shard = number_in(either_variable("GTEST_SHARD_INDEX", "TEST_SHARD_INDEX", "0"), 0,
                              options.shards - 1, "no such shard");
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--gtest_list_tests") == 0)
            options.list_only = true;
        else if (!take_value(argv[i], "--gtest_filter=", &options.filter) &&
                 !take_value(argv[i], "--gtest_output=xml:", &options.xml_path))
            refuse("unknown argument", argv[i]);
    }
    return options;
}
