/* osc/impl/core/gates.h: opens and shuts the gates of the fast paths. */
#ifndef OSC_IMPL_CORE_GATES_H
#define OSC_IMPL_CORE_GATES_H

#include "osc/impl/core/window.h"
#include "osc/impl/inline/rdma.h"

#include <linux/membarrier.h>
#include <sched.h>

/* The program's thread opens gates without the job's lock, while the progress thread may shut them
 * for a death. Each stores, fences, and then looks at the other's word, so one of the two leaves
 * the gate shut. */
static inline bool osc__has_failed_meanwhile(const osc_win *win)
{
    osc__full_fence();
    return OSC__UNLIKELY(OSC__ACQUIRE(win->core->has_failed_peer));
}

/* Call after a change to the access epoch, or to the busy targets. */
static inline void osc__win_update_gate(osc_win *win)
{
    const bool opens = !win->job->sees_every_call && win->access != OSC__NO_ACCESS &&
                       win->core->busy.count == 0 && !OSC__PEEK(win->core->has_failed_peer);

    if (opens == OSC__PEEK(win->settled))
        return;
    OSC__RELEASE(win->settled, opens);
    if (opens && osc__has_failed_meanwhile(win))
        OSC__POKE(win->settled, false);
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
    if (osc__has_failed_meanwhile(win) && osc__peer_is_dead(osc__win_peer(win, rank)))
        osc__target_shut(target);
}

static inline void osc__shut_lock_gate(osc_win *win)
{
    OSC__POKE(win->locks_inline, false);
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
    OSC__POKE(osc__target_of(win, rank)->rdma, NULL);
    OSC__RELEASE(osc__target_of(win, rank)->settled, !win->job->sees_every_call &&
                                                         !osc__member_is_dead(win, rank) &&
                                                         osc__rank_set_has(&win->admitted, rank));
    osc__win_update_gate(win);
}

/* For a busy target. Either may be NULL. Threads would have to take turns at these gates. */
static inline void osc__open_route_gates(osc_win *win, int rank, osc__batch *batch,
                                         osc__rdma_link *link)
{
    osc__job *job = win->job;
    osc__target *target = osc__target_of(win, rank);

    if (job->sees_every_call || job->settings.options.threads)
        return;
    OSC__POKE(target->batch, win->core->options.coalesce != OSC_NEVER ? batch : NULL);
    OSC__POKE(target->rdma, link);
    if (link != NULL && (job->thread.can_reclaim || !job->thread.is_running))
        OSC__POKE(job->gates.lends_worker, true);
}

static inline void osc__shut_route_gates(osc_win *win, int rank)
{
    OSC__POKE(osc__target_of(win, rank)->batch, NULL);
    OSC__POKE(osc__target_of(win, rank)->rdma, NULL);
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

static inline void osc__shut_gates_for_failure(osc_win *win, int rank)
{
    OSC__RELEASE(win->core->has_failed_peer, true);
    osc__shut_lock_gate(win);
    osc__full_fence();
    OSC__POKE(win->settled, false);
    osc__target_shut(osc__target_of(win, rank));
}

/* False where the kernel, or a container's filter, lacks membarrier. The worker is then never lent.
 */
static inline bool osc__prepare_to_reclaim_worker(void)
{
    return osc__syscall(SYS_membarrier, (long)MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0L) == 0;
}

/* The progress thread's half of osc__enter_ucx. True if the worker was lent. */
static inline bool osc__reclaim_worker(osc__job_gates *gates)
{
    if (!OSC__PEEK(gates->lends_worker))
        return false;
    OSC__POKE(gates->lends_worker, false);
    (void)osc__syscall(SYS_membarrier, (long)MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0L);
    while (OSC__ACQUIRE(gates->is_in_ucx))
        sched_yield();
    return true;
}

#endif
