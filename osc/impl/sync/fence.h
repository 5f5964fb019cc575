/* osc/impl/sync/fence.h: osc_fence.
 *
 * Waiting for answers before the ranks meet would cross the network three times. Instead each
 * origin ends its messages with a signal, and says in the barrier where it has sent any. So each
 * target knows whose signals to wait for, and each rank knows which targets may still be applying
 * another's operations when it leaves. It waits for those that it has mapped, and has the others
 * hold its next message back.
 *
 * What goes by rdma, or could be refused, is complete before the barrier. */
#ifndef OSC_IMPL_SYNC_FENCE_H
#define OSC_IMPL_SYNC_FENCE_H

#include "osc/impl/sync/barrier.h"
#include "osc/impl/team/collectives.h"

static inline bool osc__has_sent_in_epoch(const osc_win *win, int rank)
{
    return osc__rank_set_has(&win->admitted, rank) && osc__rank_set_has(&win->core->busy, rank);
}

/* Call once this rank has applied all that others sent it before the fence. */
static inline void osc__announce_applied(osc__call *call, osc_win *win)
{
    OSC__RELEASE(win->core->control->flags[OSC__APPLIED_FLAG], win->sync->fences);
    for (int rank = 0; rank < win->group.size && win->core->control_is_mapped; rank++)
        osc__peer_wake(osc__win_peer(win, rank), OSC__WAKE_ON_STORE);
    osc__wake_member(call, win, win->group.rank);
}

/* For a member to which a third rank has sent messages before the fence. */
static inline osc_status osc__await_applied(osc__call *call, osc_win *win, int rank)
{
    const osc__control *control = osc__target_of(win, rank)->control;
    const osc__source from = {rank, 1, 1};

    if (control != NULL)
        return osc__await_flag(call, win, &control->flags[OSC__APPLIED_FLAG], win->sync->fences,
                               from);
    win->members[rank].awaited_fence = win->sync->fences;
    return OSC_OK;
}

/* The barrier's own flags follow the operations. */
static inline osc_status osc__meet_by_signals(osc__call *call, osc_win *win, bool is_unanswered)
{
    unsigned targets = 0;

    if (is_unanswered && win->core->busy.count > 0)
        targets = (unsigned)(*win->admitted.words & *win->core->busy.words);
    OSC__TRY(osc__signal_all(call, win, OSC__FENCE_FLAGS, win->sync->fences, &targets));
    if ((targets >> win->group.rank & 1) != 0)
        osc__announce_applied(call, win);
    for (int rank = 0; targets != 0; rank++, targets >>= 1)
        if ((targets & 1) != 0 && rank != win->group.rank)
            OSC__TRY(osc__await_applied(call, win, rank));
    return OSC_OK;
}

static inline osc_status osc__end_epoch_at(osc__call *call, osc_win *win, int rank)
{
    const osc__record record = osc__make_record(OSC__END_EPOCH, 0, 0, 0, 0);
    osc__channel *channel;

    OSC__TRY(osc__await_channel(call, win, rank, &channel));
    osc__channel_ship(channel, &record, 0);
    return OSC_OK;
}

static inline osc_status osc__await_epoch_ends(osc__call *call, osc_win *win, uint64_t origins)
{
    win->sync->ends_expected += origins;
    while (win->sync->ends_received < win->sync->ends_expected) {
        OSC__TRY(osc__check_members(call, &win->group, OSC__GRACE));
        if (!osc__pause(call))
            return OSC__REFUSE(
                call, OSC_ERR_TIMEOUT,
                "timed out after %g s, waiting for other ranks' operations to arrive",
                call->patience);
    }
    if (origins > 0)
        osc__announce_applied(call, win);
    return OSC_OK;
}

static inline osc_status osc__meet_by_counting(osc__call *call, osc_win *win, bool is_unanswered)
{
    uint16_t *origins = win->sync->origins;

    for (int rank = 0; rank < win->group.size; rank++) {
        origins[rank] = is_unanswered && osc__has_sent_in_epoch(win, rank);
        if (origins[rank] > 0)
            OSC__TRY(osc__end_epoch_at(call, win, rank));
    }
    OSC__TRY(osc__allreduce(call, win->sync->team, origins, origins, (size_t)win->group.size,
                            OSC_UINT16, OSC_SUM));
    OSC__TRY(osc__await_epoch_ends(call, win, origins[win->group.rank]));
    for (int rank = 0; rank < win->group.size; rank++) {
        const bool has_sent = is_unanswered && osc__has_sent_in_epoch(win, rank);

        if (has_sent)
            OSC__TRY(osc__drain_signal(call, win, rank));
        if (origins[rank] > has_sent && rank != win->group.rank)
            OSC__TRY(osc__await_applied(call, win, rank));
    }
    return OSC_OK;
}

static inline osc_status osc__meet_for_fence(osc__call *call, osc_win *win, bool is_unanswered)
{
    win->sync->fences++;
    if (win->group.size <= OSC__SMALL_WINDOW)
        return osc__meet_by_signals(call, win, is_unanswered);
    if (win->sync->origins != NULL)
        return osc__meet_by_counting(call, win, is_unanswered);
    return osc__win_barrier(call, win, OSC__FENCE_FLAGS, win->sync->fences);
}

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

    const osc__flush_kind how = win->group.size <= OSC__SMALL_WINDOW || win->sync->origins != NULL
                                    ? osc__flush_before_barrier(win)
                                    : OSC__REMOTELY;
    const osc_status finished = osc__finish_all(call, win, how);
    osc_status met =
        finished == OSC_ERR_TIMEOUT ? finished : osc__check_members(call, &win->group, 0);
    if (met == OSC_OK)
        met = osc__meet_for_fence(call, win, how == OSC__LOCALLY);
    if (met != OSC_OK && met != OSC_ERR_PEER_FAILED)
        osc__win_fall_out_of_step(win);
    osc__end_access(call, win,
                    met == OSC_OK && (mode & OSC_MODE_NOSUCCEED) == 0 ? OSC__FENCED
                                                                      : OSC__NO_ACCESS);
    return osc__worse(finished, met);
}

#endif
