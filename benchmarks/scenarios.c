/* benchmarks/scenarios.c: sixteen patterns of access between two ranks, in nanoseconds a call.
 * After timing one, rank 0 checks what it read and the whole of rank 1's window. */
#include "benchmarks/bench.h"
#include "benchmarks/scenario_shapes.h"

#include <string.h>

static rma_win win;
static int peer;
static rma_peer group;
static rma_type column, tile;
static double source[WORDS], sink[WORDS], expected[WORDS];
static uint64_t done; /* steps taken so far */
static bool wrong;

#define COUNTED(name, ...) STEPS(name, __VA_ARGS__; done++)
#define FLUSHED(name, ...) COUNTED(name, __VA_ARGS__; rma_flush(win, peer))
#define ADD(disp, from, count) rma_accumulate(win, peer, disp, from, count, RMA_DOUBLE, RMA_SUM)

/* clang-format off */
FLUSHED(put8, rma_put(win, peer, 0, source, 8))
FLUSHED(get8, rma_get(win, peer, 0, sink, 8))
COUNTED(fadd8, uint64_t one = 1, old;
               rma_fetch_add(win, peer, 0, &one, &old); rma_flush(win, peer);
               wrong |= old != done)
COUNTED(cas8, uint64_t last = done, next = done + 1, old;
              rma_compare_swap(win, peer, 0, &last, &next, &old); rma_flush(win, peer);
              wrong |= old != done)
FLUSHED(put8_burst, EACH(BURST) rma_put(win, peer, scattered(k), &source[k], 8))
FLUSHED(get8_burst, EACH(BURST) rma_get(win, peer, scattered(k), &sink[k], 8))
FLUSHED(acc8_burst, EACH(BURST) ADD(scattered(k), &source[k], 1))
FLUSHED(put1m, rma_put(win, peer, 0, source, sizeof source))
FLUSHED(get1m, rma_get(win, peer, 0, sink, sizeof sink))
FLUSHED(acc1m, ADD(0, source, WORDS))
FLUSHED(put_column, rma_put_typed(win, peer, 0, column, source, COLUMN, RMA_DOUBLE))
FLUSHED(get_column, rma_get_typed(win, peer, 0, column, sink, COLUMN, RMA_DOUBLE))
FLUSHED(acc_tile, rma_add_typed(win, peer, 0, tile, source, TILE * TILE, RMA_DOUBLE))
COUNTED(lock_put, rma_lock(win, peer); rma_put(win, peer, 0, source, 8); rma_unlock(win, peer))
COUNTED(fence_put, rma_put(win, peer, 0, source, 8); rma_fence(win, 0))
COUNTED(pscw_put, rma_post(win, group); rma_start(win, group);
                  rma_put(win, peer, 0, source, 8);
                  rma_complete(win); rma_wait(win))
/* clang-format on */

static size_t dense(size_t k)
{
    return k;
}

static size_t in_column(size_t k)
{
    return k * COLUMN_PITCH;
}

static size_t in_tile(size_t k)
{
    return k / TILE * TILE_PITCH + k % TILE;
}

static const struct scenario {
    const char *name;
    steps_function *run;
    enum { LOCK_ALL, OWN_LOCKS, FENCE, PSCW } epoch;
    enum { WRITES, READS, ADDS, COUNTS } effect;
    size_t (*place)(size_t k); /* of a step's k-th word in the target's window */
    size_t words, calls;       /* in a step */
} scenarios[] = {
    {"put8", put8, LOCK_ALL, WRITES, dense, 1, 1},
    {"get8", get8, LOCK_ALL, READS, dense, 1, 1},
    {"fadd8", fadd8, LOCK_ALL, COUNTS, dense, 1, 1},
    {"cas8", cas8, LOCK_ALL, COUNTS, dense, 1, 1},
    {"put8_burst", put8_burst, LOCK_ALL, WRITES, scattered, BURST, BURST},
    {"get8_burst", get8_burst, LOCK_ALL, READS, scattered, BURST, BURST},
    {"acc8_burst", acc8_burst, LOCK_ALL, ADDS, scattered, BURST, BURST},
    {"put1m", put1m, LOCK_ALL, WRITES, dense, WORDS, 1},
    {"get1m", get1m, LOCK_ALL, READS, dense, WORDS, 1},
    {"acc1m", acc1m, LOCK_ALL, ADDS, dense, WORDS, 1},
    {"put_column", put_column, LOCK_ALL, WRITES, in_column, COLUMN, 1},
    {"get_column", get_column, LOCK_ALL, READS, in_column, COLUMN, 1},
    {"acc_tile", acc_tile, LOCK_ALL, ADDS, in_tile, TILE *TILE, 1},
    {"lock_put", lock_put, OWN_LOCKS, WRITES, dense, 1, 1},
    {"fence_put", fence_put, FENCE, WRITES, dense, 1, 1},
    {"pscw_put", pscw_put, PSCW, WRITES, dense, 1, 1},
};

static void fill(const struct scenario *s, double *words)
{
    for (size_t k = 0; k < WORDS; k++)
        words[k] = s->effect == COUNTS ? 0 : (double)k + 0.5;
}

static double time_in_epoch(const struct scenario *s)
{
    const bool both_step = s->epoch == FENCE || s->epoch == PSCW;

    if (me != 0 && !both_step)
        return 0;
    if (s->epoch == LOCK_ALL)
        rma_lock_all(win);
    if (s->epoch == FENCE)
        rma_fence(win, 0);
    const double seconds =
        time_per_step(s->run, both_step ? time_together : time_alone, settings.seconds);
    if (s->epoch == LOCK_ALL)
        rma_unlock_all(win);
    if (s->epoch == FENCE)
        rma_fence(win, RMA_NOSUCCEED);
    return seconds;
}

static void check(const struct scenario *s)
{
    fill(s, expected);
    for (size_t k = 0; k < s->words; k++) {
        double *word = &expected[s->place(k)];
        if (s->effect == WRITES)
            *word = source[k];
        else if (s->effect == ADDS)
            *word += (double)done * source[k];
        else if (s->effect == READS)
            wrong |= sink[k] != *word;
        else
            memcpy(word, &done, sizeof done);
    }
    rma_lock(win, peer);
    rma_get(win, peer, 0, sink, sizeof sink);
    rma_unlock(win, peer);
    wrong |= memcmp(sink, expected, sizeof sink) != 0;
}

static bool run(size_t index)
{
    const struct scenario *s = &scenarios[index];
    window w = window_open(sizeof source);

    win = w.handle;
    peer = 1 - me;
    done = 0;
    wrong = false;
    rma_peer_make(peer, &group);
    rma_doubles(COLUMN, 1, COLUMN_PITCH, &column);
    rma_doubles(TILE, TILE, TILE_PITCH, &tile);
    for (size_t k = 0; k < WORDS; k++)
        source[k] = (double)(1 + k % 97);
    memset(sink, 0, sizeof sink);
    fill(s, w.memory);
    window_settle(&w);

    const double seconds = time_in_epoch(s);
    rma_barrier();
    if (me == 0)
        check(s);
    const bool right = report(s->name, 1e9 * seconds / (double)s->calls, "ns", !wrong);

    rma_type_free(&column);
    rma_type_free(&tile);
    rma_peer_free(&group);
    window_close(&w);
    return right;
}

static const char *case_name(size_t index)
{
    return index < LENGTH(scenarios) ? scenarios[index].name : NULL;
}

const command scenarios_command = {
    .name = "scenarios",
    .summary = "the time of a call in sixteen patterns of access, on 2 ranks",
    .two_ranks = true,
    .default_seconds = SCENARIO_SECONDS,
    .case_name = case_name,
    .run = run,
};
