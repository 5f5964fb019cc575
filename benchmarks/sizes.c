/* benchmarks/sizes.c: latency, bandwidth and message rate against size, as the OSU tables have it.
 * Rank 0 works on rank 1's window under a shared lock. Latency is one operation and a flush; the
 * other two come from a burst of operations on separate memory, and one flush. */
#include "benchmarks/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TARGET = 1, WORD = 8, LARGEST = 4 << 20, BURST = 64, SPAN = 16 << 20 };

static rma_win win;
static uint64_t *source, *result;
static size_t bytes, words, burst; /* of each operation, and how many go before a flush */
static const uint64_t FIRST_WORD = 0x0123456789ABCDEF;

#define BURSTS(name, ...)                                                                          \
    STEPS(name, for (size_t at = 0; at < burst * words; at += words) __VA_ARGS__;                  \
          rma_flush(win, TARGET))

BURSTS(put_bursts, rma_put(win, TARGET, at, &source[at], bytes))
BURSTS(get_bursts, rma_get(win, TARGET, at, &result[at], bytes))
BURSTS(adds, rma_accumulate(win, TARGET, at, &source[at], words, RMA_UINT64, RMA_SUM))
BURSTS(get_adds, rma_get_add(win, TARGET, at, &source[at], &result[at], words))
BURSTS(fetch_adds, rma_fetch_add(win, TARGET, at, &source[at], &result[at]))
BURSTS(swaps, rma_compare_swap(win, TARGET, at, &FIRST_WORD, &source[at], &result[at]))

static const struct operation {
    const char *name;
    steps_function *run;
    size_t smallest, largest;
    enum { KEEPS, REPLACES, ADDS } effect;
    bool fetches;
} operations[] = {
    {"put", put_bursts, 1, LARGEST, REPLACES, false},
    {"get", get_bursts, 1, LARGEST, KEEPS, true},
    {"accumulate", adds, WORD, LARGEST, ADDS, false},
    {"get_accumulate", get_adds, WORD, LARGEST, ADDS, true},
    {"fetch_and_op", fetch_adds, WORD, WORD, ADDS, true},
    {"compare_and_swap", swaps, WORD, WORD, REPLACES, true},
};

/* Runs the operation once on known contents, and checks what it fetched and what it left. */
static bool works(const struct operation *op)
{
    uint64_t *expected = zeroed_memory(words * WORD);

    for (size_t i = 0; i < words; i++)
        expected[i] = FIRST_WORD + i;
    rma_put(win, TARGET, 0, expected, words * WORD);
    rma_flush(win, TARGET);
    memset(result, 0, words * WORD);
    burst = 1;
    op->run(1);
    bool right = !op->fetches || memcmp(result, expected, bytes) == 0;
    if (op->effect == REPLACES)
        memcpy(expected, source, bytes);
    for (size_t i = 0; op->effect == ADDS && i < words; i++)
        expected[i] += source[i];
    rma_get(win, TARGET, 0, result, words * WORD);
    rma_flush(win, TARGET);
    right &= memcmp(result, expected, words * WORD) == 0;
    free(expected);
    return right;
}

static bool print_row(const struct operation *op)
{
    words = (bytes + WORD - 1) / WORD;
    if (!works(op)) {
        printf("%-10zu%20s\n", bytes, "WRONG");
        return false;
    }
    burst = 1;
    const double latency = time_per_step(op->run, time_alone, settings.seconds);
    burst = SPAN / bytes < BURST ? SPAN / bytes : BURST;
    const double rate = (double)burst / time_per_step(op->run, time_alone, settings.seconds);
    printf("%-10zu%20.4f%20.2f%20.0f\n", bytes, 1e6 * latency, 1e-6 * rate * (double)bytes, rate);
    return true;
}

static bool print_table(const struct operation *op)
{
    bool right = true;

    source = zeroed_memory(SPAN);
    result = zeroed_memory(SPAN);
    for (size_t i = 0; i < SPAN / WORD; i++)
        source[i] = ~(uint64_t)i;
    rma_describe(win, TARGET);
    printf("# Window creation: %s\n", settings.own_memory ? "create" : "allocate");
    printf("# Synchronization: flush, after 1 operation (latency) or up to %d\n", BURST);
    printf("%-10s%20s%20s%20s\n", "# Size", "Latency (us)", "Bandwidth (MB/s)", "Messages/s");
    rma_lock_all(win);
    for (bytes = op->smallest; bytes <= op->largest; bytes *= 2)
        right &= print_row(op);
    rma_unlock_all(win);
    putchar('\n');
    free(source);
    free(result);
    return right;
}

static bool run(size_t index)
{
    window w = window_open_zeroed(SPAN);

    win = w.handle;
    const bool right = me == TARGET || print_table(&operations[index]);
    rma_barrier();
    window_close(&w);
    return right;
}

static const char *case_name(size_t index)
{
    return index < LENGTH(operations) ? operations[index].name : NULL;
}

const command sizes_command = {
    .name = "sizes",
    .summary = "latency, bandwidth and message rate of each operation against size, on 2 ranks",
    .two_ranks = true,
    .default_seconds = 0.015,
    .case_name = case_name,
    .run = run,
};
