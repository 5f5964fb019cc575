/* test/api/store_buffering_test.c: on the mapped route a flush is a full memory fence. Two ranks
 * each put a flag, flush, and read the flag that the other puts. Unless a store can wait in its
 * processor's buffer past the flush, at least one of them sees the other's. */
#include "test/api/support.h"

#include <sched.h>

/* Words in the window, which lie cache lines apart. */
enum { APART = 16, FLAG = 0, STEP = APART, CLOG = 2 * APART, WORDS = CLOG + 24 * APART };

/* Ranks that share one processor cannot race, so a busy machine runs fewer batches. */
enum { BATCH = 500, MOST_BATCHES = 100, SPINS = 20000 };
static const double ENOUGH_SECONDS = 1.0;

typedef enum fence { FLUSH, FLUSH_ALL, SYNC } fence;

/* Lets both ranks leave within nanoseconds of each other, which no osc call can promise. */
static void meet(int64_t *mine, int64_t *theirs, int64_t step, uint64_t *random)
{
    const uint64_t jitter = test_random(random) % 128;

    __atomic_store_n(&theirs[STEP], step, __ATOMIC_RELEASE);
    for (unsigned spins = 1; __atomic_load_n(&mine[STEP], __ATOMIC_ACQUIRE) < step; spins++)
        if (spins % SPINS == 0)
            sched_yield();
    for (volatile uint64_t delay = 0; delay < jitter; delay++)
        continue;
}

/* Stores leave the buffer in order, so the flag must wait behind these, to lines that both ranks
 * fight over. That widens the gap that a missing fence would leave. */
static void clog_store_buffer(int64_t *contested, int64_t value)
{
    for (size_t word = CLOG; word < WORDS; word += APART)
        __atomic_store_n(&contested[word], value, __ATOMIC_RELAXED);
}

/* Inlined, so that `how` is a constant and little lies between the store and the load. */
static inline __attribute__((always_inline)) void run_batch(window w, fence how, int64_t first,
                                                            bool *missed)
{
    const int other = 1 - me();
    int64_t *mine = w.base, *theirs = query(w.win, other).pointer;
    int64_t *contested = query(w.win, 0).pointer;
    uint64_t random = (uint64_t)(2 * first + other);

    for (int64_t step = first; step < first + BATCH; step++) {
        const int64_t value = step;
        meet(mine, theirs, step, &random);
        clog_store_buffer(contested, step);
        if (how == SYNC)
            __atomic_store_n(&theirs[FLAG], value, __ATOMIC_RELAXED);
        else
            ASSERT_OK(osc_put(w.win, other, FLAG, &value, WORD));
        ASSERT_OK(how == FLUSH       ? osc_flush(w.win, other)
                  : how == FLUSH_ALL ? osc_flush_all(w.win)
                                     : osc_sync(w.win));
        missed[step - first] = __atomic_load_n(&mine[FLAG], __ATOMIC_RELAXED) < step;
    }
}

static inline __attribute__((always_inline)) void check_fence(fence how)
{
    window w = {.kind = ALLOCATED};
    const double start = test_now();
    bool missed[BATCH], go_on = true;

    ASSERT_EQ(2, ranks());
    if (launched_on("mapped"))
        w = open_window(ALLOCATED, WORDS * WORD, WORD);
    else /* a shared window has the mapped route however the job was launched */
        ASSERT_OK(osc_win_allocate_shared(test_world(), WORDS * WORD, WORD, NULL, &w.base, &w.win));
    ASSERT_EQ(OSC_ROUTE_MAPPED, query(w.win, right()).route);
    ASSERT_OK(osc_lock_all(w.win, 0));
    for (int64_t batch = 0; go_on && batch < MOST_BATCHES; batch++) {
        run_batch(w, how, 1 + batch * BATCH, missed);
        ASSERT_OK(osc_allreduce(test_world(), missed, missed, BATCH, OSC_BOOL, OSC_LAND));
        if (memchr(missed, true, sizeof missed) != NULL)
            FAIL("in batch %lld, each rank missed the other's put", (long long)batch);
        go_on = test_now() - start < ENOUGH_SECONDS;
        ASSERT_OK(osc_broadcast(test_world(), 0, &go_on, sizeof go_on));
    }
    close_locked(w);
}

TEST flush_orders_a_put_before_later_loads(void)
{
    check_fence(FLUSH);
    PASS();
}

TEST flush_all_orders_a_put_before_later_loads(void)
{
    check_fence(FLUSH_ALL);
    PASS();
}

TEST sync_orders_a_store_before_later_loads(void)
{
    check_fence(SYNC);
    PASS();
}

SUITE(store_buffering)
{
    RUN_TEST(flush_orders_a_put_before_later_loads);
    RUN_TEST(flush_all_orders_a_put_before_later_loads);
    RUN_TEST(sync_orders_a_store_before_later_loads);
}
