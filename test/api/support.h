/* test/api/support.h: what the tests of the public interface share: the ring of ranks, windows over
 * either kind of memory, data patterns, and signals that do not pass through osc. */
#ifndef OSC_TEST_API_SUPPORT_H
#define OSC_TEST_API_SUPPORT_H

#include "test/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define WORD sizeof(int64_t)
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* Seconds after which a wait counts as a hang. No healthy run comes near it. */
#define PATIENCE 45.0

/* ---- Assertions ---- */

/* The call returns `status` and reports it once, in a message that holds the call's name. */
#define ASSERT_REFUSED(status, function, ...)                                                      \
    do {                                                                                           \
        const int reports_ = test_error_count();                                                   \
        ASSERT_EQ(status, function(__VA_ARGS__));                                                  \
        ASSERT_EQ(reports_ + 1, test_error_count());                                               \
        ASSERT_CONTAINS(#function ":", test_last_error());                                         \
    } while (0)

#define ASSERT_MENTIONS(text) ASSERT_CONTAINS(text, test_last_error())

/* Names the case at hand in a failure, after the kind of memory last opened. */
__attribute__((format(printf, 1, 2))) void describe(const char *format, ...);

/* ---- The ring of world ranks. In a job of one, each neighbour is the rank itself. ---- */

int me(void);
int ranks(void);
int last_rank(void);
int left(void);
int right(void);
void barrier(void);
uint64_t value_at_rank(int rank, uint64_t mine); /* collective */
bool launched_on(const char *route);

#define SKIP_WITHOUT_PEER()                                                                        \
    do {                                                                                           \
        if (ranks() == 1)                                                                          \
            SKIP("needs a second rank");                                                           \
    } while (0)

/* ---- Windows ---- */

typedef enum memory {
    ALLOCATED, /* by osc_win_allocate */
    PRIVATE    /* from the C heap, so never mapped */
} memory;

typedef struct window {
    osc_win *win;
    void *base; /* starts zeroed */
    memory kind;
} window;

window open_window_with(memory kind, size_t bytes, size_t unit, const osc_win_options *options);
window open_window(memory kind, size_t bytes, size_t unit);
void close_window(window w);

/* The same inside an osc_lock_all epoch. */
window open_locked(memory kind, size_t bytes, size_t unit);
window open_locked_with(memory kind, size_t bytes, size_t unit, const osc_win_options *options);
void close_locked(window w);

/* Collective, inside osc_lock_all: every rank's operations, loads and stores before it precede
 * those after it. */
void settle(osc_win *win);

osc_win_info query(osc_win *win, int rank);

/* Options that give the message route to every other rank, however the job was launched. */
osc_win_options by_message(void);

/* Defines a test whose body runs once for each kind of memory, which it gets as `kind`. */
#define MEMORY_TEST(name)                                                                          \
    static void name##_on(memory kind);                                                            \
    TEST name(void)                                                                                \
    {                                                                                              \
        name##_on(ALLOCATED);                                                                      \
        name##_on(PRIVATE);                                                                        \
        PASS();                                                                                    \
    }                                                                                              \
    static void name##_on(memory kind)

/* ---- Data ---- */

/* Counts of `unit`-byte elements, by rising index: one, then those just below, at and just above
 * each size at which osc may change protocol, then LARGEST_TRANSFER bytes' worth. */
enum { BOUNDARY_COUNTS = 32, LARGEST_TRANSFER = 300007 };
size_t boundary_count(size_t index, size_t unit);

void *zeroed(size_t bytes); /* for free(); never NULL */
osc_type strided_words(size_t count, size_t stride);

/* Bytes that depend on the seed and on their position. */
void fill_pattern(void *data, size_t bytes, uint64_t seed);
void assert_pattern(const void *data, size_t bytes, uint64_t seed);
void assert_bytes(const void *data, size_t bytes, unsigned char value);

/* words[i * stride] is first + i * step. Both work from the back, where a transfer that is still
 * under way would show. */
void fill_run(int64_t *words, size_t count, size_t stride, int64_t first, int64_t step);
void assert_run(const int64_t *words, size_t count, size_t stride, int64_t first, int64_t step);

/* ---- Signals between ranks that make no osc call. A name serves once in a job. ---- */

typedef struct path {
    char text[4096];
} path;

path scratch_path(const char *name);
void raise_flag(const char *name);
bool flag_is_raised(const char *name);
void await_flag(const char *name);

#endif
