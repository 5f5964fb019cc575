/* benchmarks/apps/hash_table.c: counts random keys in a hash table of 16,384 slots a rank, times
 * the scale, which ends up half full. Compare-and-swap finds or claims a key's slot, and an
 * accumulate counts it. The unit is one key. */
#include "benchmarks/apps/app.h"

#include <stdlib.h>

enum { SLOTS_PER_SCALE = 1 << 14 };
enum { KEY, COUNT, WORDS_PER_SLOT };

static const uint64_t empty = 0, one = 1;
static window table;
static size_t slots, keys; /* on each rank; keys start at 1 */
static uint64_t counted;   /* by each rank so far */

static uint64_t key_of(uint64_t number)
{
    return 1 + below(keys, number);
}

static size_t open_table(void)
{
    slots = SLOTS_PER_SCALE * settings.scale;
    keys = slots / 2;
    counted = 0;
    table = window_open_zeroed(slots * WORDS_PER_SLOT * sizeof(uint64_t));
    rma_lock_all(table.handle);
    return 1;
}

static void count_key(int owner, uint64_t key)
{
    size_t slot = below(slots, random_number(0, key));

    for (uint64_t found;; slot = slot + 1 < slots ? slot + 1 : 0) {
        rma_compare_swap(table.handle, owner, slot * WORDS_PER_SLOT + KEY, &empty, &key, &found);
        rma_flush(table.handle, owner);
        if (found == empty || found == key)
            break;
    }
    rma_accumulate(table.handle, owner, slot * WORDS_PER_SLOT + COUNT, &one, 1, RMA_UINT64,
                   RMA_SUM);
}

static void count_keys(long steps)
{
    for (long step = 0; step < steps; step++) {
        const uint64_t number = random_number(me, counted++);
        count_key(owner_of(number), key_of(number));
    }
    rma_flush_all(table.handle);
}

/* Each key of this rank must lie in one slot, with the count that a replay gives. */
static bool holds_every_count(const uint64_t *slot)
{
    uint64_t *expected = zeroed_memory((keys + 1) * sizeof *expected);
    bool right = true;

    for (int rank = 0; rank < ranks; rank++)
        for (uint64_t i = 0; i < counted; i++) {
            const uint64_t number = random_number(rank, i);
            expected[key_of(number)] += owner_of(number) == me;
        }
    for (size_t i = 0; right && i < slots; i++, slot += WORDS_PER_SLOT) {
        right = slot[KEY] <= keys && slot[COUNT] == expected[slot[KEY]];
        if (right)
            expected[slot[KEY]] = 0;
    }
    for (size_t key = 1; key <= keys; key++)
        right &= expected[key] == 0;
    free(expected);
    return right;
}

static bool close_table(void)
{
    rma_unlock_all(table.handle);
    window_settle(&table);
    const bool right = holds_every_count(table.memory);
    window_close(&table);
    return right;
}

const app hash_table_app = {"hash_table", open_table, count_keys, close_table};
