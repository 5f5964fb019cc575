/* osc/impl/window/shared.h: the one block of a shared window: every control block, then every
 * rank's memory. It is a System V segment of its own, as it must map whatever UCX_TLS says. */
#ifndef OSC_IMPL_WINDOW_SHARED_H
#define OSC_IMPL_WINDOW_SHARED_H

#include "osc/impl/team/collectives.h"
#include "osc/impl/window/info.h"
#include "osc/impl/window/storage.h"

static inline size_t osc__shared_head_bytes(const osc_win *win)
{
    return osc__round_up(osc__win_control_bytes(win) * (size_t)win->group.size, 4096);
}

static inline osc_status osc__shared_attach(osc__call *call, osc_win *win, int id)
{
    void *block = shmat(id, NULL, 0);

    if ((intptr_t)block == -1)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "cannot map the shared block: %s",
                           strerror(errno));
    win->storage->shared_block = block;
    return OSC_OK;
}

/* Linux lets others attach a removed segment, and ends it with the last of them. */
static inline osc_status osc__shared_make(osc__call *call, osc_win *win,
                                          const osc__window_info *infos, int *id)
{
    size_t bytes = osc__shared_head_bytes(win);

    for (int rank = 0; rank < win->group.size; rank++)
        if (__builtin_add_overflow(bytes, infos[rank].bytes, &bytes))
            bytes = SIZE_MAX;
    OSC__TRY(osc__check_machine_has(bytes, &call->cause));
    *id = shmget(IPC_PRIVATE, bytes, IPC_CREAT | 0600);
    if (*id < 0)
        return OSC__REFUSE(call, errno == ENOSPC ? OSC_ERR_LIMIT : OSC_ERR_NO_MEMORY,
                           "cannot make a shared block of %zu bytes (%s): see the sysctls "
                           "kernel.shmmni, kernel.shmmax and kernel.shmall",
                           bytes, strerror(errno));
    const osc_status status = osc__shared_attach(call, win, *id);
    (void)shmctl(*id, IPC_RMID, NULL);
    return status;
}

static inline void osc__shared_divide(osc_win *win, const osc__window_info *infos)
{
    char *control = (char *)win->storage->shared_block,
         *base = control + osc__shared_head_bytes(win);

    for (int rank = 0; rank < win->group.size; rank++) {
        osc__target *target = osc__target_of(win, rank);

        target->base = base;
        target->control = (osc__control *)(void *)control;
        win->members[rank].address = (uintptr_t)base; /* as well aligned as in its owner */
        if (rank == win->group.rank)
            osc__win_set_own(win, target->base, target->control);
        else
            target->route = OSC_ROUTE_MAPPED;
        if (rank != win->group.rank && osc__peer_may_share_memory(osc__win_peer(win, rank)))
            osc__peer_connect(osc__win_peer(win, rank)); /* so as to be able to wake it */
        base += infos[rank].bytes;
        control += osc__win_control_bytes(win);
    }
    win->core->control_is_mapped = true;
}

/* Collective. A failure to attach is this rank's alone. */
static inline osc_status osc__share_block(osc__call *call, osc_team *team, osc_win *win,
                                          const osc__window_info *infos)
{
    const bool leads = win->group.rank == 0;
    int id = -1;
    const osc_status made = leads ? osc__shared_make(call, win, infos, &id) : OSC_OK;

    if (made != OSC_OK)
        id = -1;
    OSC__TRY(osc__broadcast(call, team, 0, &id, sizeof id));
    if (id < 0)
        return made; /* the others learn why when all agree */
    if (!leads)
        OSC__TRY(osc__shared_attach(call, win, id));
    osc__shared_divide(win, infos);
    return OSC_OK;
}

#endif
