/* examples/transpose.c: transposes a matrix of which each rank holds a band of rows.
 * One put moves a block and turns it over: the origin's datatype reads it by columns, and the
 * target's writes it by rows. The program copies nothing itself. */
#include <osc/osc.h>

#include <stdio.h>
#include <stdlib.h>

enum { BAND = 48 }; /* rows on each rank */

/* A block of `columns` columns, starting at `first`, in a band of a matrix of that order. */
static osc_type block(size_t order, size_t first, size_t columns)
{
    const size_t sizes[] = {BAND, order}, subsizes[] = {BAND, columns}, starts[] = {0, first};
    osc_type type;

    OSC_CHECK(osc_type_subarray(2, sizes, subsizes, starts, OSC_ROW_MAJOR, OSC_DOUBLE, &type));
    return type;
}

/* A column with the extent of one element, so that several of them lie side by side. */
static osc_type narrow_column(size_t order)
{
    const osc_type column = block(order, 0, 1);
    osc_type type;

    OSC_CHECK(osc_type_resized(column, 0, sizeof(double), &type));
    osc_type_free(column);
    return type;
}

static double element(size_t row, size_t column)
{
    return 1e6 * (double)row + (double)column;
}

int main(void)
{
    osc_team *world;
    osc_win *win;
    double *transposed;
    size_t wrong = 0;

    OSC_CHECK(osc_init(NULL, &world));
    const int me = osc_rank(world), ranks = osc_size(world);
    const size_t order = BAND * (size_t)ranks, top = BAND * (size_t)me, cells = BAND * order;
    double *matrix = malloc(cells * sizeof *matrix);
    OSC_CHECK(matrix != NULL ? OSC_OK : OSC_ERR_NO_MEMORY);
    for (size_t i = 0; i < cells; i++)
        matrix[i] = element(top + i / order, i % order);
    OSC_CHECK(
        osc_win_allocate(world, cells * sizeof(double), sizeof(double), NULL, &transposed, &win));

    const osc_type column = narrow_column(order), my_block = block(order, top, BAND);
    OSC_CHECK(osc_fence(win, OSC_MODE_NOPRECEDE));
    for (int i = 0; i < ranks; i++) {
        const int target = (me + i) % ranks; /* not everyone at rank 0 first */
        OSC_CHECK(osc_put_typed(win, osc_remote(target, 0, 1, my_block),
                                osc_local(&matrix[BAND * target], BAND, column), NULL));
    }
    OSC_CHECK(osc_fence(win, OSC_MODE_NOSUCCEED));

    for (size_t i = 0; i < cells; i++)
        wrong += transposed[i] != element(i % order, top + i / order);
    printf("rank %d holds rows %zu to %zu of the transpose, with %zu wrong elements\n", me, top,
           top + BAND - 1, wrong);

    osc_type_free(column);
    osc_type_free(my_block);
    free(matrix);
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
    return wrong != 0;
}
