/* test/harness/xml.c: the report in GoogleTest's XML format. */
#include "test/harness/run.h"

#include <stdio.h>
#include <string.h>

/* A message may hold any bytes, and XML allows neither control characters nor broken UTF-8. So
 * those outside printable ASCII are spelled out. */
static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    for (const unsigned char *at = (const unsigned char *)value; *at != '\0'; at++) {
        if (strchr("&<>\"\n\r\t", *at) != NULL)
            fprintf(out, "&#x%02X;", *at);
        else if (*at < ' ' || *at > '~')
            fprintf(out, "\\x%02X", *at);
        else
            fputc(*at, out);
    }
    fputc('"', out);
}

size_t test__count(test_list tests, test_result result)
{
    size_t count = 0;

    for (size_t i = 0; i < tests.count; i++)
        count += tests.cases[i].result == result;
    return count;
}

static void write_totals(FILE *out, const char *name, test_list tests)
{
    size_t disabled = 0;
    double seconds = 0;

    for (size_t i = 0; i < tests.count; i++) {
        disabled += test__is_disabled(&tests.cases[i]);
        seconds += tests.cases[i].seconds;
    }
    write_attribute(out, "name", name);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" disabled=\"%zu\" skipped=\"%zu\"", tests.count,
            test__count(tests, TEST_FAILED), disabled, test__count(tests, TEST_SKIPPED));
    fprintf(out, " errors=\"0\" time=\"%.3f\">\n", seconds);
}

static void write_case(FILE *out, const test_case *test)
{
    static const char *const results[] = {[TEST_NOT_RUN] = "suppressed",
                                          [TEST_PASSED] = "completed",
                                          [TEST_SKIPPED] = "skipped",
                                          [TEST_FAILED] = "completed"};

    fputs("    <testcase", out);
    write_attribute(out, "name", test->name);
    write_attribute(out, "classname", test->suite);
    write_attribute(out, "file", test->file);
    fprintf(out, " line=\"%d\" status=\"%s\" result=\"%s\" time=\"%.3f\">", test->line,
            test->result == TEST_NOT_RUN ? "notrun" : "run", results[test->result], test->seconds);
    if (test->result == TEST_FAILED || test->result == TEST_SKIPPED) {
        fputs(test->result == TEST_FAILED ? "<failure type=\"\"" : "<skipped", out);
        write_attribute(out, "message", test->message != NULL ? test->message : "");
        fputs("/>", out);
    }
    fputs("</testcase>\n", out);
}

static test_list suite_at(test_list tests, size_t first)
{
    test_list suite = {&tests.cases[first], 1};

    while (first + suite.count < tests.count &&
           strcmp(suite.cases[suite.count].suite, suite.cases[0].suite) == 0)
        suite.count++;
    return suite;
}

bool test__write_xml(const char *path, test_list tests)
{
    FILE *out = fopen(path, "w");

    if (out == NULL)
        return false;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", out);
    write_totals(out, "AllTests", tests);
    for (size_t first = 0; first < tests.count;) {
        test_list suite = suite_at(tests, first);

        fputs("  <testsuite", out);
        write_totals(out, suite.cases[0].suite, suite);
        for (size_t i = 0; i < suite.count; i++)
            write_case(out, &suite.cases[i]);
        fputs("  </testsuite>\n", out);
        first += suite.count;
    }
    fputs("</testsuites>\n", out);
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}
