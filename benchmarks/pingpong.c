/* benchmarks/pingpong.c: two ranks hand data back and forth, each telling the other that it has
 * arrived. With a flag that takes put, flush, put, flush, as in MPI; osc's notifying put does it in
 * one call. The figure is half a round trip. */
#include "benchmarks/bench.h"

enum { FLAG = 0, DATA = 8, MAX_WORDS = 512 }; /* displacements: the flag has its own cache line */

static window w;
static uint64_t message[MAX_WORDS], rounds;
static size_t words;
static bool right;

static void send_with_flag(int peer)
{
    rma_put(w.handle, peer, DATA, message, words * sizeof *message);
    rma_flush(w.handle, peer);
    rma_put(w.handle, peer, FLAG, &rounds, sizeof rounds);
    rma_flush(w.handle, peer);
}

static void await_flag(void)
{
    while (((volatile uint64_t *)w.memory)[FLAG] != rounds)
        rma_poll(w.handle);
    rma_sync(w.handle);
}

#ifndef BENCH_MPI
static void send_notifying(int peer)
{
    OSC_CHECK(osc_put_notify(w.handle, peer, DATA, message, words * sizeof *message, 0));
    OSC_CHECK(osc_flush_local(w.handle, peer));
}

static void await_notification(void)
{
    OSC_CHECK(osc_counter_wait(w.handle, 0, rounds, OSC_FOREVER));
}
#endif

static const struct style {
    const char *name;
    size_t words;
    void (*send)(int peer);
    void (*await)(void);
} styles[] = {
    {"flag8", 1, send_with_flag, await_flag},
    {"flag4k", MAX_WORDS, send_with_flag, await_flag},
#ifndef BENCH_MPI
    {"notify8", 1, send_notifying, await_notification},
    {"notify4k", MAX_WORDS, send_notifying, await_notification},
#endif
};

static const struct style *style;

static void play(long steps)
{
    const uint64_t *data = (uint64_t *)w.memory + DATA;

    for (long step = 0; step < steps; step++) {
        message[0] = message[words - 1] = ++rounds;
        if (me == 0)
            style->send(1);
        style->await();
        right &= data[0] == rounds && data[words - 1] == rounds;
        if (me == 1)
            style->send(0);
    }
}

static bool run(size_t index)
{
    style = &styles[index];
    words = style->words;
    rounds = 0;
    right = true;
    w = window_open_zeroed((DATA + MAX_WORDS) * sizeof *message);
    rma_lock_all(w.handle);
    const double seconds = time_per_step(play, time_together, settings.seconds);
    rma_unlock_all(w.handle);
    window_close(&w);
    return report(style->name, 1e9 * seconds / 2, "ns", right);
}

static const char *case_name(size_t index)
{
    return index < LENGTH(styles) ? styles[index].name : NULL;
}

const command pingpong_command = {
    .name = "pingpong",
    .summary = "handing data over with a flag or a notification, on 2 ranks",
    .two_ranks = true,
    .default_seconds = 0.2,
    .case_name = case_name,
    .run = run,
};
