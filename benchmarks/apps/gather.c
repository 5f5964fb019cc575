/* benchmarks/apps/gather.c: every rank reads a million random words of a table of 1 MiB a rank,
 * times the scale: as one list, or by a get for each. MPI has only the second way. The unit is one
 * word. */
#include "benchmarks/apps/app.h"

#include <stdlib.h>

/* Over TCP some MPIs need minutes for a million, and a flush now and then to stay within memory. */
enum { WORDS_PER_SCALE = 1 << 17, PLACES = 1 << 20, MPI_GETS_PER_STEP = 1 << 12 };

static window table;
static int *owners;
static size_t *disps, per_step, done;
static uint64_t *values;

static size_t open_table(void)
{
    const size_t words = WORDS_PER_SCALE * settings.scale;

    table = window_open(words * sizeof(uint64_t));
    for (size_t i = 0; i < words; i++)
        ((uint64_t *)table.memory)[i] = random_number(ranks + me, i);
    owners = zeroed_memory(PLACES * sizeof *owners);
    disps = zeroed_memory(PLACES * sizeof *disps);
    values = zeroed_memory(PLACES * sizeof *values);
    for (size_t i = 0; i < PLACES; i++) {
        owners[i] = owner_of(random_number(me, i));
        disps[i] = below(words, random_number(me, i));
    }
    window_settle(&table);
    rma_lock_all(table.handle);
    done = 0;
    return per_step = RMA_IS_MPI ? MPI_GETS_PER_STEP : PLACES;
}

static void gather_by_loop(long steps)
{
    for (long step = 0; step < steps; step++, done += per_step) {
        for (size_t i = done % PLACES, end = i + per_step; i < end; i++)
            rma_get(table.handle, owners[i], disps[i], &values[i], sizeof *values);
        rma_flush_all(table.handle);
    }
}

#ifdef BENCH_MPI
#define gather_by_list gather_by_loop
#else
static void gather_by_list(long steps)
{
    for (long step = 0; step < steps; step++, done += per_step) {
        OSC_CHECK(
            osc_get_list(table.handle, (osc_places){PLACES, owners, disps}, values, OSC_UINT64));
        rma_flush_all(table.handle);
    }
}
#endif

static bool close_table(void)
{
    bool right = true;

    rma_unlock_all(table.handle);
    window_close(&table);
    for (size_t i = 0; i < done && i < PLACES; i++)
        right &= values[i] == random_number(ranks + owners[i], disps[i]);
    free(owners);
    free(disps);
    free(values);
    return right;
}

const app gather_app = {"gather", open_table, gather_by_list, close_table};
const app gather_loop_app = {"gather_loop", open_table, gather_by_loop, close_table};
