/* test/api/locks_test.c: what exclusive and shared locks admit, keep out and complete. */
#include "test/api/support.h"

enum { HOME = 0, HALF = 128, WORDS = 2 * HALF, UPDATES = 4 };

/* The caller holds a lock. The halves are read apart, so that a writer could slip between. */
static int64_t read_version(osc_win *win, double pause)
{
    int64_t record[WORDS];

    ASSERT_OK(osc_get(win, HOME, 0, record, HALF * WORD));
    ASSERT_OK(osc_flush(win, HOME));
    test_sleep(pause);
    ASSERT_OK(osc_get(win, HOME, HALF, record + HALF, HALF * WORD));
    ASSERT_OK(osc_flush(win, HOME));
    assert_run(record, WORDS, 1, record[0], 0);
    return record[0];
}

static void write_next_version(osc_win *win)
{
    int64_t half[HALF];

    ASSERT_OK(osc_lock(win, HOME, OSC_LOCK_EXCLUSIVE, 0));
    fill_run(half, HALF, 1, read_version(win, 0) + 1, 0);
    ASSERT_OK(osc_put(win, HOME, 0, half, sizeof half));
    ASSERT_OK(osc_flush(win, HOME));
    test_sleep(0.0005);
    ASSERT_OK(osc_put(win, HOME, HALF, half, sizeof half));
    ASSERT_OK(osc_unlock(win, HOME));
}

/* A reader holds its lock nearly all the time, so the readers are hardly ever out together. */
static void poll_until(osc_win *win, int64_t final, bool lock_all)
{
    const double deadline = test_now() + PATIENCE;

    for (int64_t version = 0; version < final;) {
        ASSERT_OK(lock_all ? osc_lock_all(win, 0) : osc_lock(win, HOME, OSC_LOCK_SHARED, 0));
        const int64_t seen = read_version(win, 0.001);
        ASSERT_OK(lock_all ? osc_unlock_all(win) : osc_unlock(win, HOME));
        ASSERT(seen >= version);
        ASSERT(test_now() < deadline); /* else a writer starved, or its update was lost */
        version = seen;
    }
}

MEMORY_TEST(writers_exclude_everyone_and_pass_polling_readers)
{
    const window w = open_window(kind, WORDS * WORD, WORD);
    const int readers = 2 * ranks() / 3;

    for (int i = 0; me() >= readers && i < UPDATES; i++) {
        test_sleep(0.002); /* lets the readers back in */
        write_next_version(w.win);
    }
    poll_until(w.win, (ranks() - readers) * UPDATES, me() % 2);
    close_window(w);
}

/* Nobody passes the barrier unless all hold the lock at the same time. */
MEMORY_TEST(shared_locks_are_held_together)
{
    const window w = open_window(kind, WORD, WORD);
    const int64_t one = 1;
    int64_t total = 0;

    ASSERT_OK(me() % 2 ? osc_lock_all(w.win, 0) : osc_lock(w.win, HOME, OSC_LOCK_SHARED, 0));
    ASSERT_OK(osc_accumulate(w.win, HOME, 0, &one, 1, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_flush(w.win, HOME));
    barrier();
    ASSERT_OK(osc_get(w.win, HOME, 0, &total, WORD));
    ASSERT_OK(me() % 2 ? osc_unlock_all(w.win) : osc_unlock(w.win, HOME));
    ASSERT_EQ(ranks(), total);
    close_window(w);
}

/* One rank holds its own lock while the others' whole epochs are already on their way. */
MEMORY_TEST(a_lock_on_oneself_guards_plain_stores)
{
    const window w = open_window(kind, WORD, WORD);
    volatile int64_t *cell = w.base;
    const int64_t hundred = 100;

    if (me() == HOME)
        ASSERT_OK(osc_lock(w.win, HOME, OSC_LOCK_EXCLUSIVE, 0));
    barrier();
    if (me() == HOME) {
        for (int i = 0; i < 10; i++) {
            test_sleep(0.001);
            ASSERT_OK(osc_sync(w.win));
            ASSERT_EQ(0, *cell);
        }
        *cell = 7;
    } else {
        ASSERT_OK(osc_lock(w.win, HOME, me() % 2 ? OSC_LOCK_SHARED : OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_accumulate(w.win, HOME, 0, &hundred, 1, OSC_INT64, OSC_SUM));
    }
    ASSERT_OK(osc_unlock(w.win, HOME));
    barrier();
    ASSERT_EQ(me() == HOME ? 7 + 100 * last_rank() : 0, *cell);
    close_window(w);
}

/* Each rank takes all the locks in one fixed order, and updates every target without atomics. */
MEMORY_TEST(several_locks_can_be_held_at_once)
{
    const window w = open_window(kind, WORD, WORD);
    int64_t *values = zeroed((size_t)ranks() * WORD);

    for (int rank = 0; rank < ranks(); rank++)
        ASSERT_OK(osc_lock(w.win, rank, OSC_LOCK_EXCLUSIVE, 0));
    for (int rank = last_rank(); rank >= 0; rank--)
        ASSERT_OK(osc_get(w.win, rank, 0, &values[rank], WORD));
    ASSERT_OK(osc_flush_all(w.win));
    assert_run(values, (size_t)ranks(), 1, values[0], 0);
    for (int rank = 0; rank < ranks(); rank++) {
        values[rank]++;
        ASSERT_OK(osc_put(w.win, rank, 0, &values[rank], WORD));
        ASSERT_OK(osc_unlock(w.win, rank));
    }
    barrier();
    ASSERT_EQ(ranks(), *(int64_t *)w.base);
    free(values);
    close_window(w);
}

/* An epoch that took no lock must release none, or the last, real lock would never be granted. */
MEMORY_TEST(nocheck_epochs_complete_and_leave_the_lock_free)
{
    const window w = open_window(kind, WORD, WORD);
    const int64_t one = 1;
    int64_t total = 0;

    for (osc_lock_kind lock = OSC_LOCK_SHARED; lock <= OSC_LOCK_EXCLUSIVE; lock++) {
        ASSERT_OK(osc_lock(w.win, right(), lock, OSC_MODE_NOCHECK));
        ASSERT_OK(osc_accumulate(w.win, right(), 0, &one, 1, OSC_INT64, OSC_SUM));
        ASSERT_OK(osc_unlock(w.win, right()));
    }
    barrier();
    ASSERT_OK(osc_lock_all(w.win, OSC_MODE_NOCHECK));
    ASSERT_OK(osc_accumulate(w.win, left(), 0, &one, 1, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_unlock_all(w.win));
    barrier();
    ASSERT_OK(osc_lock(w.win, right(), OSC_LOCK_EXCLUSIVE, 0));
    ASSERT_OK(osc_get(w.win, right(), 0, &total, WORD));
    ASSERT_OK(osc_unlock(w.win, right()));
    ASSERT_EQ(3, total);
    close_window(w);
}

SUITE(locks)
{
    RUN_TEST(writers_exclude_everyone_and_pass_polling_readers);
    RUN_TEST(shared_locks_are_held_together);
    RUN_TEST(a_lock_on_oneself_guards_plain_stores);
    RUN_TEST(several_locks_can_be_held_at_once);
    RUN_TEST(nocheck_epochs_complete_and_leave_the_lock_free);
}
