/* benchmarks/apps/gups.c: random access. Every rank XORs numbers into random words of a table of
 * 1 MiB a rank, times the scale, with at most 1024 updates outstanding. The unit is one update. */
#include "benchmarks/apps/app.h"

enum { WORDS_PER_SCALE = 1 << 17, OUTSTANDING = 1024 };

static window table;
static size_t words;
static uint64_t updates; /* made by each rank so far */

static size_t open_table(void)
{
    words = WORDS_PER_SCALE * settings.scale;
    updates = 0;
    table = window_open_zeroed(words * sizeof(uint64_t));
    rma_lock_all(table.handle);
    return OUTSTANDING;
}

static void update(long steps)
{
    uint64_t numbers[OUTSTANDING];

    for (long step = 0; step < steps; step++) {
        for (uint64_t *n = numbers; n < numbers + OUTSTANDING; n++) {
            *n = random_number(me, updates++);
            rma_accumulate(table.handle, owner_of(*n), below(words, *n), n, 1, RMA_UINT64,
                           RMA_BXOR);
        }
        rma_flush_all(table.handle);
    }
}

/* Applying every update a second time must leave zeros. */
static bool close_table(void)
{
    uint64_t *mine = table.memory, left = 0;

    rma_unlock_all(table.handle);
    window_settle(&table);
    for (int rank = 0; rank < ranks; rank++)
        for (uint64_t i = 0; i < updates; i++) {
            const uint64_t number = random_number(rank, i);
            if (owner_of(number) == me)
                mine[below(words, number)] ^= number;
        }
    for (size_t i = 0; i < words; i++)
        left |= mine[i];
    window_close(&table);
    return left == 0;
}

const app gups_app = {"gups", open_table, update, close_table};
