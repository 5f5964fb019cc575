/* examples/matrix_multiply.c: C += alpha A B, with the matrices' tiles dealt out to the ranks. A
 * task is the product of one tile of A and one of B. Ranks draw tasks from a shared counter, and
 * fetch the tiles of the next while they work on this one. */
#include <osc/osc.h>

#include <stdio.h>
#include <string.h>

enum { SIDE = 16, CELLS = SIDE * SIDE, TILES = 6, ORDER = TILES * SIDE };
enum { A, B, C, MATRICES, TASKS = TILES * TILES * TILES };

static const double alpha = 0.5;
static int ranks;

typedef struct task {
    int32_t number;
    int row, column;
    double a[CELLS], b[CELLS];
    osc_request *fetches[2];
} task;

static osc_remote_buffer tile_at(int matrix, int row, int column)
{
    const int tile = (matrix * TILES + row) * TILES + column;

    return osc_remote(tile % ranks, (size_t)(tile / ranks) * CELLS, CELLS, OSC_DOUBLE);
}

/* Small whole numbers, so that sums are exact in any order. */
static double initial(int matrix, int row, int column)
{
    return (row * (matrix + 2) + column * (7 - matrix)) % 11 - 5;
}

/* NULL if the cell is another rank's. */
static double *own_cell(double *tiles, int me, int matrix, int row, int column)
{
    const osc_remote_buffer tile = tile_at(matrix, row / SIDE, column / SIDE);

    return tile.rank == me ? tiles + tile.disp + row % SIDE * SIDE + column % SIDE : NULL;
}

/* Draws a task, and starts to fetch its tiles. */
static void prefetch(osc_win *counter, osc_win *win, task *t)
{
    const int32_t one = 1;

    OSC_CHECK(osc_fetch_and_op(counter, 0, 0, &one, &t->number, OSC_INT32, OSC_SUM));
    OSC_CHECK(osc_flush(counter, 0));
    if (t->number >= TASKS)
        return;
    const int inner = t->number / (TILES * TILES);
    t->row = t->number / TILES % TILES;
    t->column = t->number % TILES;
    OSC_CHECK(osc_get_typed(win, tile_at(A, t->row, inner), osc_local(t->a, CELLS, OSC_DOUBLE),
                            &t->fetches[0]));
    OSC_CHECK(osc_get_typed(win, tile_at(B, inner, t->column), osc_local(t->b, CELLS, OSC_DOUBLE),
                            &t->fetches[1]));
}

static void multiply(const task *t, double *product)
{
    memset(product, 0, CELLS * sizeof *product);
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                product[i * SIDE + j] += t->a[i * SIDE + k] * t->b[k * SIDE + j];
}

static void run_tasks(osc_win *counter, osc_win *win)
{
    task tasks[2];
    double product[CELLS];
    osc_request *adding = NULL;

    prefetch(counter, win, &tasks[0]);
    for (int now = 0; tasks[now].number < TASKS; now = 1 - now) {
        task *t = &tasks[now];

        prefetch(counter, win, &tasks[1 - now]);
        OSC_CHECK(osc_request_wait_all(t->fetches, 2));
        OSC_CHECK(osc_request_wait(&adding)); /* `product` is free again */
        multiply(t, product);
        OSC_CHECK(osc_accumulate_scaled(win, tile_at(C, t->row, t->column),
                                        osc_local(product, CELLS, OSC_DOUBLE), &alpha, &adding));
    }
    OSC_CHECK(osc_request_wait(&adding));
}

static double expected(int row, int column)
{
    double sum = 0;

    for (int k = 0; k < ORDER; k++)
        sum += initial(A, row, k) * initial(B, k, column);
    return initial(C, row, column) + alpha * sum;
}

int main(void)
{
    osc_team *world;
    osc_win *counter, *win;
    int32_t *drawn, wrong = 0;
    double *tiles, *cell;

    OSC_CHECK(osc_init(NULL, &world));
    const int me = osc_rank(world);
    ranks = osc_size(world);
    const size_t cells = (size_t)(MATRICES * TILES * TILES / ranks + 1) * CELLS;
    OSC_CHECK(osc_win_allocate(world, sizeof *drawn, sizeof *drawn, NULL, &drawn, &counter));
    OSC_CHECK(osc_win_allocate(world, cells * sizeof *tiles, sizeof *tiles, NULL, &tiles, &win));
    for (int matrix = A; matrix < MATRICES; matrix++)
        for (int i = 0; i < ORDER * ORDER; i++)
            if ((cell = own_cell(tiles, me, matrix, i / ORDER, i % ORDER)) != NULL)
                *cell = initial(matrix, i / ORDER, i % ORDER);

    OSC_CHECK(osc_lock_all(counter, 0));
    OSC_CHECK(osc_fence(win, 0));
    run_tasks(counter, win);
    OSC_CHECK(osc_fence(win, OSC_MODE_NOSUCCEED));
    OSC_CHECK(osc_unlock_all(counter));

    for (int i = 0; i < ORDER * ORDER; i++)
        if ((cell = own_cell(tiles, me, C, i / ORDER, i % ORDER)) != NULL)
            wrong += *cell != expected(i / ORDER, i % ORDER);
    OSC_CHECK(osc_allreduce(world, &wrong, &wrong, 1, OSC_INT32, OSC_SUM));
    if (me == 0)
        printf("multiplied matrices of order %d, and %d cells are wrong\n", ORDER, wrong);
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_win_free(counter));
    OSC_CHECK(osc_finalize(world));
    return wrong != 0;
}
