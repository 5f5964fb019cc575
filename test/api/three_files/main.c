/* test/api/three_files/main.c: starts the job, and checks what the other two files did with it. */
#include <stdio.h> /* before osc, which must not rely on coming first */

#include "parts.h"

int main(void)
{
    osc_team *world;
    osc_type every_second;
    int64_t *cells;

    OSC_CHECK(osc_init(NULL, &world));
    const int me = osc_rank(world), size = osc_size(world), right = (me + 1) % size;
    const int64_t from_left = 10 * ((me + size - 1) % size + 1);
    osc_win *win = make_window(world, &cells, &every_second);

    OSC_CHECK(osc_fence(win, 0));
    scatter(win, right, every_second, 10 * (me + 1));
    OSC_CHECK(osc_fence(win, 0));
    const int64_t old = fetch_and_increment(win, right, 2);
    OSC_CHECK(osc_fence(win, 0));
    const bool correct = old == 10 * (me + 1) + 1 && cells[0] == from_left && cells[1] == 0 &&
                         cells[2] == from_left + 2 && cells[3] == 0;
    printf("rank %d: %s\n", me, correct ? "correct" : "wrong");
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
    return !correct;
}
