/* osc/impl/job/finalize.h: ends the job. It needs nothing of the launcher, which may have lost a
 * rank. */
#ifndef OSC_IMPL_JOB_FINALIZE_H
#define OSC_IMPL_JOB_FINALIZE_H

#include "osc/impl/job/storage.h"
#include "osc/impl/sync/active.h"
#include "osc/impl/sync/passive.h"
#include "osc/impl/window/closing.h"

/* Seconds to stay for the others once nothing depends on it but their peace of mind. */
#define OSC__PARTING_PATIENCE 2.0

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

static inline osc_status osc__free_open_windows(osc__call *call)
{
    osc__job *job = call->job;
    osc_status status = OSC_OK;

    OSC__FOR_EACH (link, &job->windows)
        OSC__TRY(osc__release_window(call, OSC__ITEM(link, osc_win, link)));
    OSC__FOR_EACH (link, &job->windows) {
        osc_win *win = OSC__ITEM(link, osc_win, link);

        if (win->is_orphan)
            continue;
        status = osc__worse(status, osc__win_close(call, win));
        if (status == OSC_ERR_TIMEOUT)
            return status;
        if (job->settings.log >= OSC__LOG_WARN)
            (void)fprintf(stderr,
                          "osc: rank %d: osc_finalize: warning: window %u was left open; free it "
                          "with osc_win_free\n",
                          job->transport.rank, win->id);
        osc__win_delete(win);
    }
    return status;
}

/* A rank that left at once would look dead to those still closing. So all meet once more, and what
 * goes wrong from here on is no failure. */
static inline void osc__take_leave(osc__call *call)
{
    osc__job *job = call->job;

    job->is_ending = true;
    call->patience = OSC__PARTING_PATIENCE;
    call->began = 0;
    if (osc__win_barrier(call, job->own_window, OSC__FENCE_FLAGS, 1) == OSC_ERR_PEER_FAILED) {
        osc__send_close_notices(job->own_window);
        (void)osc__await_close_notices(call, job->own_window);
    }
}

static inline osc_status osc__wind_down(osc__call *call)
{
    osc__hold(call);
    const osc_status freed = osc__free_open_windows(call);
    if (freed == OSC_ERR_TIMEOUT)
        return freed;
    const osc_status closed = osc__win_close(call, call->job->own_window);
    if (closed == OSC_OK) {
        const osc__cause cause = call->cause;

        osc__take_leave(call);
        call->cause = cause;
    }
    return osc__worse(freed, closed);
}

OSC__COLD osc_status osc__finalize(osc_team *world)
{
    osc__job *job = world->job;
    osc__call call;

    osc__enter(&call, job, "osc_finalize");
    if (world != job->world)
        return osc__leave(&call, OSC__REFUSE(&call, OSC_ERR_ARG,
                                             "this team is not the world: call osc_team_free"));
    const osc_status status = osc__leave(&call, osc__wind_down(&call));
    if (status != OSC_ERR_TIMEOUT)
        osc__job_delete(job);
    return status;
}

#endif
