/* osc/impl/window/attach.h: adds memory to a dynamic window, and takes it away. */
#ifndef OSC_IMPL_WINDOW_ATTACH_H
#define OSC_IMPL_WINDOW_ATTACH_H

#include "osc/impl/core/memory/directory.h"
#include "osc/impl/stream/target/pieces.h"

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
