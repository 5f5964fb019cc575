/* examples/hash_table.c: a hash table spread over all ranks, with no locks on its entries.
 * A rank claims a slot for a key by compare-and-swap, so racing inserts of one key agree on one
 * slot. Every rank adds to every key, and then reads all the totals back. */
#include <osc/osc.h>

#include <stdio.h>

enum { SLOTS_PER_RANK = 512, KEYS = 300 }; /* there is always an empty slot, so probes end */
enum { KEY, VALUE, WORDS_PER_SLOT };
enum { EMPTY = 0 };

typedef struct table {
    osc_win *win;
    uint64_t slots;
} table;

typedef struct slot {
    int rank;
    size_t disp;
} slot;

/* The slot that the search for `key` tries after `misses` others. */
static slot probe(const table *t, uint64_t key, uint64_t misses)
{
    const uint64_t index = ((key * key * 0x9E3779B97F4A7C15u >> 32) + misses) % t->slots;

    return (slot){(int)(index / SLOTS_PER_RANK), index % SLOTS_PER_RANK * WORDS_PER_SLOT};
}

/* Adds `amount` to the key's value. Returns whether this call was the one to insert the key. */
static bool add(const table *t, uint64_t key, uint64_t amount)
{
    const uint64_t empty = EMPTY;

    for (uint64_t misses = 0;; misses++) {
        const slot s = probe(t, key, misses);
        uint64_t found;
        OSC_CHECK(
            osc_compare_and_swap(t->win, s.rank, s.disp + KEY, &empty, &key, &found, OSC_UINT64));
        OSC_CHECK(osc_flush(t->win, s.rank));
        if (found == EMPTY || found == key) {
            OSC_CHECK(
                osc_accumulate(t->win, s.rank, s.disp + VALUE, &amount, 1, OSC_UINT64, OSC_SUM));
            OSC_CHECK(osc_flush_local(t->win, s.rank)); /* `amount` is about to go out of scope */
            return found == EMPTY;
        }
    }
}

/* Returns 0 for a key that is not there. OSC_NO_OP makes the read atomic for each word. */
static uint64_t look_up(const table *t, uint64_t key)
{
    for (uint64_t misses = 0;; misses++) {
        const slot s = probe(t, key, misses);
        uint64_t words[WORDS_PER_SLOT];
        OSC_CHECK(osc_get_accumulate(t->win, s.rank, s.disp, NULL, words, WORDS_PER_SLOT,
                                     OSC_UINT64, OSC_NO_OP));
        OSC_CHECK(osc_flush(t->win, s.rank));
        if (words[KEY] == EMPTY || words[KEY] == key)
            return words[KEY] == key ? words[VALUE] : 0;
    }
}

int main(void)
{
    osc_team *world;
    uint64_t *words;
    int32_t inserted = 0, all_inserted, wrong = 0;

    OSC_CHECK(osc_init(NULL, &world));
    const uint64_t ranks = (uint64_t)osc_size(world);
    table t = {NULL, ranks * SLOTS_PER_RANK};
    OSC_CHECK(osc_win_allocate(world, SLOTS_PER_RANK * WORDS_PER_SLOT * sizeof *words,
                               sizeof *words, NULL, &words, &t.win)); /* zeroed: all EMPTY */

    OSC_CHECK(osc_lock_all(t.win, 0));
    for (uint64_t key = 1; key <= KEYS; key++)
        inserted += add(&t, key, 10 * key);
    OSC_CHECK(osc_flush_all(t.win));
    OSC_CHECK(osc_barrier(world));
    for (uint64_t key = 1; key <= KEYS + 20; key++)
        wrong += look_up(&t, key) != (key <= KEYS ? 10 * key * ranks : 0);
    OSC_CHECK(osc_unlock_all(t.win));

    OSC_CHECK(osc_allreduce(world, &inserted, &all_inserted, 1, OSC_INT32, OSC_SUM));
    printf("rank %d inserted %d of %d keys, and read %d wrong values\n", osc_rank(world), inserted,
           all_inserted, wrong);
    OSC_CHECK(osc_win_free(t.win));
    OSC_CHECK(osc_finalize(world));
    return wrong != 0 || all_inserted != KEYS;
}
