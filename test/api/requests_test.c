/* test/api/requests_test.c: the four typed operations on each side of every threshold. A finished
 * request means that its buffers are done with, however many are open. */
#include "test/api/support.h"

enum { CELLS = 3 * (LARGEST_TRANSFER / WORD), OPEN = 2000, SCRIBBLE = -7 };

static int64_t buffer[CELLS], result[CELLS];

static void finish(osc_request **request, bool by_polling)
{
    for (bool done = !by_polling; !done;)
        ASSERT_OK(osc_request_test(request, &done));
    if (!by_polling)
        ASSERT_OK(osc_request_wait(request));
    ASSERT(*request == NULL);
}

static void scribble(int64_t *words, size_t count)
{
    fill_run(words, count, 1, SCRIBBLE, 0);
}

/* Each buffer is overwritten or read as soon as its request allows, before any flush. */
static void reuse_at_once(osc_win *win, size_t count, size_t here, size_t there, int64_t first)
{
    osc_type local = strided_words(count, here), remote = strided_words(count, there);
    const osc_remote_buffer target = osc_remote(right(), 0, 1, remote);
    const osc_local_buffer data = osc_local(buffer, 1, local), old = osc_local(result, 1, local);
    osc_request *request;

    describe("%zu words, %zu apart here and %zu there", count, here, there);
    fill_run(buffer, count, here, first, 1);
    ASSERT_OK(osc_put_typed(win, target, data, &request));
    finish(&request, false);
    scribble(buffer, count * here);
    ASSERT_OK(osc_flush(win, right()));

    ASSERT_OK(osc_get_typed(win, target, data, &request));
    finish(&request, here > 1);
    assert_run(buffer, count, here, first, 1);
    if (here > 1)
        assert_run(buffer + 1, count, here, SCRIBBLE, 0);

    ASSERT_OK(osc_accumulate_typed(win, target, data, OSC_SUM, &request));
    finish(&request, there > 1);
    scribble(buffer, count * here);

    fill_run(buffer, count, here, first, 1);
    ASSERT_OK(osc_get_accumulate_typed(win, target, data, old, OSC_SUM, &request));
    finish(&request, false);
    scribble(buffer, count * here);
    assert_run(result, count, here, 2 * first, 2);
    osc_type_free(local);
    osc_type_free(remote);
}

MEMORY_TEST(buffers_are_free_once_a_request_completes)
{
    const window w = open_locked(kind, sizeof buffer + WORD, WORD);
    int64_t *cells = w.base, first = 0;

    for (size_t i = 0; i < BOUNDARY_COUNTS; i++)
        for (size_t there = 1; there <= 3; there += 2) {
            /* Neighbours differ on their own side, so that a job covers all four layouts. */
            const size_t count = boundary_count(i, WORD), here = 1 + (i + (size_t)me()) % 2;
            scribble(cells, count * there + 1);
            settle(w.win);
            reuse_at_once(w.win, count, here, there, first += 100);
            settle(w.win);
            assert_run(cells, count, there, 3 * first, 3);
            for (size_t gap = 1; gap < there; gap++)
                assert_run(cells + gap, count, there, SCRIBBLE, 0);
            ASSERT_EQ(SCRIBBLE, cells[count * there]);
        }
    close_locked(w);
}

static osc_remote_buffer word_there(size_t index)
{
    return osc_remote(right(), index, 1, OSC_INT64);
}

static osc_local_buffer word_here(size_t index)
{
    return osc_local(&buffer[index], 1, OSC_INT64);
}

MEMORY_TEST(thousands_of_requests_can_be_open)
{
    const window w = open_locked(kind, OPEN * WORD, WORD);
    static osc_request *requests[OPEN];
    size_t waiting = 0, index;

    fill_run(buffer, OPEN, 1, 5000, 1);
    for (size_t i = 0; i < OPEN; i++)
        ASSERT_OK(osc_put_typed(w.win, word_there(i), word_here(i), &requests[i]));
    ASSERT_OK(osc_request_wait_all(requests, OPEN));
    scribble(buffer, OPEN);
    ASSERT_OK(osc_flush(w.win, right()));

    for (size_t i = 0; i < OPEN; i++) {
        ASSERT(requests[i] == NULL);
        ASSERT_OK(osc_get_typed(w.win, word_there(i), word_here(i), &requests[i]));
        if (requests[i] == NULL)
            ASSERT_EQ(5000 + i, buffer[i]);
        else
            waiting++;
    }
    for (; waiting > 0; waiting--) {
        ASSERT_OK(osc_request_wait_any(requests, OPEN, &index));
        ASSERT(index < OPEN && requests[index] == NULL);
        ASSERT_EQ(5000 + index, buffer[index]);
    }
    ASSERT_OK(osc_request_wait_any(requests, OPEN, &index));
    ASSERT_EQ(OPEN, index);
    assert_run(buffer, OPEN, 1, 5000, 1);
    close_locked(w);
}

MEMORY_TEST(a_request_outlives_its_flush_and_its_epoch)
{
    const window w = open_locked(kind, OPEN * WORD, WORD);
    const osc_remote_buffer all = osc_remote(right(), 0, OPEN, OSC_INT64);
    osc_request *flushed, *unlocked;
    bool done = false;

    fill_run(w.base, OPEN, 1, me(), 1);
    settle(w.win);
    ASSERT_OK(osc_get_typed(w.win, all, osc_local(buffer, OPEN, OSC_INT64), &flushed));
    ASSERT_OK(osc_flush(w.win, right()));
    assert_run(buffer, OPEN, 1, right(), 1);
    ASSERT_OK(osc_get_typed(w.win, all, osc_local(result, OPEN, OSC_INT64), &unlocked));
    ASSERT_OK(osc_unlock_all(w.win));
    assert_run(result, OPEN, 1, right(), 1);
    ASSERT_OK(osc_request_test(&flushed, &done));
    ASSERT(done && flushed == NULL);
    finish(&unlocked, false);
    close_window(w);
}

TEST null_handles_are_complete(void)
{
    osc_request *none[2] = {NULL, NULL};
    size_t index = 9;
    bool done = false;

    ASSERT_OK(osc_request_test(none, &done));
    ASSERT(done);
    ASSERT_OK(osc_request_wait(none));
    ASSERT_OK(osc_request_wait_all(none, 2));
    ASSERT_OK(osc_request_wait_all(none, 0));
    ASSERT_OK(osc_request_wait_any(none, 2, &index));
    ASSERT_EQ(2, index);
    ASSERT_OK(osc_request_wait_any(none, 0, &index));
    ASSERT_EQ(0, index);
    PASS();
}

SUITE(requests)
{
    RUN_TEST(buffers_are_free_once_a_request_completes);
    RUN_TEST(thousands_of_requests_can_be_open);
    RUN_TEST(a_request_outlives_its_flush_and_its_epoch);
    RUN_TEST(null_handles_are_complete);
}
