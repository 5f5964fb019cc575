/* osc/impl/window/inquiry.h: the calls on a window that involve no other rank. */
#ifndef OSC_IMPL_WINDOW_INQUIRY_H
#define OSC_IMPL_WINDOW_INQUIRY_H

#include "osc/impl/core/memory/directory.h"
#include "osc/impl/stream/target/apply.h"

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

static inline osc_status osc__hold_regions(osc__call *call, const osc_win *win)
{
    if (win->core->flavour != OSC__DYNAMIC)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "the window is not dynamic: make it with osc_win_create_dynamic");
    osc__hold(call);
    return OSC_OK;
}

static inline osc_status osc__win_attach(osc__call *call, osc_win *win, void *base, size_t bytes)
{
    OSC__TRY(osc__hold_regions(call, win));
    OSC__TRY(osc__regions_add(&win->core->regions, base, bytes, &call->cause));
    if (win->storage->directory != NULL && bytes > 0)
        osc__directory_add(win->storage->directory, call->job, base, bytes);
    return OSC_OK;
}

/* A transfer that is under way on a detached region is a mistake, but must not go on there. */
static inline void osc__stop_stray_transfers(osc_win *win)
{
    for (int rank = 0; rank < win->group.size; rank++) {
        osc__target_stream *stream = win->members[rank].stream;

        if (stream != NULL && stream->left > 0 && stream->verdict.status == OSC_OK &&
            !osc__stream_transfer_fits(stream))
            stream->verdict.status = OSC_ERR_RANGE;
    }
}

static inline osc_status osc__win_detach(osc__call *call, osc_win *win, const void *base)
{
    OSC__TRY(osc__hold_regions(call, win));
    const bool has_bytes = osc__regions_cover(&win->core->regions, (uintptr_t)base, 1);
    OSC__TRY(osc__regions_remove(&win->core->regions, base, &call->cause));
    if (win->storage->directory != NULL && has_bytes)
        osc__directory_remove(win->storage->directory, base);
    osc__stop_stray_transfers(win);
    return OSC_OK;
}

#endif
