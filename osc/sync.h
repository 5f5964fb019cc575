/* osc/sync.h: epochs, in which operations are allowed, and the calls that complete operations.
 * `mode` is 0, or a sum of OSC_MODE_* promises. */
#ifndef OSC_SYNC_H
#define OSC_SYNC_H

#include "osc/impl/inline/lock.h"

/* Collective. Completes this rank's operations and those on its window, and lets it address every
 * rank. A fence opens an epoch only once an operation follows it: until then the window may be
 * locked, posted, started or freed. */
OSC__API osc_status osc_fence(osc_win *win, int mode)
{
    return OSC__TO_ENGINE(win, fence, win, mode);
}

/* Opens this rank's window to the listed origins, until osc_wait. Never waits. */
OSC__API osc_status osc_post(osc_win *win, const int *ranks, size_t count, int mode)
{
    return OSC__TO_ENGINE(win, post, win, ranks, count, mode);
}

/* Opens an access epoch on the listed targets. An operation may wait for its target's post. */
OSC__API osc_status osc_start(osc_win *win, const int *ranks, size_t count, int mode)
{
    return OSC__TO_ENGINE(win, start, win, ranks, count, mode);
}

/* Ends the epoch of osc_start. Local buffers are free on return. */
OSC__API osc_status osc_complete(osc_win *win)
{
    return OSC__TO_ENGINE(win, complete, win);
}

/* Ends the epoch of osc_post, once every origin has completed and its operations have taken
 * effect here. */
OSC__API osc_status osc_wait(osc_win *win)
{
    return OSC__TO_ENGINE(win, wait, win);
}

/* Does what osc_wait does if that need not wait, and says whether it has. */
OSC__API osc_status osc_test(osc_win *win, bool *done)
{
    return OSC__TO_ENGINE(win, test, win, done);
}

/* Opens an access epoch on `rank`, under its lock. Locks are granted in the order of arrival. Off
 * the self and mapped routes the call may return first; the lock is held by the end of the first
 * flush. A lock whose exclusive holder died guards half-written data, so asking for it gives
 * OSC_ERR_PEER_FAILED. A dead rank's shared locks are released. */
OSC__API osc_status osc_lock(osc_win *win, int rank, osc_lock_kind kind, int mode)
{
    if (osc__try_lock(win, rank, kind, mode))
        return OSC_OK;
    return OSC__TO_ENGINE(win, lock, win, rank, kind, mode);
}

/* Completes the operations on `rank` there, and releases its lock. */
OSC__API osc_status osc_unlock(osc_win *win, int rank)
{
    if (osc__try_unlock(win, rank))
        return OSC_OK;
    return OSC__TO_ENGINE(win, unlock, win, rank);
}

/* Opens an access epoch on every rank, and returns holding the shared lock of each that lives. With
 * OSC_MODE_NOCHECK it contacts none of them. */
OSC__API osc_status osc_lock_all(osc_win *win, int mode)
{
    return OSC__TO_ENGINE(win, lock_all, win, mode);
}

/* Completes all operations at their targets, and releases the locks of osc_lock_all. */
OSC__API osc_status osc_unlock_all(osc_win *win)
{
    return OSC__TO_ENGINE(win, unlock_all, win);
}

/* Returns once the earlier operations on `rank` have taken effect there. Like the calls below, it
 * is allowed in every kind of access epoch. */
OSC__API_INLINE osc_status osc_flush(osc_win *win, int rank)
{
    if (osc__try_flush(win, rank, OSC__REMOTELY))
        return OSC_OK;
    return OSC__TO_ENGINE(win, flush, win, rank, OSC__REMOTELY);
}

/* The same for every target. */
OSC__API_INLINE osc_status osc_flush_all(osc_win *win)
{
    if (osc__try_flush_all(win, OSC__REMOTELY))
        return OSC_OK;
    return OSC__TO_ENGINE(win, flush_all, win, OSC__REMOTELY);
}

/* Returns once the local buffers of the earlier operations on `rank` are free or filled. */
OSC__API_INLINE osc_status osc_flush_local(osc_win *win, int rank)
{
    if (osc__try_flush(win, rank, OSC__LOCALLY))
        return OSC_OK;
    return OSC__TO_ENGINE(win, flush, win, rank, OSC__LOCALLY);
}

/* The same for every target. */
OSC__API_INLINE osc_status osc_flush_local_all(osc_win *win)
{
    if (osc__try_flush_all(win, OSC__LOCALLY))
        return OSC_OK;
    return OSC__TO_ENGINE(win, flush_all, win, OSC__LOCALLY);
}

/* Earlier operations on `rank` take effect there before later ones. Waits only on the rdma route.
 */
OSC__API_INLINE osc_status osc_order(osc_win *win, int rank)
{
    if (osc__try_flush(win, rank, OSC__IN_ORDER))
        return OSC_OK;
    return OSC__TO_ENGINE(win, flush, win, rank, OSC__IN_ORDER);
}

/* Orders this rank's own loads and stores on the window against other ranks' operations, and serves
 * peers, so that a loop may poll the window with it. Needs no epoch. */
OSC__API_INLINE osc_status osc_sync(osc_win *win)
{
    osc__full_fence();
    if (win != NULL && win->all_direct && osc__poll_can_wait(&win->flushes))
        return OSC_OK;
    return OSC__TO_ENGINE(win, sync, win);
}

#endif
