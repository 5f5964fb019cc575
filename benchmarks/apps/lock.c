/* benchmarks/apps/lock.c: all ranks take turns at a record on rank 0 of 64 bytes, times the scale:
 * lock, get, flush, add one to each word, put, unlock. The unit is one turn. */
#include "benchmarks/apps/app.h"

#include <stdlib.h>

enum { WORDS_PER_SCALE = 8 };

static window record;
static size_t words;
static uint64_t *copy, turns;

static size_t open_record(void)
{
    words = WORDS_PER_SCALE * settings.scale;
    turns = 0;
    copy = zeroed_memory(words * sizeof *copy);
    record = window_open_zeroed(words * sizeof *copy);
    return 1;
}

static void take_turns(long steps)
{
    for (long step = 0; step < steps; step++, turns++) {
        rma_lock(record.handle, 0);
        rma_get(record.handle, 0, 0, copy, words * sizeof *copy);
        rma_flush(record.handle, 0);
        for (size_t i = 0; i < words; i++)
            copy[i]++;
        rma_put(record.handle, 0, 0, copy, words * sizeof *copy);
        rma_unlock(record.handle, 0);
    }
}

static bool close_record(void)
{
    const uint64_t *result = record.memory;
    bool right = true;

    window_settle(&record);
    for (size_t i = 0; me == 0 && i < words; i++)
        right &= result[i] == turns * (uint64_t)ranks;
    window_close(&record);
    free(copy);
    return right;
}

const app lock_app = {"lock", open_record, take_turns, close_record};
