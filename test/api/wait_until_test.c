/* test/api/wait_until_test.c: waiting for an integer in a rank's own window. */
#include "test/api/support.h"

/* `sign` is that of the window's integer minus *value. */
static void assert_comparisons(osc_win *win, osc_type type, const void *value, int sign)
{
    const bool holds[] = {[OSC_EQ] = (sign == 0), [OSC_NE] = (sign != 0), [OSC_LT] = (sign < 0),
                          [OSC_LE] = (sign <= 0), [OSC_GT] = (sign > 0),  [OSC_GE] = (sign >= 0)};

    for (osc_compare compare = OSC_EQ; compare <= OSC_GE; compare++)
        ASSERT_EQ(holds[compare] ? OSC_OK : OSC_ERR_TIMEOUT,
                  osc_wait_until(win, 1, type, compare, value, 0));
}

/* All ones is below zero when signed and above it when not. The bytes around it differ from those
 * around the value, so a read that is too wide fails. */
TEST comparisons_respect_width_and_sign(void)
{
    const osc_type types[] = {OSC_INT8,  OSC_INT16,  OSC_INT32,  OSC_INT64,
                              OSC_UINT8, OSC_UINT16, OSC_UINT32, OSC_UINT64};
    const window w = open_window(ALLOCATED, 3 * WORD, WORD);
    int64_t *cells = w.base, value;

    for (size_t i = 0; i < LENGTH(types); i++) {
        const size_t width = osc_type_size(types[i]);
        const int sign_of_ones = i < LENGTH(types) / 2 ? -1 : 1;
        describe("type %zu", i);
        memset(cells, 0x11, 3 * WORD);
        memset(&value, 0x22, WORD);
        memset(&cells[1], 0xff, width);
        assert_comparisons(w.win, types[i], memset(&value, 0xff, width), 0);
        assert_comparisons(w.win, types[i], memset(&value, 0, width), sign_of_ones);
        memset(&cells[1], 0, width);
        assert_comparisons(w.win, types[i], memset(&value, 0xff, width), -sign_of_ones);
    }
    ASSERT_EQ(0, test_error_count());
    close_window(w);
    PASS();
}

/* A token goes round the ring, and no flush helps it along. Rank 0 is slow, so the others sleep. */
MEMORY_TEST(a_remote_update_ends_the_wait)
{
    const window w = open_locked(kind, WORD, WORD);
    const int64_t one = 1;

    for (int64_t lap = 1; lap <= 3; lap++) {
        if (me() == 0)
            test_sleep(0.005);
        else
            ASSERT_OK(osc_wait_until(w.win, 0, OSC_INT64, OSC_GE, &lap, OSC_FOREVER));
        ASSERT_OK(osc_accumulate(w.win, right(), 0, &one, 1, OSC_INT64, OSC_SUM));
        if (me() == 0)
            ASSERT_OK(osc_wait_until(w.win, 0, OSC_INT64, OSC_EQ, &lap, PATIENCE));
    }
    ASSERT_EQ(3, *(int64_t *)w.base);
    close_locked(w);
}

TEST mistakes_are_refused(void)
{
    const window w = open_window(ALLOCATED, 12, 4);
    const int64_t zero = 0;

    ASSERT_OK(osc_wait_until(w.win, 2, OSC_INT32, OSC_EQ, &zero, 0));
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_wait_until, w.win, 2, OSC_INT64, OSC_EQ, &zero, 0);
    ASSERT_MENTIONS("12");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_wait_until, w.win, 0, OSC_INT64, OSC_EQ, NULL, 0);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_wait_until, w.win, 0, OSC_INT64, (osc_compare)7, &zero, 0);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_wait_until, w.win, 0, OSC_DOUBLE, OSC_EQ, &zero, 0);
    close_window(w);
    PASS();
}

SUITE(wait_until)
{
    RUN_TEST(comparisons_respect_width_and_sign);
    RUN_TEST(a_remote_update_ends_the_wait);
    RUN_TEST(mistakes_are_refused);
}
