/* benchmarks/apps/halo.c: halo exchange on a periodic 2-D grid of ranks. Each holds a square of 128
 * cells a side, times the scale, and puts two rows and two strided columns before a fence. Nothing
 * is computed. The unit is one exchange. */
#include "benchmarks/apps/app.h"

enum { CELLS_PER_SCALE = 128 };
enum { NORTH, SOUTH, WEST, EAST, SIDES };

/* Exchanges alternate between two planes, so a halo can be read while the next one arrives. */
static window planes;
static size_t length, pitch, exchanges;
static rma_type row, column;
static bool right;

static struct side {
    int neighbour;
    size_t edge, halo, stride; /* where they start in a plane, and the distance between cells */
} sides[SIDES];

static int opposite(int side)
{
    return side ^ 1;
}

static double *plane(size_t exchange)
{
    return (double *)planes.memory + exchange % 2 * pitch * pitch;
}

static double stamp(int rank, size_t exchange)
{
    return (double)exchange * ranks + rank;
}

/* What a cell holds unless it is stamped. */
static double filling(int rank, size_t cell)
{
    return -1 - stamp(rank, cell);
}

static void find_sides(void)
{
    int high = 1;

    for (int rows = 1; rows * rows <= ranks; rows++)
        if (ranks % rows == 0)
            high = rows;
    const int wide = ranks / high, x = me % wide, first = me - x;
    sides[NORTH] = (struct side){(me + ranks - wide) % ranks, pitch + 1, 1, 1};
    sides[SOUTH] =
        (struct side){(me + wide) % ranks, length * pitch + 1, (length + 1) * pitch + 1, 1};
    sides[WEST] = (struct side){first + (x + wide - 1) % wide, pitch + 1, pitch, pitch};
    sides[EAST] = (struct side){first + (x + 1) % wide, pitch + length, pitch + length + 1, pitch};
}

static size_t open_grid(void)
{
    length = CELLS_PER_SCALE * settings.scale;
    pitch = length + 2;
    exchanges = 0;
    right = true;
    find_sides();
    rma_doubles(1, length, (ptrdiff_t)length, &row);
    rma_doubles(length, 1, (ptrdiff_t)pitch, &column);
    planes = window_open(2 * pitch * pitch * sizeof(double));
    for (size_t cell = 0; cell < pitch * pitch; cell++)
        plane(0)[cell] = plane(1)[cell] = filling(me, cell);
    rma_fence(planes.handle, RMA_NOPRECEDE);
    return 1;
}

/* The second cell of each edge changes every time, which shows a halo that is late. */
static void exchange_halos(long steps)
{
    for (long step = 0; step < steps; step++, exchanges++) {
        double *cells = plane(exchanges);
        const size_t start = (size_t)(cells - plane(0));
        for (int i = 0; i < SIDES; i++) {
            const struct side *s = &sides[i];
            const rma_type line = i < WEST ? row : column;
            cells[s->edge + s->stride] = stamp(me, exchanges);
            rma_put_typed(planes.handle, s->neighbour, start + sides[opposite(i)].halo, line,
                          &cells[s->edge], 1, line);
        }
        rma_fence(planes.handle, 0);
        for (const struct side *s = sides; s < sides + SIDES; s++)
            right &= cells[s->halo + s->stride] == stamp(s->neighbour, exchanges);
    }
}

static bool close_grid(void)
{
    const double *cells = plane(exchanges - 1);

    rma_fence(planes.handle, RMA_NOSUCCEED);
    for (int i = 0; i < SIDES; i++)
        for (size_t k = 0; k < length; k++) {
            const size_t along = k * sides[i].stride, theirs = sides[opposite(i)].edge + along;
            right &= k == 1 || cells[sides[i].halo + along] == filling(sides[i].neighbour, theirs);
        }
    rma_type_free(&row);
    rma_type_free(&column);
    window_close(&planes);
    return right;
}

const app halo_app = {"halo", open_grid, exchange_halos, close_grid};
