/* test/api/three_files/window.c: makes a window and a type in a file that does not start the job.
 */
#include "parts.h"

osc_win *make_window(osc_team *team, int64_t **cells, osc_type *every_second)
{
    osc_win *win;

    OSC_CHECK(osc_win_allocate(team, CELLS * sizeof **cells, sizeof **cells, NULL, cells, &win));
    OSC_CHECK(osc_type_vector(CELLS / 2, 1, 2, OSC_INT64, every_second));
    return win;
}

int64_t fetch_and_increment(osc_win *win, int rank, size_t cell)
{
    const int64_t one = 1;
    int64_t old = 0;

    OSC_CHECK(osc_fetch_and_op(win, rank, cell, &one, &old, OSC_INT64, OSC_SUM));
    OSC_CHECK(osc_flush(win, rank));
    return old;
}
