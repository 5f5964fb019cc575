/* osc/impl/sync/active.h: post, start, complete, wait and test. Both sides count their epochs with
 * each other, so either may run ahead. */
#ifndef OSC_IMPL_SYNC_ACTIVE_H
#define OSC_IMPL_SYNC_ACTIVE_H

#include "osc/impl/core/checks.h"
#include "osc/impl/sync/barrier.h"

static inline osc_status osc__post(osc__call *call, osc_win *win, const int *ranks, size_t count,
                                   int mode)
{
    uint64_t *posts = osc__control_posts(win->core->control, win->group.size);

    OSC__TRY(osc__check_mode(call, mode, OSC_MODE_NOCHECK | OSC_MODE_NOSTORE | OSC_MODE_NOPUT,
                             "OSC_MODE_NOCHECK, OSC_MODE_NOSTORE and OSC_MODE_NOPUT"));
    OSC__TRY(osc__check_not_exposed(call, win));
    if (osc__in_fence_epoch(win) || win->sync->out_of_step)
        return osc__refuse_in_epoch(call, win);
    OSC__TRY(osc__read_ranks(call, &win->group, ranks, count, &win->sync->posted));
    if (win->access == OSC__FENCED)
        osc__set_access(win, OSC__NO_ACCESS);
    win->sync->exposed = true;
    for (size_t i = 0; i < count; i++) {
        OSC__RELEASE(posts[ranks[i]], posts[ranks[i]] + 1);
        if (win->core->control_is_mapped)
            osc__wake_member(call, win, ranks[i]);
    }
    osc__wake_member(call, win, win->group.rank); /* for fragments that came early */
    return OSC_OK;
}

/* Waits for nobody: the first operation on a target does. */
static inline osc_status osc__start(osc__call *call, osc_win *win, const int *ranks, size_t count,
                                    int mode)
{
    OSC__TRY(osc__check_mode(call, mode, OSC_MODE_NOCHECK, "OSC_MODE_NOCHECK"));
    OSC__TRY(osc__check_no_access(call, win));
    OSC__TRY(osc__read_ranks(call, &win->group, ranks, count, &win->reachable));
    for (size_t i = 0; i < count; i++)
        win->members[ranks[i]].starts++;
    osc__set_access(win, OSC__STARTED);
    return OSC_OK;
}

OSC__ONE_COPY osc_status osc__announce_completion(osc__call *call, osc_win *win, int rank)
{
    osc__target *target = osc__target_of(win, rank);

    if (target->control == NULL && win->members[rank].channel != NULL &&
        win->members[rank].has_rdma) {
        osc__hold(call);
        OSC__TRY(osc__finish_rdma(call, win->members[rank].channel));
    }
    return osc__set_flag(call, win, rank, OSC__COMPLETE_FLAG, win->members[rank].starts);
}

static inline osc_status osc__finish_started(osc__call *call, osc_win *win, int rank)
{
    if (osc__target_of(win, rank)->control != NULL)
        return OSC_OK;
    /* The target may finish and die at once, having nothing more to tell. */
    if (osc__rank_set_has(&win->core->busy, rank))
        OSC__TRY(osc__finish(call, win, rank,
                             osc__needs_no_answer(win, rank) ? OSC__LOCALLY : OSC__REMOTELY));
    return call->job->thread.is_running ? OSC_OK : osc__drain(call, osc__win_peer(win, rank), rank);
}

static inline bool osc__can_be_repeated(osc_status status)
{
    return status == OSC_ERR_TIMEOUT || status == OSC_ERR_NO_MEMORY;
}

static inline osc_status osc__complete(osc__call *call, osc_win *win)
{
    osc_status status = OSC_OK;

    if (win->access != OSC__STARTED)
        return OSC__REFUSE(call, OSC_ERR_SYNC,
                           "there is no epoch to complete: call osc_start first");
    OSC__FOR_EACH_RANK (rank, &win->reachable) {
        status = osc__worse(status, osc__announce_completion(call, win, rank));
        if (osc__can_be_repeated(status))
            return status;
    }
    OSC__FOR_EACH_RANK (rank, &win->reachable) {
        status = osc__worse(status, osc__finish_started(call, win, rank));
        if (status == OSC_ERR_TIMEOUT)
            return status;
    }
    osc__end_access(call, win, OSC__NO_ACCESS);
    return status;
}

static inline bool osc__has_completed(const osc_win *win, int origin)
{
    const int ranks = win->group.size;

    return OSC__ACQUIRE(osc__control_completes(win->core->control, ranks)[origin]) >=
           osc__control_posts(win->core->control, ranks)[origin];
}

/* The first origin from `from` on that is still awaited, or -1. */
static inline int osc__awaited_origin(const osc_win *win, int from)
{
    int rank = osc__rank_set_next(&win->sync->posted, from);

    while (rank >= 0 && (osc__member_is_dead(win, rank) || osc__has_completed(win, rank)))
        rank = osc__rank_set_next(&win->sync->posted, rank + 1);
    return rank;
}

static inline osc_status osc__end_exposure(osc__call *call, osc_win *win)
{
    osc_status status = OSC_OK;

    OSC__FOR_EACH_RANK (rank, &win->sync->posted) {
        if (!osc__has_completed(win, rank))
            status = osc__worse(status, osc__check_alive(call, win, rank));
        osc__rank_set_remove(&win->sync->posted, rank);
    }
    win->sync->exposed = false;
    return status;
}

OSC__COLD osc_status osc__give_up_on_origins(osc__call *call, const osc_win *win, int first)
{
    int named = 0;

    osc__explain(&call->cause, "timed out after %g s, waiting for osc_complete from rank%s ",
                 call->patience, osc__awaited_origin(win, first + 1) >= 0 ? "s" : "");
    for (int rank = first; rank >= 0; rank = osc__awaited_origin(win, rank + 1))
        osc__name_rank(&call->cause, named++, rank);
    return OSC_ERR_TIMEOUT;
}

static inline osc_status osc__check_exposed(osc__call *call, const osc_win *win)
{
    if (win->sync->exposed)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_SYNC, "there is no epoch to wait for: call osc_post first");
}

static inline osc_status osc__wait(osc__call *call, osc_win *win)
{
    OSC__TRY(osc__check_exposed(call, win));
    for (int rank = 0; (rank = osc__awaited_origin(win, rank)) >= 0;)
        if (osc__pause_on(call, win, rank, "call osc_complete") == OSC_ERR_TIMEOUT)
            return osc__give_up_on_origins(call, win, rank);
    return osc__end_exposure(call, win);
}

static inline osc_status osc__test(osc__call *call, osc_win *win, bool *done)
{
    if (done == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`done` is NULL");
    OSC__TRY(osc__check_exposed(call, win));
    const int awaited = osc__awaited_origin(win, 0);
    if (awaited >= 0) {
        osc__poll_once(call);
        osc__peer_watch(osc__win_peer(win, awaited));
    }
    *done = osc__awaited_origin(win, 0) < 0;
    return *done ? osc__end_exposure(call, win) : OSC_OK;
}

#endif
