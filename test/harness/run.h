/* test/harness/run.h: the record of a run, which the parts of the harness share. */
#ifndef TEST_HARNESS_RUN_H
#define TEST_HARNESS_RUN_H

#include "test/harness.h"

typedef enum test_result { TEST_NOT_RUN, TEST_PASSED, TEST_SKIPPED, TEST_FAILED } test_result;

typedef struct test_case {
    const char *suite, *name, *file;
    int line;
    void (*run)(void);
    test_result result;
    double seconds;
    char *message; /* why it failed or was skipped */
} test_case;

/* The tests of one suite are neighbours. */
typedef struct test_list {
    test_case *cases;
    size_t count;
} test_list;

typedef struct test_options {
    const char *filter;
    const char *xml_path; /* or NULL */
    bool list_only;
    long shard, shards;
} test_options;

/* options.c. Bad options end the process with status 2. */
test_options test__read_options(int argc, char **argv);
const char *test__variable(const char *name); /* NULL when unset or empty */

/* selection.c */
bool test__is_disabled(const test_case *test);
void test__select(test_list *tests, const test_options *options);

/* xml.c */
size_t test__count(test_list tests, test_result result);
bool test__write_xml(const char *path, test_list tests);

/* assertions.c */
void test__forget_notes(void);

/* main.c */
int test__rank(void);
__attribute__((noreturn)) void test__end_with_failure(char *message);

/* scratch.c */
void test__name_scratch_dir(bool launched);
void test__remove_scratch_dir(void);

#endif
