/* osc/impl/sync/epoch.h: which calls the present epoch allows, and how a target enters and leaves
 * it. */
#ifndef OSC_IMPL_SYNC_EPOCH_H
#define OSC_IMPL_SYNC_EPOCH_H

#include "osc/impl/stream/origin/completion.h"
#include "osc/impl/sync/state.h"

static inline bool osc__in_fence_epoch(const osc_win *win)
{
    return win->access == OSC__FENCED && win->admitted.count > 0;
}

/* Refuses the call, and says how to end the access epoch that is in its way. */
OSC__COLD osc_status osc__refuse_in_epoch(osc__call *call, const osc_win *win)
{
    if (win->sync->out_of_step)
        return OSC__REFUSE(call, OSC_ERR_SYNC,
                           "a fence or a free has timed out, so the window can only be freed");
    if (win->access == OSC__LOCKS)
        return OSC__REFUSE(call, OSC_ERR_SYNC, "rank %d is still locked: call osc_unlock first",
                           osc__rank_set_next(&win->reachable, 0));
    return OSC__REFUSE(call, OSC_ERR_SYNC, "%s",
                       win->access == OSC__LOCKED_ALL
                           ? "all ranks are still locked: call osc_unlock_all first"
                       : win->access == OSC__STARTED
                           ? "an epoch of osc_start is open: call osc_complete first"
                           : "operations have followed the last fence: end their epoch with "
                             "osc_fence first");
}

/* Fails if any access epoch is open. */
static inline osc_status osc__check_no_access(osc__call *call, const osc_win *win)
{
    if (!win->sync->out_of_step && (win->access == OSC__NO_ACCESS ||
                                    (win->access == OSC__FENCED && !osc__in_fence_epoch(win))))
        return OSC_OK;
    return osc__refuse_in_epoch(call, win);
}

static inline osc_status osc__check_not_exposed(osc__call *call, const osc_win *win)
{
    if (!win->sync->exposed)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_SYNC, "an epoch of osc_post is open: call osc_wait first");
}

/* `rank` is a member. */
static inline bool osc__epoch_reaches(const osc_win *win, int rank)
{
    return win->access == OSC__FENCED || win->access == OSC__LOCKED_ALL ||
           osc__rank_set_has(&win->reachable, rank);
}

/* Fails unless operations on `rank` are allowed. */
static inline osc_status osc__check_access(osc__call *call, const osc_win *win, int rank)
{
    OSC__TRY(osc__check_rank(call, &win->group, rank));
    if (osc__epoch_reaches(win, rank))
        return OSC_OK;
    if (win->sync->out_of_step)
        return osc__refuse_in_epoch(call, win);
    if (win->access == OSC__STARTED)
        return OSC__REFUSE(call, OSC_ERR_SYNC, "rank %d is not among those given to osc_start",
                           rank);
    return OSC__REFUSE(call, OSC_ERR_SYNC,
                       "no access epoch is open on rank %d: call osc_lock, osc_lock_all, osc_fence "
                       "or osc_start first",
                       rank);
}

static inline osc_status osc__check_mode(osc__call *call, int mode, int allowed, const char *names)
{
    if ((mode & ~allowed) == 0)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_ARG, "`mode` is %#x, but this call takes only 0 or %s",
                       (unsigned)mode, names);
}

static inline void osc__set_access(osc_win *win, osc__access access)
{
    win->access = access;
    osc__win_update_gate(win);
}

/* Loads and stores must wait here for the post. Other operations can wait in their channel. */
static inline osc_status osc__await_post(osc__call *call, osc_win *win, int rank)
{
    osc__control *control = osc__target_of(win, rank)->control;
    const uint64_t starts = win->members[rank].starts;
    osc__channel *channel;

    if (control != NULL)
        return osc__await_count(call, win,
                                &osc__control_posts(control, win->group.size)[win->group.rank],
                                starts, rank, "call osc_post");
    return osc__gather_barrier(call, win, rank, osc__make_record(OSC__AWAIT_POST, 0, 0, 0, starts),
                               &channel);
}

/* Keeps what this rank sends from overtaking what others sent before the last fence. */
static inline osc_status osc__follow_fence(osc__call *call, osc_win *win, int rank)
{
    const uint64_t fence = win->members[rank].awaited_fence;
    osc__channel *channel;

    if (OSC__LIKELY(fence == 0))
        return OSC_OK;
    OSC__TRY(osc__gather_barrier(call, win, rank,
                                 osc__make_record(OSC__AWAIT_FENCE, 0, 0, 0, fence), &channel));
    win->members[rank].awaited_fence = 0;
    return OSC_OK;
}

/* Lets the first operation of an epoch through to `rank`, and with it the fast paths. */
static inline osc_status osc__admit(osc__call *call, osc_win *win, int rank)
{
    if (osc__rank_set_has(&win->admitted, rank))
        return OSC_OK;
    OSC__TRY(osc__follow_fence(call, win, rank));
    if (win->access == OSC__STARTED)
        OSC__TRY(osc__await_post(call, win, rank));
    osc__open_gates(win, rank);
    return OSC_OK;
}

OSC__ONE_COPY void osc__dismiss(osc__call *call, osc_win *win, int rank)
{
    osc__target *target = osc__target_of(win, rank);

    osc__target_shut(target);
    osc__rank_set_remove(&win->admitted, rank);
    if (win->members[rank].channel != NULL) {
        osc__hold(call);
        win->members[rank].channel->was_locked_out = false;
        osc__channel_trim(win->members[rank].channel);
        osc__mark_idle_if_so(win->members[rank].channel);
    }
}

OSC__ONE_COPY void osc__end_access(osc__call *call, osc_win *win, osc__access next)
{
    OSC__FOR_EACH_RANK (rank, &win->admitted)
        osc__dismiss(call, win, rank);
    osc__rank_set_clear(&win->reachable);
    osc__set_access(win, next);
}

#endif
