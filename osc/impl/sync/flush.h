/* osc/impl/sync/flush.h: the flushes and osc_order, where their fast paths do not do. */
#ifndef OSC_IMPL_SYNC_FLUSH_H
#define OSC_IMPL_SYNC_FLUSH_H

#include "osc/impl/inline/flush.h"
#include "osc/impl/sync/epoch.h"

/* A flush that did not wait may be part of a loop that does. */
static inline void osc__end_flush(osc__call *call, osc_win *win, bool was_settled)
{
    osc__full_fence();
    if (was_settled || (!call->has_polled && !osc__poll_can_wait(&win->flushes)))
        osc__poll_in_passing(call, win);
}

/* Records are applied in order, but a rank that maps the window sees that order only after a fence.
 */
static inline osc_status osc__order_records(osc__call *call, osc_win *win, int rank)
{
    const osc__plan plan = osc__plan_signal(rank, OSC__ORDER, -1);

    OSC__TRY(osc__check_alive(call, win, rank));
    if (!osc__rank_set_has(&win->core->busy, rank))
        return OSC_OK;
    osc__hold(call);
    return osc__submit_record(call, win->members[rank].channel, &plan, NULL);
}

static inline osc_status osc__flush(osc__call *call, osc_win *win, int rank, osc__flush_kind how)
{
    OSC__TRY(osc__check_access(call, win, rank));
    const bool was_settled = OSC__PEEK(osc__target_of(win, rank)->settled);
    if (how == OSC__IN_ORDER && !win->members[rank].has_rdma)
        OSC__TRY(osc__order_records(call, win, rank));
    else
        OSC__TRY(osc__finish(call, win, rank, how));
    osc__end_flush(call, win, was_settled);
    return osc__target_of(win, rank)->control != NULL ? osc__check_alive(call, win, rank) : OSC_OK;
}

static inline osc_status osc__flush_all(osc__call *call, osc_win *win, osc__flush_kind how)
{
    if (win->access == OSC__NO_ACCESS)
        return OSC__REFUSE(call, OSC_ERR_SYNC,
                           "no access epoch is open: call osc_lock, osc_lock_all, osc_fence or "
                           "osc_start first");
    const bool was_settled = OSC__PEEK(win->settled);
    OSC__TRY(osc__finish_all(call, win, how));
    osc__end_flush(call, win, was_settled);
    return OSC_OK;
}

static inline osc_status osc__sync(osc__call *call, osc_win *win)
{
    osc__poll_in_passing(call, win);
    return OSC_OK;
}

#endif
