/* osc/impl/sync/passive.h: the epochs of osc_lock and osc_lock_all. */
#ifndef OSC_IMPL_SYNC_PASSIVE_H
#define OSC_IMPL_SYNC_PASSIVE_H

#include "osc/impl/sync/flush.h"
#include "osc/impl/sync/locks.h"

/* Seconds that osc_lock_all first waits for one lock while it holds others. */
#define OSC__FIRST_PATIENCE 4e-3

static inline osc_status osc__check_lockable(osc__call *call, const osc_win *win, int mode)
{
    OSC__TRY(osc__check_mode(call, mode, OSC_MODE_NOCHECK, "OSC_MODE_NOCHECK"));
    if (!win->core->options.no_locks)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_SYNC,
                       "the window was made with the promise no_locks: make it without that "
                       "option, or use osc_fence or osc_start");
}

static inline osc_status osc__take_lock(osc__call *call, osc_win *win, int rank, osc_lock_kind kind)
{
    const osc__channel *channel = win->members[rank].channel;
    bool is_held;

    OSC__TRY(osc__await_deferred_lock(call));
    if (OSC__UNLIKELY(win->core->flavour == OSC__DYNAMIC))
        win->storage->members[rank].locks_directly =
            osc__may_pass_stream(win, rank) && (channel == NULL || !channel->has_withdrawn);
    /* After a death the lock may be poisoned, which this call should be the one to say. */
    if (osc__lock_of(win, rank) == NULL && !OSC__PEEK(win->core->has_failed_peer))
        return osc__defer_lock(call, win, rank, kind);
    OSC__TRY(osc__ask_for_lock(call, win, rank, kind));
    const osc_status status = osc__await_lock(call, win, rank, -1, &is_held);
    if (status != OSC_OK)
        osc__withdraw_lock(call, win, rank);
    return status;
}

static inline void osc__end_lock_epoch(osc__call *call, osc_win *win, int rank)
{
    osc__dismiss(call, win, rank);
    osc__rank_set_remove(&win->reachable, rank);
    if (win->reachable.count == 0)
        osc__set_access(win, OSC__NO_ACCESS);
}

static inline osc_status osc__lock(osc__call *call, osc_win *win, int rank, osc_lock_kind kind,
                                   int mode)
{
    OSC__TRY(osc__check_rank(call, &win->group, rank));
    if (kind != OSC_LOCK_SHARED && kind != OSC_LOCK_EXCLUSIVE)
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "`kind` is %d, not OSC_LOCK_SHARED or OSC_LOCK_EXCLUSIVE", (int)kind);
    OSC__TRY(osc__check_lockable(call, win, mode));
    if (win->access != OSC__LOCKS)
        OSC__TRY(osc__check_no_access(call, win));
    else if (osc__rank_set_has(&win->reachable, rank))
        return OSC__REFUSE(call, OSC_ERR_SYNC, "rank %d is locked already: call osc_unlock first",
                           rank);
    OSC__TRY(osc__check_alive(call, win, rank));

    OSC__TRY(osc__follow_fence(call, win, rank));
    /* The epoch opens first, so that another thread cannot open it again during the wait. */
    osc__rank_set_add(&win->reachable, rank);
    osc__set_access(win, OSC__LOCKS);
    const osc_status status = mode == 0 ? osc__take_lock(call, win, rank, kind) : OSC_OK;
    if (status == OSC_OK)
        osc__open_gates(win, rank);
    else
        osc__end_lock_epoch(call, win, rank);
    return status;
}

static inline osc_status osc__unlock(osc__call *call, osc_win *win, int rank)
{
    OSC__TRY(osc__check_rank(call, &win->group, rank));
    if (win->access == OSC__LOCKED_ALL)
        return OSC__REFUSE(call, OSC_ERR_SYNC,
                           "osc_lock_all opened this epoch: call osc_unlock_all");
    if (win->access != OSC__LOCKS || !osc__rank_set_has(&win->reachable, rank))
        return OSC__REFUSE(call, OSC_ERR_SYNC, "rank %d is not locked: call osc_lock first", rank);
    OSC__TRY(osc__release_lock(call, win, rank));
    const osc_status status = osc__finish(call, win, rank, OSC__REMOTELY);
    if (status == OSC_ERR_TIMEOUT)
        return status;
    osc__end_lock_epoch(call, win, rank);
    osc__end_flush(call, win, false);
    return status;
}

/* A dead rank has nothing left to guard. */
static inline osc_status osc__unless_dead(const osc_win *win, int rank, osc_status status)
{
    return status == OSC_ERR_PEER_FAILED && osc__member_is_dead(win, rank) ? OSC_OK : status;
}

static inline osc_status osc__ask_for_shared_lock(osc__call *call, osc_win *win, int rank)
{
    if (osc__rank_set_has(&win->reachable, rank) || osc__member_is_dead(win, rank))
        return OSC_OK;
    osc__rank_set_add(&win->reachable, rank);
    return osc__unless_dead(win, rank, osc__ask_for_lock(call, win, rank, OSC_LOCK_SHARED));
}

/* Waits for the lock of *contended, if that is a rank, while it holds nothing; then asks for the
 * rest at once. *contended becomes the one that outlasted `patience`, or -1. */
static inline osc_status osc__try_all_locks(osc__call *call, osc_win *win, double patience,
                                            int *contended)
{
    bool is_held = true;

    if (*contended >= 0) {
        OSC__TRY(osc__ask_for_shared_lock(call, win, *contended));
        OSC__TRY(osc__unless_dead(win, *contended,
                                  osc__await_lock(call, win, *contended, -1, &is_held)));
    }
    for (int rank = 0; rank < win->group.size; rank++)
        OSC__TRY(osc__ask_for_shared_lock(call, win, rank));
    OSC__FOR_EACH_RANK (rank, &win->reachable) {
        is_held = true;
        OSC__TRY(osc__unless_dead(win, rank, osc__await_lock(call, win, rank, patience, &is_held)));
        *contended = rank;
        if (!is_held && !osc__member_is_dead(win, rank))
            return OSC_OK;
    }
    *contended = -1;
    return OSC_OK;
}

/* Holding some locks while waiting for others can deadlock with a writer that takes several, in
 * whatever order. So after a while all are given back, and the next try is twice as patient. */
static inline osc_status osc__take_all_locks(osc__call *call, osc_win *win)
{
    double patience = OSC__FIRST_PATIENCE * (1 + (double)win->group.rank / win->group.size);
    int contended = -1;

    OSC__TRY(osc__await_deferred_lock(call));
    for (;;) {
        const osc_status status = osc__try_all_locks(call, win, patience, &contended);

        if (status == OSC_OK && contended < 0)
            return OSC_OK;
        OSC__FOR_EACH_RANK (rank, &win->reachable)
            osc__withdraw_lock(call, win, rank);
        osc__rank_set_clear(&win->reachable);
        if (status != OSC_OK)
            return status;
        patience *= 2;
    }
}

static inline osc_status osc__lock_all(osc__call *call, osc_win *win, int mode)
{
    OSC__TRY(osc__check_lockable(call, win, mode));
    OSC__TRY(osc__check_no_access(call, win));
    osc__set_access(win, OSC__LOCKED_ALL);
    const osc_status status = mode == 0 ? osc__take_all_locks(call, win) : OSC_OK;
    if (status != OSC_OK)
        osc__end_access(call, win, OSC__NO_ACCESS);
    return status;
}

static inline osc_status osc__release_all_locks(osc__call *call, osc_win *win)
{
    OSC__FOR_EACH_RANK (rank, &win->reachable)
        OSC__TRY(osc__release_lock(call, win, rank));
    return OSC_OK;
}

static inline osc_status osc__unlock_all(osc__call *call, osc_win *win)
{
    if (win->access != OSC__LOCKED_ALL)
        return OSC__REFUSE(call, OSC_ERR_SYNC, "%s",
                           win->access == OSC__LOCKS
                               ? "osc_lock opened this epoch: call osc_unlock"
                               : "there is no epoch to end: call osc_lock_all first");
    OSC__TRY(osc__release_all_locks(call, win));
    const osc_status status = osc__finish_all(call, win, OSC__REMOTELY);
    if (status == OSC_ERR_TIMEOUT)
        return status;
    osc__end_access(call, win, OSC__NO_ACCESS);
    osc__end_flush(call, win, false);
    return status;
}

#endif
