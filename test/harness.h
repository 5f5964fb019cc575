/* test/harness.h: tests, suites and assertions. The harness supplies main(), which speaks
 * GoogleTest's protocol: filters, listing, XML output and sharding.
 *
 *     TEST sums_are_exact(void) { ASSERT_EQ(4, 2 + 2); PASS(); }
 *     SUITE(arithmetic) { RUN_TEST(sums_are_exact); }
 *
 * A failed assertion ends the process, so it works in any function or thread, and under a launcher
 * it ends the job. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TEST static void

/* The body runs before main() and only lists tests. */
#define SUITE(name)                                                                                \
    static void test__list_##name(const char *test__suite);                                        \
    __attribute__((constructor)) static void test__register_##name(void)                           \
    {                                                                                              \
        test__list_##name(#name);                                                                  \
    }                                                                                              \
    static void test__list_##name(const char *test__suite)
#define RUN_TEST(name) test__add(test__suite, #name, name, __FILE__, __LINE__)

#define PASS() return
#define SKIP(...)                                                                                  \
    do {                                                                                           \
        test__skip(__VA_ARGS__);                                                                   \
        return;                                                                                    \
    } while (0)
#define FAIL(...) test__fail(__FILE__, __LINE__, __VA_ARGS__)

#define ASSERT(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define ASSERT_EQ(expected, actual)                                                                \
    test__equal(__FILE__, __LINE__, #expected, #actual, (long long)(expected), (long long)(actual))
#define ASSERT_STR_EQ(expected, actual)                                                            \
    test__same_text(__FILE__, __LINE__, #actual, expected, actual)
#define ASSERT_CONTAINS(needle, text) test__contains(__FILE__, __LINE__, #text, needle, text)
#define ASSERT_MEM_EQ(expected, actual, bytes)                                                     \
    test__same_bytes(__FILE__, __LINE__, #actual, expected, actual, bytes)

#define TEST__PRINTF(text) __attribute__((format(printf, text, (text) + 1)))

/* Sets text, such as a seed, to print with a failure in this test. A thread that sets none shows
 * the main thread's. */
TEST__PRINTF(1) void test_context(const char *format, ...);

/* Records an error message from the code under test; a failure prints the last one. The record is
 * per thread, and each test starts with "" and 0. */
void test_record_error(const char *message);
const char *test_last_error(void);
int test_error_count(void);

/* Sets the one function to call after the last test. It may use assertions. */
void test_set_teardown(void (*teardown)(void));

uint64_t test_random(uint64_t *state); /* any seed will do, 0 included */
void test_sleep(double seconds);
double test_now(void);
size_t test_resident_bytes(void);
size_t test_peak_resident_bytes(void);
const char *test_scratch_dir(void); /* the same on all ranks, and removed after the run */

/* The process never held 64 MiB more than `resident_before`. A sanitizer's own memory would swamp
 * the figure, so it is not checked under one. */
void assert_memory_stayed_flat(size_t resident_before);

/* The rest serves the macros above. */

void test__add(const char *suite, const char *name, void (*body)(void), const char *file, int line);
TEST__PRINTF(1) void test__skip(const char *format, ...);
TEST__PRINTF(3)
__attribute__((noreturn)) void test__fail(const char *file, int line, const char *format, ...);
void test__same_text(const char *file, int line, const char *what, const char *expected,
                     const char *actual);
void test__contains(const char *file, int line, const char *what, const char *needle,
                    const char *text);
void test__same_bytes(const char *file, int line, const char *what, const void *expected,
                      const void *actual, size_t bytes);

/* Inline, so that compilers and analysers know that the values are equal afterwards. */
static inline void test__equal(const char *file, int line, const char *wanted, const char *what,
                               long long expected, long long actual)
{
    if (expected != actual)
        test__fail(file, line, "%s is %lld, expected %lld (%s)", what, actual, expected, wanted);
}

#ifdef __cplusplus
}
#endif

#endif
