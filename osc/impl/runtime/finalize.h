/* osc/impl/runtime/finalize.h: ends the job. It needs nothing of the launcher, which may have lost
 * a rank. */
#ifndef OSC_IMPL_RUNTIME_FINALIZE_H
#define OSC_IMPL_RUNTIME_FINALIZE_H

#include "osc/impl/runtime/process_exit.h"
#include "osc/impl/sync/active.h"
#include "osc/impl/sync/passive.h"
#include "osc/impl/window/closing.h"

/* Seconds to stay for the others after a rank has died in the last moment of the job. */
#define OSC__PARTING_PATIENCE 2.0
#define OSC__SWEEP_INTERVAL 0.2

/* Ends the epochs on which another rank may be waiting. Fails only by timing out. */
static inline osc_status osc__release_window(osc__call *call, osc_win *win)
{
    if (win->access == OSC__STARTED) {
        OSC__FOR_EACH_RANK (rank, &win->reachable)
            if (osc__announce_completion(call, win, rank) == OSC_ERR_TIMEOUT)
                return OSC_ERR_TIMEOUT;
        return OSC_OK;
    }
    return osc__release_all_locks(call, win);
}

/* Leaves the window open if this times out. */
OSC__COLD osc_status osc__close_leftover(osc__call *call, osc_win *win)
{
    const osc_status status = osc__win_close(call, win);

    if (status == OSC_ERR_TIMEOUT)
        return status;
    if (call->job->settings.log >= OSC__LOG_WARN)
        (void)fprintf(stderr,
                      "osc: rank %d: osc_finalize: warning: %s was left open; free it with "
                      "osc_win_free\n",
                      call->job->transport.rank, osc__win_label(win).text);
    osc__win_delete(win);
    return status;
}

/* Waits up to `seconds` for each window, but after a timeout only does its part for the rest. A
 * failure other than that goes to *failure and *cause. True if all are closed. */
static inline bool osc__sweep_leftovers(osc__call *call, double seconds, osc_status *failure,
                                        osc__cause *cause)
{
    const double a_moment = 1e-9; /* a patience of 0 says that the call was interrupted */
    bool all_closed = true;

    OSC__FOR_EACH (link, &call->job->windows.open) {
        if (osc__win_at(link)->storage->is_orphan)
            continue;
        call->began = 0;
        call->patience = all_closed ? seconds : a_moment;
        const osc_status status = osc__close_leftover(call, osc__win_at(link));
        all_closed &= status != OSC_ERR_TIMEOUT;
        if (status != OSC_OK && status != OSC_ERR_TIMEOUT) {
            *failure = status;
            *cause = call->cause;
        }
        if (call->patience == 0)
            return false;
    }
    return all_closed;
}

/* Threads may have made the windows in a different order on each rank, so none is waited for long
 * while others are open. */
static inline osc_status osc__free_open_windows(osc__call *call)
{
    const double patience = call->patience, began = osc__now();
    osc_status failure = OSC_OK;
    osc__cause cause;

    OSC__FOR_EACH (link, &call->job->windows.open)
        OSC__TRY(osc__release_window(call, osc__win_at(link)));
    while (!osc__sweep_leftovers(call, OSC__SWEEP_INTERVAL, &failure, &cause)) {
        if (call->patience == 0)
            return OSC__REFUSE(call, OSC_ERR_TIMEOUT, "interrupted while freeing open windows");
        if (patience >= 0 && osc__now() - began >= patience)
            return OSC__REFUSE(call, OSC_ERR_TIMEOUT,
                               "timed out after %g s, waiting for the members of a window that was "
                               "left open: every member must make this call",
                               patience);
    }
    call->patience = patience;
    call->began = began;
    if (failure != OSC_OK)
        call->cause = cause;
    return failure;
}

/* A rank that left at once would look dead to those still closing, however long they are stopped.
 * So all meet once more. That fails only by timing out, and can then be repeated. */
static inline osc_status osc__take_leave(osc__call *call)
{
    osc__job *job = call->job;
    const osc__cause cause = call->cause;

    job->is_ending = true;
    const osc_status met = osc__win_barrier(call, job->windows.own, OSC__FENCE_FLAGS, 1);
    if (met == OSC_ERR_TIMEOUT)
        return met;
    /* Mostly a rank has just exited. In a large job, telling all would open a link to each. */
    if (met != OSC_OK && job->transport.size <= OSC__MOST_EAGER_RANKS) {
        call->patience = OSC__PARTING_PATIENCE;
        call->began = 0;
        osc__send_close_notices(job->windows.own);
        (void)osc__await_close_notices(call, job->windows.own);
    }
    call->cause = cause;
    return OSC_OK;
}

static inline osc_status osc__wind_down(osc__call *call)
{
    osc__hold(call);
    if (call->job->is_ending)
        return osc__take_leave(call);
    const osc_status freed = osc__free_open_windows(call);
    if (freed == OSC_ERR_TIMEOUT)
        return freed;
    const osc_status closed = osc__win_close(call, call->job->windows.own);
    return osc__worse(freed, closed == OSC_OK ? osc__take_leave(call) : closed);
}

/* It leaves the call itself, while there is a job to report to. */
OSC__COLD osc_status osc__finalize(osc__call *call, osc_team *world)
{
    if (osc__is_forked_child(call->job)) /* running its parent's exit handlers or destructors */
        return OSC_OK;
    if (world != call->job->teams->world)
        return OSC__REFUSE(call, OSC_ERR_ARG, "this team is not the world: call osc_team_free");
    const osc_status status = osc__leave(call, osc__wind_down(call));

    call->is_quiet = true;
    if (status != OSC_ERR_TIMEOUT)
        osc__job_delete(call->job);
    return status;
}

#endif
