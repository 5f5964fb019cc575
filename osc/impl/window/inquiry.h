/* osc/impl/window/inquiry.h: osc_win_query and osc_win_get_stats. */
#ifndef OSC_IMPL_WINDOW_INQUIRY_H
#define OSC_IMPL_WINDOW_INQUIRY_H

#include "osc/impl/core/bounds.h"
#include "osc/impl/core/memory/directory.h"

static inline osc_status osc__win_query(osc__call *call, osc_win *win, int rank, osc_win_info *info)
{
    OSC__TRY(osc__check_rank(call, &win->group, rank));
    if (info == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`info` is NULL");
    const osc__target *target = osc__target_of(win, rank);
    info->bytes = osc__win_size(win, rank);
    info->disp_unit = target->disp_unit;
    info->pointer = target->base;
    info->route =
        osc__lists_all_regions(win, rank) ? OSC_ROUTE_MAPPED : (osc_route)OSC__PEEK(target->route);
    return OSC_OK;
}

static inline osc_status osc__win_stats(osc__call *call, const osc_win *win, osc_win_stats *stats)
{
    osc__hold(call);
    *stats = win->stats;
    return OSC_OK;
}

#endif
