/* test/verbs/card_test.c: buffers that a network card cannot register. */
#include "test/api/support.h"

static const char table[256 * KIB] = {5, [256 * KIB - 1] = 9};

MEMORY_TEST(sources_may_be_read_only)
{
    const window w = open_window(kind, sizeof table, 1);
    const char *cells = w.base;

    ASSERT_OK(osc_fence(w.win, 0));
    for (size_t bytes = KIB; bytes <= sizeof table; bytes *= 4) {
        describe("%zu bytes", bytes);
        ASSERT_OK(osc_put(w.win, right(), 0, table, bytes));
        ASSERT_OK(osc_fence(w.win, 0));
        ASSERT_OK(osc_accumulate(w.win, right(), 0, table, bytes, OSC_INT8, OSC_SUM));
        ASSERT_OK(osc_fence(w.win, 0));
        ASSERT_EQ(10, cells[0]);
        ASSERT_EQ(2 * table[bytes - 1], cells[bytes - 1]);
        ASSERT_OK(osc_fence(w.win, 0));
    }
    close_window(w);
}

TEST a_broadcast_may_be_read_only_at_its_root(void)
{
    char *copy = zeroed(sizeof table);

    ASSERT_OK(osc_broadcast(test_world(), 0, me() == 0 ? (void *)table : copy, sizeof table));
    if (me() != 0)
        ASSERT_MEM_EQ(table, copy, sizeof table);
    free(copy);
}

SUITE(card)
{
    RUN_TEST(sources_may_be_read_only);
    RUN_TEST(a_broadcast_may_be_read_only_at_its_root);
}
