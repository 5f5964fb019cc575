/* examples/first_put.c: every rank writes its number into the memory of the next one. */
#include <osc/osc.h>
#include <stdio.h>

int main(void)
{
    osc_team *world;
    osc_win *win;
    int *inbox;

    OSC_CHECK(osc_init(NULL, &world));
    const int me = osc_rank(world), size = osc_size(world);

    /* A window is memory that the other ranks may reach: here, one int on each. */
    OSC_CHECK(osc_win_allocate(world, sizeof(int), sizeof(int), NULL, &inbox, &win));

    /* What is put between two fences has arrived when the second one returns. */
    OSC_CHECK(osc_fence(win, 0));
    OSC_CHECK(osc_put(win, (me + 1) % size, 0, &me, sizeof me));
    OSC_CHECK(osc_fence(win, 0));

    const int sender = *inbox;
    printf("rank %d of %d heard from rank %d\n", me, size, sender);

    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
    return sender == (me + size - 1) % size ? 0 : 1;
}
