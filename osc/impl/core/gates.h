/* osc/impl/core/gates.h: opens and shuts the gates of the fast paths. Nothing else in the engine
 * writes them. */
#ifndef OSC_IMPL_CORE_GATES_H
#define OSC_IMPL_CORE_GATES_H

#include "osc/impl/core/window.h"

/* Call after a change to the access epoch, or to the busy targets. */
static inline void osc__win_update_gate(osc_win *win)
{
    OSC__RELEASE(win->settled, !win->job->sees_every_call && win->access != OSC__NO_ACCESS &&
                                   win->core->busy.count == 0 &&
                                   !OSC__PEEK(win->core->has_failed_peer));
}

/* For a target on which an operation has passed the epoch's checks. */
static inline void osc__open_gates(osc_win *win, int rank)
{
    osc__target *target = osc__target_of(win, rank);

    osc__rank_set_add(&win->admitted, rank);
    if (win->job->sees_every_call)
        return;
    OSC__POKE(target->direct, target->base);
    OSC__RELEASE(target->settled, !osc__rank_set_has(&win->core->busy, rank));
}

/* Needs the job's lock, as do the rest. */
static inline void osc__target_set_busy(osc_win *win, int rank)
{
    osc__rank_set_add(&win->core->busy, rank);
    OSC__POKE(osc__target_of(win, rank)->settled, false);
    OSC__POKE(win->settled, false);
}

static inline void osc__target_set_idle(osc_win *win, int rank)
{
    osc__rank_set_remove(&win->core->busy, rank);
    OSC__RELEASE(osc__target_of(win, rank)->settled, !win->job->sees_every_call &&
                                                         !osc__member_is_dead(win, rank) &&
                                                         osc__rank_set_has(&win->admitted, rank));
    osc__win_update_gate(win);
}

/* Threads would have to take turns at it. */
static inline void osc__open_batch_gate(osc_win *win, int rank, osc__batch *batch)
{
    if (!win->job->sees_every_call && !win->job->settings.options.threads &&
        win->core->options.coalesce != OSC_NEVER && !win->members[rank].has_rdma)
        OSC__POKE(osc__target_of(win, rank)->batch, batch);
}

static inline void osc__shut_batch_gate(osc_win *win, int rank)
{
    OSC__POKE(osc__target_of(win, rank)->batch, NULL);
}

/* For a window that is ready for use. */
static inline void osc__open_lock_gate(osc_win *win)
{
    OSC__POKE(win->locks_inline, !win->job->sees_every_call &&
                                     !win->job->settings.options.threads &&
                                     !win->core->options.no_locks &&
                                     win->atomicity != OSC__BY_UCX && !win->core->has_failed_peer);
}

static inline void osc__shut_lock_gate(osc_win *win)
{
    OSC__POKE(win->locks_inline, false);
}

static inline void osc__shut_gates_for_failure(osc_win *win, int rank)
{
    OSC__POKE(win->core->has_failed_peer, true);
    OSC__POKE(win->settled, false);
    osc__shut_lock_gate(win);
    osc__target_shut(osc__target_of(win, rank));
}

#endif
