/* test/harness/assertions.c: comparisons, and the message that describes a failure. */
#include "test/harness/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct notes {
    char context[512], last_error[1024];
    int error_count;
} notes;

static _Thread_local notes mine;
static const notes *main_threads;

void test__forget_notes(void)
{
    mine = (notes){0};
    if (main_threads == NULL)
        main_threads = &mine;
}

void test_context(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(mine.context, sizeof mine.context, format, arguments);
    va_end(arguments);
}

void test_record_error(const char *message)
{
    snprintf(mine.last_error, sizeof mine.last_error, "%s", message);
    mine.error_count++;
}

const char *test_last_error(void)
{
    return mine.last_error;
}

int test_error_count(void)
{
    return mine.error_count;
}

void test__fail(const char *file, int line, const char *format, ...)
{
    const char *context =
        *mine.context == '\0' && main_threads != NULL ? main_threads->context : mine.context;
    char problem[4096], message[8192];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "rank %d: %s:%d: %s%s%s%s%s", test__rank(), file, line,
             problem, *context != '\0' ? "\n  context: " : "", context,
             mine.error_count > 0 ? "\n  last error: " : "", mine.last_error);
    test__end_with_failure(message);
}

void test__same_text(const char *file, int line, const char *what, const char *expected,
                     const char *actual)
{
    if (expected == actual)
        return;
    if (expected == NULL || actual == NULL || strcmp(expected, actual) != 0)
        test__fail(file, line, "%s is \"%s\", expected \"%s\"", what, actual ? actual : "(null)",
                   expected ? expected : "(null)");
}

void test__contains(const char *file, int line, const char *what, const char *needle,
                    const char *text)
{
    if (text == NULL || strstr(text, needle) == NULL)
        test__fail(file, line, "%s lacks \"%s\": it is \"%s\"", what, needle,
                   text ? text : "(null)");
}

void test__same_bytes(const char *file, int line, const char *what, const void *expected,
                      const void *actual, size_t bytes)
{
    const unsigned char *wanted = expected, *found = actual;
    size_t at = 0;

    if (bytes == 0 || memcmp(expected, actual, bytes) == 0)
        return;
    while (at < bytes - 1 && wanted[at] == found[at])
        at++;
    test__fail(file, line, "byte %zu of %zu in %s is 0x%02x, expected 0x%02x", at, bytes, what,
               found[at], wanted[at]);
}
