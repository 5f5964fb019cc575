/* test/api/traffic.c: the measurements that traffic.h declares. */
#include "test/api/traffic.h"

static osc_win_stats send_puts(osc_win *win, const char *data, size_t count, size_t bytes)
{
    const osc_win_stats before = osc_win_get_stats(win);

    for (size_t i = 0; i < count; i++)
        ASSERT_OK(osc_put(win, 1, i * bytes, data + i * bytes, bytes));
    ASSERT_OK(osc_flush(win, 1));
    const osc_win_stats after = osc_win_get_stats(win);
    return (osc_win_stats){after.rdma_operations - before.rdma_operations,
                           after.eager_operations - before.eager_operations,
                           after.rendezvous_operations - before.rendezvous_operations,
                           after.messages - before.messages, after.bytes - before.bytes};
}

osc_win_stats traffic_of_puts(osc_win_options options, size_t count, size_t bytes)
{
    const window w = open_window_with(ALLOCATED, count * bytes, 1, &options);
    char *data = zeroed(count * bytes);
    osc_win_stats growth = {0};

    fill_pattern(data, count * bytes, 1);
    if (me() == 0) {
        ASSERT_OK(osc_lock(w.win, 1, OSC_LOCK_SHARED, OSC_MODE_NOCHECK));
        growth = send_puts(w.win, data, count, bytes);
        ASSERT_OK(osc_unlock(w.win, 1));
    }
    ASSERT_OK(osc_broadcast(test_world(), 0, &growth, sizeof growth));
    if (me() == 1)
        assert_pattern(w.base, count * bytes, 1);
    close_window(w);
    free(data);
    return growth;
}

void assert_eager_limit(osc_win_options options, size_t limit)
{
    for (size_t excess = 0; excess <= 1; excess++) {
        const osc_win_stats sent = traffic_of_puts(options, 1, limit + excess);
        describe("a put of %zu bytes", limit + excess);
        ASSERT_EQ(1 - excess, sent.eager_operations);
        ASSERT_EQ(excess, sent.rendezvous_operations);
        ASSERT_EQ(0, sent.rdma_operations);
        ASSERT(sent.bytes >= limit + excess);
    }
}

void assert_counter_count(osc_win_options options, int count)
{
    const window w = open_locked_with(ALLOCATED, 0, 1, &options);
    uint64_t value;

    ASSERT_OK(osc_notify(w.win, right(), count - 1));
    ASSERT_OK(osc_counter_wait(w.win, count - 1, 1, PATIENCE));
    ASSERT_REFUSED(OSC_ERR_ARG, osc_notify, w.win, right(), count);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_counter_value, w.win, count, &value);
    close_locked(w);
}
