/* test/api/progress_test.c: passive-target epochs finish whatever the target is doing. */
#include "test/api/support.h"

enum { TARGET = 0, ORIGIN = 1, WORDS = 1 << 17, FLAG = WORDS, COLUMN = 500 };
typedef enum activity { COMPUTING = 1, BLOCKED, FETCHING, SYNCING } activity;

/* Ends by setting the flag to `value`. */
static void work_on_target(osc_win *win, osc_lock_kind lock, int64_t value)
{
    static int64_t sent[WORDS], back[WORDS];
    osc_type column = strided_words(COLUMN, 2);
    const int64_t one = 1, mark = -1;
    int64_t added, swapped;

    fill_run(sent, WORDS, 1, value, 0);
    ASSERT_OK(osc_lock(win, TARGET, lock, 0));
    ASSERT_OK(osc_put(win, TARGET, 0, sent, sizeof sent));
    ASSERT_OK(osc_flush(win, TARGET));
    ASSERT_OK(osc_accumulate_typed(win, osc_remote(TARGET, 0, 1, column),
                                   osc_local(sent, COLUMN, OSC_INT64), OSC_SUM, NULL));
    ASSERT_OK(osc_fetch_and_op(win, TARGET, WORDS - 1, &one, &added, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_compare_and_swap(win, TARGET, WORDS - 2, &value, &mark, &swapped, OSC_INT64));
    ASSERT_OK(osc_unlock(win, TARGET));

    ASSERT_OK(osc_lock_all(win, 0));
    ASSERT_OK(osc_get(win, TARGET, 0, back, sizeof back));
    ASSERT_OK(osc_flush_all(win));
    ASSERT_OK(osc_accumulate(win, TARGET, FLAG, &value, 1, OSC_INT64, OSC_REPLACE));
    ASSERT_OK(osc_unlock_all(win));

    ASSERT_EQ(value, added);
    ASSERT_EQ(value, swapped);
    fill_run(sent, COLUMN, 2, 2 * value, 0);
    sent[WORDS - 2] = mark;
    sent[WORDS - 1] = value + 1;
    ASSERT_MEM_EQ(sent, back, sizeof sent);
    osc_type_free(column);
}

static int64_t read_flag(window w, activity doing)
{
    int64_t flag;

    if (doing == FETCHING) {
        ASSERT_OK(osc_fetch_and_op(w.win, TARGET, FLAG, NULL, &flag, OSC_INT64, OSC_NO_OP));
        ASSERT_OK(osc_flush_local(w.win, TARGET));
        return flag;
    }
    if (doing == SYNCING)
        ASSERT_OK(osc_sync(w.win));
    return ((const volatile int64_t *)w.base)[FLAG];
}

static void poll_flag(window w, activity doing)
{
    const double deadline = test_now() + PATIENCE;

    if (doing != COMPUTING)
        ASSERT_OK(osc_lock(w.win, TARGET, OSC_LOCK_SHARED, 0));
    while (read_flag(w, doing) != doing)
        ASSERT(test_now() < deadline);
    if (doing != COMPUTING)
        ASSERT_OK(osc_unlock(w.win, TARGET));
}

MEMORY_TEST(epochs_finish_while_the_target_computes_blocks_or_polls)
{
    const window w = open_window(kind, (WORDS + 1) * WORD, WORD);

    for (activity doing = COMPUTING; doing <= SYNCING; doing++) {
        describe("activity %d", doing);
        if (me() == TARGET && doing != BLOCKED)
            poll_flag(w, doing);
        if (me() == ORIGIN) {
            test_sleep(0.02); /* lets the target settle into its activity */
            work_on_target(w.win, doing < FETCHING ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED, doing);
        }
        barrier();
    }
    close_window(w);
}

/* The target makes no call from before the lock until the unlock has returned. */
MEMORY_TEST(lock_put_unlock_needs_no_call_from_the_target)
{
    const char *away = kind == ALLOCATED ? "allocated-away" : "private-away";
    const char *unlocked = kind == ALLOCATED ? "allocated-unlocked" : "private-unlocked";
    const window w = open_window(kind, WORD, WORD);
    const int64_t stamp = 42;

    if (me() == ORIGIN) {
        await_flag(away);
        ASSERT_OK(osc_lock(w.win, TARGET, OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_put(w.win, TARGET, 0, &stamp, WORD));
        ASSERT_OK(osc_unlock(w.win, TARGET));
        raise_flag(unlocked);
    } else if (me() == TARGET) {
        raise_flag(away);
        await_flag(unlocked);
        ASSERT_EQ(stamp, *(volatile int64_t *)w.base);
    }
    close_window(w);
}

SUITE(progress)
{
    RUN_TEST(epochs_finish_while_the_target_computes_blocks_or_polls);
    RUN_TEST(lock_put_unlock_needs_no_call_from_the_target);
}
