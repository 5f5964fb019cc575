/* examples/heat.c: heat spreading over a plate, of which each rank holds one tile.
 *
 *     oscrun -n 4 heat [STEPS]
 *
 * Before each step a rank puts the edges of its tile into its neighbours' halos. The plate is
 * solved twice, with fences and with notifications, and both results are checked against a serial
 * solve. */
#include <osc/osc.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ROWS = 96, COLUMNS = 160, DEFAULT_STEPS = 300, MAX_STEPS = 1000000 };
enum { PLATE_CELLS = 2 * (ROWS + 2) * (COLUMNS + 2) };
enum { NORTH, SOUTH, WEST, EAST, SIDES };

/* A rectangle of the plate. It is stored row by row inside a halo one cell wide, and twice: a step
 * reads one plane and writes the other. So a neighbour that is a step ahead harms nothing. */
typedef struct tile {
    int top, left, rows, columns;
} tile;

/* An edge of this rank's tile, and the neighbour's halo that mirrors it, in each plane. */
typedef struct border {
    int side;
    osc_local_buffer edge[2];
    osc_remote_buffer halo[2];
} border;

typedef struct solver {
    osc_team *world;
    int grid_rows, grid_columns;
    tile mine;
    osc_win *win;
    double *cells;
    border borders[SIDES];
    int border_count;
} solver;

static const tile whole_plate = {0, 0, ROWS, COLUMNS};

/* ---- The physics, the same for one tile and for the whole plate ---- */

/* Rows and columns -1 and `rows` or `columns` are the halo. */
static size_t at(tile t, int plane, int row, int column)
{
    const int index = (plane * (t.rows + 2) + row + 1) * (t.columns + 2) + column + 1;

    return (size_t)index;
}

static size_t bytes_of(tile t)
{
    return at(t, 2, -1, -1) * sizeof(double);
}

static double hot_spot(int rows_away, int columns_away, double radius)
{
    return 100 / (1 + (rows_away * rows_away + columns_away * columns_away) / (radius * radius));
}

static void heat_up(tile t, double *cells)
{
    for (int row = 0; row < t.rows; row++)
        for (int column = 0; column < t.columns; column++) {
            const int y = t.top + row, x = t.left + column;
            cells[at(t, 0, row, column)] =
                hot_spot(y - 36, x - 42, 16) + hot_spot(y - 62, x - 118, 13);
        }
}

static void diffuse(tile t, double *cells, int step)
{
    const int pitch = t.columns + 2;

    for (int row = 0; row < t.rows; row++) {
        const double *old = &cells[at(t, step % 2, row, 0)];
        double *next = &cells[at(t, (step + 1) % 2, row, 0)];
        for (int i = 0; i < t.columns; i++)
            next[i] = 0.2 * (old[i] + old[i - 1] + old[i + 1] + old[i - pitch] + old[i + pitch]);
    }
}

/* ---- Sharing the plate out ---- */

static tile tile_of(const solver *s, int rank)
{
    const int y = rank / s->grid_columns, x = rank % s->grid_columns;
    const int top = y * ROWS / s->grid_rows, left = x * COLUMNS / s->grid_columns;

    return (tile){top, left, (y + 1) * ROWS / s->grid_rows - top,
                  (x + 1) * COLUMNS / s->grid_columns - left};
}

/* The layout of `rows` by `columns` cells inside a tile. */
static osc_type patch(tile t, int rows, int columns)
{
    osc_type type;

    OSC_CHECK(osc_type_vector((size_t)rows, (size_t)columns, t.columns + 2, OSC_DOUBLE, &type));
    return type;
}

static void add_border(solver *s, int side, int neighbour)
{
    const tile mine = s->mine, theirs = tile_of(s, neighbour);
    const int rows = side < WEST ? 1 : mine.rows, columns = side < WEST ? mine.columns : 1;
    const int row = side == SOUTH ? mine.rows - 1 : 0, column = side == EAST ? mine.columns - 1 : 0;
    const int their_row = mine.top + row - theirs.top;
    const int their_column = mine.left + column - theirs.left;
    const osc_type edge = patch(mine, rows, columns), halo = patch(theirs, rows, columns);
    border *b = &s->borders[s->border_count++];

    b->side = side;
    for (int plane = 0; plane < 2; plane++) {
        b->edge[plane] = osc_local(&s->cells[at(mine, plane, row, column)], 1, edge);
        b->halo[plane] = osc_remote(neighbour, at(theirs, plane, their_row, their_column), 1, halo);
    }
}

static int rows_of_squarest_grid(int size)
{
    int most = 1;

    for (int rows = 1; rows * rows <= size && rows <= ROWS; rows++)
        if (size % rows == 0)
            most = rows;
    return most;
}

static void open_solver(solver *s, osc_team *world)
{
    const int me = osc_rank(world), size = osc_size(world);

    *s = (solver){.world = world};
    s->grid_rows = rows_of_squarest_grid(size);
    s->grid_columns = size / s->grid_rows;
    s->mine = tile_of(s, me);
    OSC_CHECK(osc_win_allocate(world, bytes_of(s->mine), sizeof(double), NULL, &s->cells, &s->win));
    if (s->mine.top > 0)
        add_border(s, NORTH, me - s->grid_columns);
    if (s->mine.top + s->mine.rows < ROWS)
        add_border(s, SOUTH, me + s->grid_columns);
    if (s->mine.left > 0)
        add_border(s, WEST, me - 1);
    if (s->mine.left + s->mine.columns < COLUMNS)
        add_border(s, EAST, me + 1);
    heat_up(s->mine, s->cells);
}

static void close_solver(solver *s)
{
    for (int i = 0; i < s->border_count; i++) {
        osc_type_free(s->borders[i].edge[0].type);
        osc_type_free(s->borders[i].halo[0].type);
    }
    OSC_CHECK(osc_win_free(s->win));
}

/* ---- Two ways to exchange halos ---- */

/* All ranks meet once a step. */
static void solve_with_fences(solver *s, int steps)
{
    OSC_CHECK(osc_fence(s->win, OSC_MODE_NOPRECEDE));
    for (int step = 0; step < steps; step++) {
        for (border *b = s->borders; b < s->borders + s->border_count; b++)
            OSC_CHECK(osc_put_typed(s->win, b->halo[step % 2], b->edge[step % 2], NULL));
        OSC_CHECK(osc_fence(s->win, 0));
        diffuse(s->mine, s->cells, step);
    }
}

/* A rank waits for its neighbours alone: each halo of each plane has a counter of arrivals. */
static void solve_with_notifications(solver *s, int steps)
{
    static const int opposite[SIDES] = {SOUTH, NORTH, EAST, WEST};

    /* Nobody locks exclusively, so there is no need to ask every rank. */
    OSC_CHECK(osc_lock_all(s->win, OSC_MODE_NOCHECK));
    for (int step = 0; step < steps; step++) {
        const int plane = step % 2;
        const uint64_t arrivals = (uint64_t)step / 2 + 1;
        for (border *b = s->borders; b < s->borders + s->border_count; b++) {
            const int counter = plane * SIDES + opposite[b->side];
            OSC_CHECK(osc_put_typed(s->win, osc_notifying(b->halo[plane], counter), b->edge[plane],
                                    NULL));
        }
        for (border *b = s->borders; b < s->borders + s->border_count; b++)
            OSC_CHECK(osc_counter_wait(s->win, plane * SIDES + b->side, arrivals, OSC_FOREVER));
        OSC_CHECK(osc_flush_local_all(s->win)); /* the next step overwrites these edges */
        diffuse(s->mine, s->cells, step);
    }
    OSC_CHECK(osc_unlock_all(s->win));
}

/* ---- Checking and showing the result ---- */

/* Each rank lays one plane of its tile on an empty plate, and rank 0 gets the sum. Reading the
 * tiles one by one would cost rank 0 a link to every rank. */
static void gather(const solver *s, int plane, double *plate)
{
    static double own[PLATE_CELLS];
    const tile t = s->mine;

    for (int row = 0; row < t.rows; row++)
        memcpy(&own[at(whole_plate, plane, t.top + row, t.left)], &s->cells[at(t, plane, row, 0)],
               (size_t)t.columns * sizeof(double));
    OSC_CHECK(osc_reduce(s->world, 0, own, plate, PLATE_CELLS, OSC_DOUBLE, OSC_SUM));
}

static int count_differences(const double *plate, const double *reference, int plane)
{
    int count = 0;

    for (size_t i = at(whole_plate, plane, -1, -1); i < at(whole_plate, plane + 1, -1, -1); i++)
        count += !(fabs(plate[i] - reference[i]) <= 1e-12 * reference[i]);
    return count;
}

static void draw(const double *plate, int plane)
{
    static const char shades[] = " .:-=+*#%@";
    static const int colours[] = {17, 19, 27, 37, 71, 148, 220, 208, 202, 196};
    const bool in_colour = isatty(STDOUT_FILENO) && getenv("NO_COLOR") == NULL;
    double hottest = 1e-300;

    for (size_t i = at(whole_plate, plane, -1, -1); i < at(whole_plate, plane + 1, -1, -1); i++)
        hottest = plate[i] > hottest ? plate[i] : hottest;
    for (int row = 2; row < ROWS; row += 4) {
        for (int column = 1; column < COLUMNS; column += 2) {
            const int level = (int)(9.99 * plate[at(whole_plate, plane, row, column)] / hottest);
            if (in_colour)
                printf("\033[30;48;5;%dm", colours[level]);
            putchar(shades[level]);
        }
        puts(in_colour ? "\033[0m" : "");
    }
}

static const char *route_to_last_rank(const solver *s)
{
    static const char *const names[] = {[OSC_ROUTE_SELF] = "self",
                                        [OSC_ROUTE_MAPPED] = "mapped",
                                        [OSC_ROUTE_RDMA] = "rdma",
                                        [OSC_ROUTE_MESSAGE] = "message"};
    osc_win_info info;

    OSC_CHECK(osc_win_query(s->win, osc_size(s->world) - 1, &info));
    return names[info.route];
}

static double now(void)
{
    struct timespec t;

    timespec_get(&t, TIME_UTC);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double reference[PLATE_CELLS], gathered[PLATE_CELLS];

static void solve_serially(int steps)
{
    heat_up(whole_plate, reference);
    const double start = now();
    for (int step = 0; step < steps; step++)
        diffuse(whole_plate, reference, step);
    const double seconds = now() - start;
    printf("%d x %d cells, %d steps\n", ROWS, COLUMNS, steps);
    printf("%-14s%9.1f us a step\n", "serial", 1e6 * seconds / steps);
}

/* On rank 0, returns the number of cells that differ from the serial solve. */
static int run(osc_team *world, const char *name, void (*solve)(solver *, int), int steps)
{
    int wrong = 0;
    solver s;

    open_solver(&s, world);
    OSC_CHECK(osc_barrier(world));
    const double start = now();
    solve(&s, steps);
    const double seconds = now() - start;
    gather(&s, steps % 2, gathered);
    if (osc_rank(world) == 0) {
        wrong = count_differences(gathered, reference, steps % 2);
        printf("%-14s%9.1f us a step on %d x %d ranks, %s route: %s the serial solve\n", name,
               1e6 * seconds / steps, s.grid_rows, s.grid_columns, route_to_last_rank(&s),
               wrong ? "DIFFERS from" : "matches");
    }
    close_solver(&s);
    return wrong;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    const long steps = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_STEPS;
    osc_team *world;

    OSC_CHECK(osc_init(NULL, &world));
    if (argc > 2 || (rest && *rest) || steps < 1 || steps > MAX_STEPS ||
        osc_size(world) / rows_of_squarest_grid(osc_size(world)) > COLUMNS) {
        if (osc_rank(world) == 0)
            fprintf(stderr,
                    "usage: heat [STEPS], with 1 to %d steps on a grid of at most %d by %d ranks\n",
                    MAX_STEPS, ROWS, COLUMNS);
        OSC_CHECK(osc_finalize(world));
        return 2;
    }
    if (osc_rank(world) == 0)
        solve_serially((int)steps);
    int wrong = run(world, "fences", solve_with_fences, (int)steps);
    wrong += run(world, "notifications", solve_with_notifications, (int)steps);
    if (osc_rank(world) == 0 && wrong == 0)
        draw(gathered, (int)steps % 2);
    OSC_CHECK(osc_finalize(world));
    return wrong != 0;
}
