/* fortran/epochs.c: the synchronisation calls of the module osc. */
#include "fortran/arguments.h"

static int or_zero(const int *optional)
{
    return optional != NULL ? *optional : 0;
}

#define ON_WINDOW(name)                                                                            \
    void osc__f_##name(const window *win, int *status)                                             \
    {                                                                                              \
        osc__f_return(status, osc_##name(win->handle));                                            \
    }
#define ON_RANK(name)                                                                              \
    void osc__f_##name(const window *win, int rank, int *status)                                   \
    {                                                                                              \
        osc__f_return(status, osc_##name(win->handle, rank));                                      \
    }

ON_WINDOW(complete)
ON_WINDOW(wait)
ON_WINDOW(unlock_all)
ON_WINDOW(flush_all)
ON_WINDOW(flush_local_all)
ON_WINDOW(sync)
ON_RANK(unlock)
ON_RANK(flush)
ON_RANK(flush_local)
ON_RANK(order)

void osc__f_fence(const window *win, int *status, const int *mode)
{
    osc__f_return(status, osc_fence(win->handle, or_zero(mode)));
}

void osc__f_lock(const window *win, int rank, osc_lock_kind kind, int *status, const int *mode)
{
    osc__f_return(status, osc_lock(win->handle, rank, kind, or_zero(mode)));
}

void osc__f_lock_all(const window *win, int *status, const int *mode)
{
    osc__f_return(status, osc_lock_all(win->handle, or_zero(mode)));
}

static osc_status open_to(const char *call, const window *win, array *ranks, const int *mode,
                          osc_status open(osc_win *, const int *, size_t, int))
{
    size_t count;

    if (!osc__f_count(ranks, &count) || !osc__f_is_block(ranks))
        return osc__f_refuse(call, OSC_ERR_ARG, "the ranks must be contiguous");
    return open(win->handle, ranks->base_addr, count, or_zero(mode));
}

void osc__f_post(const window *win, array *ranks, int *status, const int *mode)
{
    osc__f_return(status, open_to("osc_post", win, ranks, mode, osc_post));
}

void osc__f_start(const window *win, array *ranks, int *status, const int *mode)
{
    osc__f_return(status, open_to("osc_start", win, ranks, mode, osc_start));
}

bool osc__f_test(const window *win, int *status)
{
    bool done = false;

    osc__f_return(status, osc_test(win->handle, &done));
    return done;
}
