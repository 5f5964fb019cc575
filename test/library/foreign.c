/* test/library/foreign.c: reaches libosc without osc's header, as another language would. */
#include <stddef.h>

int osc_init(const void *options, void **world);
int osc_rank(const void *team);
int osc_size(const void *team);
int osc_win_allocate(void *team, size_t bytes, size_t unit, const void *options, void *base,
                     void **win);
int osc_fence(void *win, int mode);
int osc_put(void *win, int rank, size_t disp, const void *from, size_t bytes);
int osc_win_free(void *win);
int osc_finalize(void *world);

int main(void)
{
    void *world, *win;
    int *inbox;

    if (osc_init(NULL, &world) || osc_win_allocate(world, sizeof(int), 1, NULL, &inbox, &win))
        return 1;
    const int me = osc_rank(world), next = (me + 1) % osc_size(world);

    return osc_fence(win, 0) || osc_put(win, next, 0, &next, sizeof next) || osc_fence(win, 0) ||
           *inbox != me || osc_win_free(win) || osc_finalize(world);
}
