/* osc/window.h: windows, the memory that ranks open to each other. Making one is collective: when
 * one rank fails, all fail. Sizes and units may differ by rank, and a size may be 0. A displacement
 * counts the target's `disp_unit`. `options` may be NULL. */
#ifndef OSC_WINDOW_H
#define OSC_WINDOW_H

#include "osc/impl/inline/handles.h"

static inline osc_status osc__make_window(const char *name, osc_team *team, osc__flavour flavour,
                                          void *base, size_t bytes, size_t disp_unit,
                                          const osc_win_options *options, osc_win **win)
{
    const osc__window_params params = {flavour, base, bytes, disp_unit, options};

    return OSC__TO_ENGINE_AS(name, team, win_make, team, &params, win);
}

/* Makes a window over new memory, which is zeroed and aligned to 64 bytes or more. `base` is the
 * address of any object pointer. This is the fastest kind: ranks on one host map each other. */
OSC__API osc_status osc_win_allocate(osc_team *team, size_t bytes, size_t disp_unit,
                                     const osc_win_options *options, void *base, osc_win **win)
{
    return osc__make_window(__func__, team, OSC__ALLOCATED, base, bytes, disp_unit, options, win);
}

/* The same for a team on one host: one block in rank order with no gaps, so only its start is
 * aligned. Every rank can address all of it, whatever UCX_TLS and use_mapping say. */
OSC__API osc_status osc_win_allocate_shared(osc_team *team, size_t bytes, size_t disp_unit,
                                            const osc_win_options *options, void *base,
                                            osc_win **win)
{
    return osc__make_window(__func__, team, OSC__SHARED, base, bytes, disp_unit, options, win);
}

/* Makes a window over the program's memory, which must outlive it. */
OSC__API osc_status osc_win_create(osc_team *team, void *base, size_t bytes, size_t disp_unit,
                                   const osc_win_options *options, osc_win **win)
{
    return osc__make_window(__func__, team, OSC__CREATED, base, bytes, disp_unit, options, win);
}

/* Makes a window with no memory yet. Displacements are the target's addresses. A range error may
 * surface at the completing call, which drops that operation alone and otherwise does its work. */
OSC__API osc_status osc_win_create_dynamic(osc_team *team, const osc_win_options *options,
                                           osc_win **win)
{
    return osc__make_window(__func__, team, OSC__DYNAMIC, NULL, SIZE_MAX, 1, options, win);
}

/* Adds memory to this rank's part of a dynamic window. Regions may touch, but not overlap. */
OSC__API osc_status osc_win_attach(osc_win *win, void *base, size_t bytes)
{
    return OSC__TO_ENGINE(win, win_attach, win, base, bytes);
}

/* Takes away the region that was attached at `base`. */
OSC__API osc_status osc_win_detach(osc_win *win, const void *base)
{
    return OSC__TO_ENGINE(win, win_detach, win, base);
}

/* Collective, and outside any epoch. Returns once no rank uses this rank's memory. It frees the
 * window even when it reports a dead peer; after OSC_ERR_TIMEOUT, call it again. */
OSC__API osc_status osc_win_free(osc_win *win)
{
    return OSC__TO_ENGINE(win, win_free, win);
}

/* A local call, for zeroed memory that the other ranks of the host can map once it is given to
 * osc_win_create or osc_win_attach. `base` is the address of any object pointer. */
OSC__API osc_status osc_alloc(osc_team *team, size_t bytes, void *base)
{
    return OSC__TO_ENGINE(team, allocate, team, bytes, base);
}

/* Frees memory from osc_alloc, given the pointer itself. Ignores NULL. */
OSC__API osc_status osc_free(osc_team *team, void *base)
{
    return OSC__TO_ENGINE(team, deallocate, team, base);
}

/* A local call. From now on the job of `team` also maps memory that osc_alloc has given from
 * `lender`, a team of another job in this process, which must end later. A job has one lender. A
 * job of one rank can thus give out memory before the ranks have met. */
OSC__API osc_status osc_borrow_memory(osc_team *team, osc_team *lender)
{
    return OSC__TO_ENGINE(team, borrow_memory, team, lender);
}

/* Describes the part of `rank`, and how this rank reaches it. A dynamic window has 0 bytes. */
OSC__API osc_status osc_win_query(osc_win *win, int rank, osc_win_info *info)
{
    return OSC__TO_ENGINE(win, win_query, win, rank, info);
}

/* What this rank has sent on the window; all zero if `win` is NULL. */
OSC__API osc_win_stats osc_win_get_stats(const osc_win *win)
{
    osc_win_stats stats = {0, 0, 0, 0, 0};

    if (win != NULL)
        (void)OSC__TO_ENGINE(win, win_stats, win, &stats);
    return stats;
}

#endif
