/* test/api/refusals_test.c: a refused call changes nothing, and its message names the cause. */
#include "test/api/support.h"

enum { BYTES = 4096, WORDS = BYTES / WORD, UNTOUCHED = 0xee };

static int64_t ones[WORDS + 1], sink[WORDS + 1];

static window open_victim(memory kind, size_t unit)
{
    fill_run(ones, LENGTH(ones), 1, 1, 0);
    memset(sink, UNTOUCHED, sizeof sink);
    return open_locked(kind, BYTES, unit);
}

/* Nothing was sent or written, and the epoch still works. */
static void close_victim(window w)
{
    const osc_win_stats stats = osc_win_get_stats(w.win);

    ASSERT_EQ(0, stats.eager_operations + stats.rendezvous_operations + stats.rdma_operations);
    settle(w.win);
    assert_bytes(w.base, BYTES, 0);
    assert_bytes(sink, sizeof sink, UNTOUCHED);
    ASSERT_OK(osc_get(w.win, right(), 0, sink, BYTES));
    close_locked(w);
    assert_bytes(sink, BYTES, 0);
}

/* All ten operations, on one word. Each message must hold `needle`. */
static void refuse_all(osc_win *win, int rank, size_t disp, osc_status status, const char *needle)
{
    const osc_remote_buffer there = osc_remote(rank, disp, 1, OSC_INT64);
    const osc_local_buffer from = osc_local(ones, 1, OSC_INT64), to = osc_local(sink, 1, OSC_INT64);

#define REFUSE(function, ...)                                                                      \
    ASSERT_REFUSED(status, function, win, __VA_ARGS__);                                            \
    ASSERT_MENTIONS(needle)
    REFUSE(osc_put, rank, disp, ones, WORD);
    REFUSE(osc_get, rank, disp, sink, WORD);
    REFUSE(osc_accumulate, rank, disp, ones, 1, OSC_INT64, OSC_SUM);
    REFUSE(osc_get_accumulate, rank, disp, ones, sink, 1, OSC_INT64, OSC_SUM);
    REFUSE(osc_fetch_and_op, rank, disp, ones, sink, OSC_INT64, OSC_SUM);
    REFUSE(osc_compare_and_swap, rank, disp, ones, ones, sink, OSC_INT64);
    REFUSE(osc_put_typed, there, from, NULL);
    REFUSE(osc_get_typed, there, to, NULL);
    REFUSE(osc_accumulate_typed, there, from, OSC_SUM, NULL);
    REFUSE(osc_get_accumulate_typed, there, from, to, OSC_SUM, NULL);
#undef REFUSE
}

TEST a_range_error_reads_as_documented(void)
{
    SKIP_WITHOUT_PEER();
    const window w = open_victim(ALLOCATED, WORD);
    if (me() == 0) {
        ASSERT_EQ(OSC_OK, osc_win_set_name(w.win, "grid"));
        ASSERT_EQ(OSC_ERR_RANGE, osc_put(w.win, 1, WORDS, ones, WORD));
        ASSERT_STR_EQ("osc: rank 0: window \"grid\": osc_put: bytes 4096..4104 are outside rank "
                      "1's window of 4096 bytes",
                      test_last_error());
    }
    close_victim(w);
    PASS();
}

TEST a_long_name_is_cut_between_characters(void)
{
    const window w = open_victim(ALLOCATED, WORD);
    char name[80];

    snprintf(name, sizeof name, "%060dxy\xc3\xa9", 0);
    ASSERT_OK(osc_win_set_name(w.win, name));
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_put, w.win, right(), WORDS, ones, WORD);
    ASSERT_MENTIONS("0xy\":");
    close_victim(w);
    PASS();
}

MEMORY_TEST(one_byte_past_the_end_is_refused)
{
    const window w = open_victim(kind, 1);

    refuse_all(w.win, right(), BYTES - WORD + 1, OSC_ERR_RANGE, "4089..4097");
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_put, w.win, right(), 0, ones, BYTES + 1);
    ASSERT_MENTIONS("4096 bytes");
    close_victim(w);
}

/* The first operation of an epoch goes through the engine. Later ones are checked inline. */
MEMORY_TEST(the_inline_paths_refuse_it_too)
{
    const window w = open_victim(kind, 1);
    const int64_t zero = 0;

    ASSERT_OK(osc_put(w.win, right(), BYTES - WORD, &zero, WORD));
    refuse_all(w.win, right(), BYTES - WORD + 1, OSC_ERR_RANGE, "4089..4097");
    refuse_all(w.win, right(), SIZE_MAX, OSC_ERR_RANGE, "4096");
    refuse_all(w.win, ranks(), 0, OSC_ERR_RANK, "rank");
    settle(w.win);
    assert_bytes(w.base, BYTES, 0);
    assert_bytes(sink, sizeof sink, UNTOUCHED);
    close_locked(w);
}

MEMORY_TEST(sizes_that_wrap_are_refused)
{
    const size_t wraps_to_zero = SIZE_MAX / WORD + 1;
    const window w = open_victim(kind, WORD);

    refuse_all(w.win, right(), wraps_to_zero, OSC_ERR_RANGE, "4096");
    refuse_all(w.win, right(), wraps_to_zero - 1, OSC_ERR_RANGE, "4096");
    const osc_status status =
        osc_accumulate(w.win, right(), 0, ones, wraps_to_zero + 1, OSC_INT64, OSC_SUM);
    ASSERT(status == OSC_ERR_LIMIT || status == OSC_ERR_RANGE); /* it is both */
    ASSERT_REFUSED(OSC_ERR_LIMIT, osc_put_typed, w.win,
                   osc_remote(right(), 0, wraps_to_zero + 1, OSC_INT64),
                   osc_local(ones, wraps_to_zero + 1, OSC_INT64), NULL);
    close_victim(w);
}

TEST a_rank_outside_the_team_is_refused(void)
{
    const window w = open_victim(ALLOCATED, WORD);
    osc_win_info info;

    refuse_all(w.win, 977, 0, OSC_ERR_RANK, "977");
    refuse_all(w.win, -1, 0, OSC_ERR_RANK, "-1");
    refuse_all(w.win, ranks(), 0, OSC_ERR_RANK, "rank");
    ASSERT_REFUSED(OSC_ERR_RANK, osc_put, w.win, ranks(), 0, ones, 0);
    ASSERT_REFUSED(OSC_ERR_RANK, osc_flush, w.win, ranks());
    ASSERT_REFUSED(OSC_ERR_RANK, osc_flush_local, w.win, ranks());
    ASSERT_REFUSED(OSC_ERR_RANK, osc_order, w.win, ranks());
    ASSERT_REFUSED(OSC_ERR_RANK, osc_notify, w.win, ranks(), 0);
    ASSERT_REFUSED(OSC_ERR_RANK, osc_win_query, w.win, ranks(), &info);
    close_victim(w);
    PASS();
}

TEST an_operation_needs_an_epoch(void)
{
    const window w = open_victim(ALLOCATED, WORD);

    ASSERT_OK(osc_unlock_all(w.win));
    refuse_all(w.win, right(), 0, OSC_ERR_SYNC, "epoch");
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_put, w.win, right(), 0, ones, 0);
    ASSERT_OK(osc_lock_all(w.win, 0));
    close_victim(w);
    PASS();
}

TEST a_refused_synchronisation_opens_no_epoch(void)
{
    const int list[] = {me(), 977}, unknown_flag = 1 << 10;
    const window w = open_victim(ALLOCATED, WORD);

    ASSERT_OK(osc_unlock_all(w.win));
    ASSERT_REFUSED(OSC_ERR_RANK, osc_lock, w.win, 977, OSC_LOCK_SHARED, 0);
    ASSERT_REFUSED(OSC_ERR_RANK, osc_post, w.win, list, 2, 0);
    ASSERT_REFUSED(OSC_ERR_RANK, osc_start, w.win, list, 2, 0);
    ASSERT_MENTIONS("977");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_post, w.win, NULL, 1, 0);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_lock, w.win, me(), (osc_lock_kind)7, 0);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_lock, w.win, me(), OSC_LOCK_SHARED, unknown_flag);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_lock_all, w.win, unknown_flag);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_fence, w.win, unknown_flag);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_post, w.win, list, 1, unknown_flag);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_start, w.win, list, 1, unknown_flag);
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_put, w.win, me(), 0, ones, WORD);
    ASSERT_OK(osc_lock_all(w.win, 0));
    close_victim(w);
    PASS();
}

TEST null_pointers_are_refused(void)
{
    const window w = open_victim(ALLOCATED, WORD);
    const int to = right();

    ASSERT_EQ(OSC_ERR_ARG, osc_put(NULL, to, 0, ones, WORD));
    ASSERT_EQ(OSC_ERR_ARG, osc_flush(NULL, to));
    ASSERT_EQ(OSC_ERR_ARG, osc_barrier(NULL));
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put, w.win, to, 0, NULL, WORD);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_get, w.win, to, 0, NULL, WORD);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_accumulate, w.win, to, 0, NULL, 1, OSC_INT64, OSC_SUM);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_get_accumulate, w.win, to, 0, ones, NULL, 1, OSC_INT64,
                   OSC_SUM);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_fetch_and_op, w.win, to, 0, NULL, sink, OSC_INT64, OSC_SUM);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_compare_and_swap, w.win, to, 0, NULL, ones, sink, OSC_INT64);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_compare_and_swap, w.win, to, 0, ones, ones, NULL, OSC_INT64);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_typed, w.win, osc_remote(to, 0, 1, OSC_INT64),
                   osc_local(NULL, 1, OSC_INT64), NULL);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_typed, w.win, osc_remote(to, 0, 1, NULL),
                   osc_local(ones, 1, OSC_INT64), NULL);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_win_query, w.win, to, NULL);
    close_victim(w);
    PASS();
}

TEST types_that_do_not_match_are_refused(void)
{
    const window w = open_victim(ALLOCATED, WORD);
    const osc_remote_buffer two = osc_remote(right(), 0, 2, OSC_INT64);

    ASSERT_REFUSED(OSC_ERR_TYPE, osc_put_typed, w.win, osc_remote(right(), 0, 77, OSC_BYTE),
                   osc_local(ones, 123, OSC_BYTE), NULL);
    ASSERT_MENTIONS("77");
    ASSERT_MENTIONS("123");
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_get_typed, w.win, two, osc_local(sink, 1, OSC_INT64), NULL);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_accumulate_typed, w.win, two, osc_local(ones, 3, OSC_INT64),
                   OSC_SUM, NULL);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_accumulate_typed, w.win, two, osc_local(ones, 2, OSC_DOUBLE),
                   OSC_SUM, NULL);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_get_accumulate_typed, w.win, two,
                   osc_local(ones, 2, OSC_INT64), osc_local(sink, 1, OSC_INT64), OSC_SUM, NULL);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_get_accumulate_typed, w.win, two,
                   osc_local(ones, 2, OSC_INT64), osc_local(sink, 2, OSC_DOUBLE), OSC_SUM, NULL);
    close_victim(w);
    PASS();
}

TEST a_window_cannot_be_freed_inside_an_epoch(void)
{
    const window w = open_window(ALLOCATED, WORD, WORD);
    const int origin = left(), target = right();
    const int64_t stamp = 42;

    ASSERT_OK(osc_lock(w.win, target, OSC_LOCK_SHARED, 0));
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_win_free, w.win);
    ASSERT_OK(osc_unlock(w.win, target));
    barrier();
    ASSERT_OK(osc_post(w.win, &origin, 1, 0));
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_win_free, w.win);
    ASSERT_OK(osc_start(w.win, &target, 1, 0));
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_win_free, w.win);
    ASSERT_OK(osc_complete(w.win));
    ASSERT_OK(osc_wait(w.win));
    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_OK(osc_put(w.win, target, 0, &stamp, WORD));
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_win_free, w.win);
    ASSERT_OK(osc_fence(w.win, 0));
    ASSERT_EQ(stamp, *(int64_t *)w.base);
    close_window(w);
    PASS();
}

SUITE(refusals)
{
    RUN_TEST(a_range_error_reads_as_documented);
    RUN_TEST(a_long_name_is_cut_between_characters);
    RUN_TEST(one_byte_past_the_end_is_refused);
    RUN_TEST(the_inline_paths_refuse_it_too);
    RUN_TEST(sizes_that_wrap_are_refused);
    RUN_TEST(a_rank_outside_the_team_is_refused);
    RUN_TEST(an_operation_needs_an_epoch);
    RUN_TEST(a_refused_synchronisation_opens_no_epoch);
    RUN_TEST(null_pointers_are_refused);
    RUN_TEST(types_that_do_not_match_are_refused);
    RUN_TEST(a_window_cannot_be_freed_inside_an_epoch);
}
