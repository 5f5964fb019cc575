/* test/api/ordering_test.c: accumulates from one origin apply in call order whatever their sizes,
 * and osc_order gives puts and gets the same promise. */
#include "test/api/support.h"

static const size_t COUNTS[] = {2, 130, 1025, 2049, 8200, 40001};
enum { MOST = 40001, FLAG = 2 * MOST, CELLS = FLAG + 1 };

static int64_t large[MOST], before[MOST];

/* The words that the large calls cover. The small calls hit the last of them. */
typedef struct span {
    osc_win *win;
    osc_remote_buffer all;
    size_t count, last;
} span;

static osc_local_buffer words(const int64_t *data, span s)
{
    return osc_local(data, s.count, OSC_INT64);
}

static void write_large_then_small(span s, int64_t value)
{
    const int64_t small = -value;
    int64_t seen, seen_later;

    fill_run(large, s.count, 1, value, 0);
    ASSERT_OK(osc_accumulate_typed(s.win, s.all, words(large, s), OSC_REPLACE, NULL));
    ASSERT_OK(osc_fetch_and_op(s.win, right(), s.last, NULL, &seen, OSC_INT64, OSC_NO_OP));
    ASSERT_OK(osc_accumulate(s.win, right(), s.last, &small, 1, OSC_INT64, OSC_REPLACE));
    ASSERT_OK(osc_fetch_and_op(s.win, right(), s.last, NULL, &seen_later, OSC_INT64, OSC_NO_OP));
    ASSERT_OK(osc_flush(s.win, right()));
    ASSERT_EQ(value, seen);
    ASSERT_EQ(small, seen_later);
}

static void read_large_then_write_small(span s, int64_t value)
{
    const int64_t one = 1;

    ASSERT_OK(osc_get_accumulate_typed(s.win, s.all, osc_local(NULL, 0, OSC_INT64),
                                       words(before, s), OSC_NO_OP, NULL));
    ASSERT_OK(osc_accumulate(s.win, right(), s.last, &one, 1, OSC_INT64, OSC_REPLACE));
    ASSERT_OK(osc_flush(s.win, right()));
    assert_run(before, s.count - 1, 1, value, 0);
    ASSERT_EQ(-value, before[s.count - 1]);
}

static void add_small_large_small(span s, int64_t value)
{
    const int64_t one = 1;
    int64_t seen;

    ASSERT_OK(osc_accumulate(s.win, right(), s.last, &one, 1, OSC_INT64, OSC_SUM));
    ASSERT_OK(
        osc_get_accumulate_typed(s.win, s.all, words(large, s), words(before, s), OSC_SUM, NULL));
    ASSERT_OK(osc_fetch_and_op(s.win, right(), s.last, &one, &seen, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_flush(s.win, right()));
    assert_run(before, s.count - 1, 1, value, 0);
    ASSERT_EQ(2, before[s.count - 1]);
    ASSERT_EQ(value + 2, seen);
}

static void for_each_span(window w, void (*check)(span, int64_t value))
{
    int64_t value = 1000;

    for (size_t stride = 1; stride <= 2; stride++)
        for (size_t i = 0; i < LENGTH(COUNTS); i++) {
            const size_t count = COUNTS[i];
            osc_type type = strided_words(count, stride);
            describe("%zu words, %zu apart", count, stride);
            check((span){w.win, osc_remote(right(), 0, 1, type), count, (count - 1) * stride},
                  value += 10);
            osc_type_free(type);
        }
}

static void check_accumulate_order(span s, int64_t value)
{
    write_large_then_small(s, value);
    read_large_then_write_small(s, value);
    add_small_large_small(s, value);
}

MEMORY_TEST(accumulates_apply_in_call_order)
{
    const window w = open_locked(kind, CELLS * WORD, WORD);

    for_each_span(w, check_accumulate_order);
    close_locked(w);
}

/* Each step may take another protocol than the one before, and on the rdma route another path. */
static void check_explicit_order(span s, int64_t value)
{
    const int64_t small = -value, one = 1;
    int64_t added, seen;

    fill_run(large, s.count, 1, value, 0);
    ASSERT_OK(osc_put_typed(s.win, s.all, words(large, s), NULL));
    ASSERT_OK(osc_order(s.win, right()));
    ASSERT_OK(osc_fetch_and_op(s.win, right(), s.last, &one, &added, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_order(s.win, right()));
    ASSERT_OK(osc_get_typed(s.win, s.all, words(before, s), NULL));
    ASSERT_OK(osc_order(s.win, right()));
    ASSERT_OK(osc_put(s.win, right(), s.last, &small, WORD));
    ASSERT_OK(osc_order(s.win, right()));
    ASSERT_OK(osc_get(s.win, right(), s.last, &seen, WORD));
    ASSERT_OK(osc_flush(s.win, right()));
    ASSERT_EQ(value, added);
    assert_run(before, s.count - 1, 1, value, 0);
    ASSERT_EQ(value + 1, before[s.count - 1]);
    ASSERT_EQ(small, seen);
}

MEMORY_TEST(order_separates_operations_on_one_place)
{
    const window w = open_locked(kind, CELLS * WORD, WORD);

    for_each_span(w, check_explicit_order);
    close_locked(w);
}

static void check_data_then_flag(span s, int64_t value)
{
    const int64_t *cells = query(s.win, me()).pointer;

    fill_run(large, s.count, 1, value, 1);
    ASSERT_OK(osc_put_typed(s.win, s.all, words(large, s), NULL));
    ASSERT_OK(osc_order(s.win, right()));
    ASSERT_OK(osc_put(s.win, right(), FLAG, &value, WORD));
    ASSERT_OK(osc_wait_until(s.win, FLAG, OSC_INT64, OSC_EQ, &value, PATIENCE));
    assert_run(cells, s.count, s.last / (s.count - 1), value, 1);
    settle(s.win);
}

MEMORY_TEST(a_flag_after_order_never_overtakes_its_data)
{
    const window w = open_locked(kind, CELLS * WORD, WORD);

    for_each_span(w, check_data_then_flag);
    close_locked(w);
}

SUITE(ordering)
{
    RUN_TEST(accumulates_apply_in_call_order);
    RUN_TEST(order_separates_operations_on_one_place);
    RUN_TEST(a_flag_after_order_never_overtakes_its_data);
}
