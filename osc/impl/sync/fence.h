/* osc/impl/sync/fence.h: osc_fence. Each rank completes its operations before the ranks meet, so
 * nothing of the next epoch can overtake them, whatever its route. */
#ifndef OSC_IMPL_SYNC_FENCE_H
#define OSC_IMPL_SYNC_FENCE_H

#include "osc/impl/sync/barrier.h"

static inline osc_status osc__fence(osc__call *call, osc_win *win, int mode)
{
    OSC__TRY(osc__check_mode(
        call, mode, OSC_MODE_NOSTORE | OSC_MODE_NOPUT | OSC_MODE_NOPRECEDE | OSC_MODE_NOSUCCEED,
        "OSC_MODE_NOSTORE, OSC_MODE_NOPUT, OSC_MODE_NOPRECEDE and OSC_MODE_NOSUCCEED"));
    if (!osc__in_fence_epoch(win))
        OSC__TRY(osc__check_no_access(call, win));
    else if ((mode & OSC_MODE_NOPRECEDE) != 0)
        return OSC__REFUSE(call, OSC_ERR_SYNC,
                           "operations have followed the last fence: leave out OSC_MODE_NOPRECEDE");
    OSC__TRY(osc__check_not_exposed(call, win));

    const osc_status finished = osc__finish_all(call, win, osc__flush_before_barrier(win));
    osc_status met =
        finished == OSC_ERR_TIMEOUT ? finished : osc__check_members(call, &win->group, 0);
    if (met == OSC_OK)
        met = osc__win_barrier(call, win, OSC__FENCE_FLAGS, ++win->sync->fences);
    if (met != OSC_OK && met != OSC_ERR_PEER_FAILED)
        osc__win_fall_out_of_step(win);
    osc__end_access(call, win,
                    met == OSC_OK && (mode & OSC_MODE_NOSUCCEED) == 0 ? OSC__FENCED
                                                                      : OSC__NO_ACCESS);
    return osc__worse(finished, met);
}

#endif
