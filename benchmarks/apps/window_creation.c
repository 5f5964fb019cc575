/* benchmarks/apps/window_creation.c: the life of a window of 64 KiB a rank, times the scale: make
 * it, put one word to the next rank between two fences, free it. The unit is one window. */
#include "benchmarks/apps/app.h"

enum { WORDS_PER_SCALE = 1 << 13 };

static uint64_t made;
static bool right;

static size_t begin(void)
{
    made = 0;
    right = true;
    return 1;
}

static void make_windows(long steps)
{
    const size_t words = WORDS_PER_SCALE * settings.scale;

    for (long step = 0; step < steps; step++, made++) {
        const uint64_t stamp = random_number(me, made);
        window w = window_open(words * sizeof stamp);
        rma_fence(w.handle, RMA_NOPRECEDE);
        rma_put(w.handle, (me + 1) % ranks, words - 1, &stamp, sizeof stamp);
        rma_fence(w.handle, RMA_NOSUCCEED);
        right &= ((uint64_t *)w.memory)[words - 1] == random_number((me + ranks - 1) % ranks, made);
        window_close(&w);
    }
}

static bool end(void)
{
    return right;
}

const app window_creation_app = {"window_creation", begin, make_windows, end};
