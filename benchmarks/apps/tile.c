/* benchmarks/apps/tile.c: every rank adds a tile of 64 x 64 doubles into the next rank's matrix,
 * plainly or times a scale, and flushes. The matrix is 8 tiles wide and, times the benchmark's
 * scale, one high. MPI scales a copy of the tile. The unit is one tile. */
#include "benchmarks/apps/app.h"

#include <stdlib.h>

enum { SIDE = 64, CELLS = SIDE * SIDE, ACROSS = 8, WIDTH = ACROSS * SIDE };

static window matrix;
static rma_type layout;
static double *tile, factor;
static size_t places, added;

static size_t open_matrix(double by)
{
    factor = by;
    places = ACROSS * settings.scale;
    added = 0;
    matrix = window_open_zeroed(places * CELLS * sizeof(double));
    tile = zeroed_memory(2 * CELLS * sizeof *tile); /* the second half is for MPI's copy */
    for (size_t i = 0; i < CELLS; i++)
        tile[i] = (double)i;
    rma_doubles(SIDE, SIDE, WIDTH, &layout);
    rma_lock_all(matrix.handle);
    return 1;
}

static size_t open_plain(void)
{
    return open_matrix(1);
}

static size_t open_scaled(void)
{
    return open_matrix(0.75);
}

static size_t corner(size_t place)
{
    return place / ACROSS * SIDE * WIDTH + place % ACROSS * SIDE;
}

static void add_plain(int rank, size_t disp, const double *from)
{
    rma_add_typed(matrix.handle, rank, disp, layout, from, CELLS, RMA_DOUBLE);
}

static void add_scaled(int rank, size_t disp, double *from)
{
#ifdef BENCH_MPI
    const double by = factor;

    for (size_t i = 0; i < CELLS; i++)
        from[CELLS + i] = by * from[i];
    add_plain(rank, disp, from + CELLS);
#else
    OSC_CHECK(osc_accumulate_scaled(matrix.handle, osc_remote(rank, disp, 1, layout),
                                    osc_local(from, CELLS, OSC_DOUBLE), &factor, NULL));
#endif
}

STEPS(run_plain, add_plain((me + 1) % ranks, corner(added++ % places), tile),
      rma_flush(matrix.handle, (me + 1) % ranks))
STEPS(run_scaled, add_scaled((me + 1) % ranks, corner(added++ % places), tile),
      rma_flush(matrix.handle, (me + 1) % ranks))

/* The sums are exact, being small multiples of a quarter. */
static bool close_matrix(void)
{
    const double *mine = matrix.memory;
    bool right = true;

    rma_unlock_all(matrix.handle);
    window_settle(&matrix);
    for (size_t place = 0; place < places; place++) {
        const size_t times = added / places + (place < added % places);

        for (size_t i = 0; i < CELLS; i++)
            right &= mine[corner(place) + i / SIDE * WIDTH + i % SIDE] ==
                     (double)times * factor * tile[i];
    }
    rma_type_free(&layout);
    window_close(&matrix);
    free(tile);
    return right;
}

const app tile_scaled_app = {"tile_scaled", open_scaled, run_scaled, close_matrix};
const app tile_plain_app = {"tile_plain", open_plain, run_plain, close_matrix};
