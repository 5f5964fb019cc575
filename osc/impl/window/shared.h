/* osc/impl/window/shared.h: the one block of a shared window: every control block, then every
 * rank's memory. It is a System V segment of its own, as it must map whatever UCX_TLS says. */
#ifndef OSC_IMPL_WINDOW_SHARED_H
#define OSC_IMPL_WINDOW_SHARED_H

#include "osc/impl/team/collectives.h"
#include "osc/impl/window/storage.h"

static inline size_t osc__shared_head_bytes(const osc_win *win)
{
    return osc__round_up(osc__win_control_bytes(win) * (size_t)win->group.size, 4096);
}

static inline size_t osc__shared_bytes(osc_win *win)
{
    size_t bytes = osc__shared_head_bytes(win);

    for (int rank = 0; rank < win->group.size; rank++)
        if (__builtin_add_overflow(bytes, osc__target_of(win, rank)->bytes, &bytes))
            bytes = SIZE_MAX;
    return bytes;
}

/* Makes the block if *id is -1, and otherwise maps it. */
OSC__COLD osc_status osc__shared_open(osc__call *call, osc_win *win, int32_t *id)
{
    const size_t bytes = osc__shared_bytes(win);

    OSC__TRY(osc__check_room_for(bytes, &call->cause));
    win->storage->shared_block = *id < 0 ? osc__segment_make(bytes, id) : osc__segment_attach(*id);
    if (win->storage->shared_block != NULL)
        return OSC_OK;
    return OSC__REFUSE(call, errno == ENOSPC ? OSC_ERR_LIMIT : OSC_ERR_NO_MEMORY,
                       "cannot %s a shared block of %zu bytes (%s): see the sysctls "
                       "kernel.shmmni, kernel.shmmax and kernel.shmall",
                       *id < 0 ? "make" : "map", bytes, strerror(errno));
}

static inline void osc__shared_divide(osc_win *win)
{
    char *control = (char *)win->storage->shared_block,
         *base = control + osc__shared_head_bytes(win);

    for (int rank = 0; rank < win->group.size; rank++) {
        osc__target *target = osc__target_of(win, rank);

        target->base = base;
        target->control = (osc__control *)(void *)control;
        win->members[rank].address = (uintptr_t)base; /* as well aligned as in its owner */
        if (rank == win->group.rank) {
            osc__win_set_own(win, target->base, target->control);
        } else {
            target->route = OSC_ROUTE_MAPPED;
            win->members[rank].route_reason = "a shared window";
        }
        if (rank != win->group.rank && osc__peer_may_share_memory(osc__win_peer(win, rank)))
            osc__peer_prepare_to_wake(osc__win_peer(win, rank));
        base += target->bytes;
        control += osc__win_control_bytes(win);
    }
    win->core->control_is_mapped = true;
}

/* Collective. A failure to attach is this rank's alone. */
static inline osc_status osc__share_block(osc__call *call, osc_team *team, osc_win *win)
{
    const bool leads = win->group.rank == 0;
    int32_t id = -1;
    const osc_status made = leads ? osc__shared_open(call, win, &id) : OSC_OK;

    OSC__TRY(osc__broadcast(call, team, 0, &id, sizeof id));
    if (id < 0)
        return made; /* the others learn why when all agree */
    if (!leads)
        OSC__TRY(osc__shared_open(call, win, &id));
    osc__shared_divide(win);
    return OSC_OK;
}

#endif
