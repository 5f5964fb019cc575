/* test/api/flood_test.c: a flood without a flush blocks the sender instead of piling up. It has a
 * process to itself, because it measures the peak. */
#include "test/api/support.h"

/* The puts carry 128 MiB, so an origin or a target that queues them goes over the limit. */
enum { PUTS = 1 << 20, WORDS_EACH = 16, SLOTS = 1 << 10, WORDS = SLOTS * WORDS_EACH, TARGET = 1 };

TEST a_million_unflushed_puts_keep_memory_flat(void)
{
    static int64_t data[WORDS];
    const size_t bytes_each = WORDS_EACH * WORD;
    const window w = open_locked(ALLOCATED, me() == TARGET ? PUTS * bytes_each : 0, bytes_each);

    /* The window's own pages count as resident wherever they are mapped, so they come first. */
    for (size_t i = 0; me() == 0 && i < PUTS; i += SLOTS) {
        ASSERT_OK(osc_put(w.win, TARGET, i, data, sizeof data));
        ASSERT_OK(osc_flush(w.win, TARGET));
    }
    settle(w.win);
    if (me() == TARGET)
        assert_run(w.base, (size_t)PUTS * WORDS_EACH, 1, 0, 0);
    fill_run(data, WORDS, 1, 1, 1);
    const size_t before = test_resident_bytes();
    settle(w.win);

    for (size_t i = 0; me() == 0 && i < PUTS; i++)
        ASSERT_OK(osc_put(w.win, TARGET, i, data + i % SLOTS * WORDS_EACH, bytes_each));
    settle(w.win);
    assert_memory_stayed_flat(before);
    for (size_t i = 0; me() == TARGET && i < PUTS; i += SLOTS)
        ASSERT_MEM_EQ(data, (char *)w.base + i * bytes_each, sizeof data);
    close_locked(w);
    PASS();
}

SUITE(flood)
{
    RUN_TEST(a_million_unflushed_puts_keep_memory_flat);
}
