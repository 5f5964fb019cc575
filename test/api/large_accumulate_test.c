/* test/api/large_accumulate_test.c: a strided accumulate streams through fixed buffers. It has a
 * process to itself, because it measures the peak. */
#include "test/api/support.h"

/* Both sides have 1 GiB in rows, with a word between one row and the next. */
enum { ROW = 128, ROWS = GIB / WORD / ROW, PITCH = ROW + 1, TARGET = 1 };

TEST a_gibibyte_strided_accumulate_keeps_memory_flat(void)
{
    const size_t words = (size_t)ROWS * PITCH;
    int64_t *cells = zeroed(words * WORD);
    osc_type rows;
    osc_win *win;

    fill_run(cells, words, 1, me(), 1);
    ASSERT_OK(osc_win_create(test_world(), cells, words * WORD, WORD, NULL, &win));
    const size_t before = test_resident_bytes();
    ASSERT_OK(osc_type_vector(ROWS, ROW, PITCH, OSC_INT64, &rows));
    ASSERT_OK(osc_fence(win, OSC_MODE_NOPRECEDE));
    if (me() == 0)
        ASSERT_OK(osc_accumulate_typed(win, osc_remote(TARGET, 0, 1, rows),
                                       osc_local(cells, 1, rows), OSC_SUM, NULL));
    ASSERT_OK(osc_fence(win, OSC_MODE_NOSUCCEED));
    assert_memory_stayed_flat(before);
    for (int64_t at = 0; me() == TARGET && at < (int64_t)words; at += PITCH) {
        assert_run(cells + at, ROW, 1, 2 * at + TARGET, 2);
        ASSERT_EQ(at + ROW + TARGET, cells[at + ROW]);
    }
    osc_type_free(rows);
    ASSERT_OK(osc_win_free(win));
    free(cells);
    PASS();
}

SUITE(large_accumulate)
{
    RUN_TEST(a_gibibyte_strided_accumulate_keeps_memory_flat);
}
