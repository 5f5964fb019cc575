/* osc/impl/window/guard.h: makes accumulates on memory that is mapped here atomic, in the way that
 * the window has chosen, and breaks the stripe lock of a rank that has died. */
#ifndef OSC_IMPL_WINDOW_GUARD_H
#define OSC_IMPL_WINDOW_GUARD_H

#include "osc/impl/reduce/combine.h"
#include "osc/impl/state/job.h"

#include <sched.h>

enum { OSC__STRIPE_SPINS = 200, OSC__YIELDS_PER_PULSE_CHECK = 64 };

/* Asks the kernel rather than the transport, which must not be polled from here. */
static inline bool osc__holder_is_dead(osc_win *win, uint32_t holder, bool job_is_locked)
{
    osc__job *job = win->job;

    if (!osc__group_has(&win->group, (int)(holder - 1)) || (int)holder - 1 == win->group.rank)
        return false;
    if (!job_is_locked)
        pthread_mutex_lock(&job->lock);
    const bool is_dead =
        osc__liveness_is_dead(&job->transport.liveness, win->group.members[holder - 1]);
    if (!job_is_locked)
        pthread_mutex_unlock(&job->lock);
    return is_dead;
}

/* A holder works on a few KiB and waits for nothing, so this is short unless it was preempted. */
static inline void osc__await_stripe(osc_win *win, osc__stripe *stripe, bool job_is_locked)
{
    const uint32_t me = (uint32_t)win->group.rank + 1;

    for (unsigned turn = 1;; turn++) {
        uint32_t holder = OSC__PEEK(stripe->holder);

        if ((holder == 0 || (turn > OSC__STRIPE_SPINS && turn % OSC__YIELDS_PER_PULSE_CHECK == 0 &&
                             osc__holder_is_dead(win, holder, job_is_locked))) &&
            __atomic_compare_exchange_n(&stripe->holder, &holder, me, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return;
        if (turn > OSC__STRIPE_SPINS)
            sched_yield();
        else
            osc__cpu_relax();
    }
}

static inline void osc__await_stripe_as_origin(void *win, osc__stripe *stripe)
{
    osc__await_stripe((osc_win *)win, stripe, false);
}

static inline void osc__await_stripe_as_target(void *win, osc__stripe *stripe)
{
    osc__await_stripe((osc_win *)win, stripe, true);
}

static inline osc__guard osc__guard_for(osc_win *win, int rank, bool job_is_locked)
{
    const osc__target *target = osc__target_of(win, rank);
    osc__guard guard;

    guard.stripes = win->atomicity == OSC__BY_STRIPES ? target->control->stripes : NULL;
    guard.base = (uintptr_t)target->base;
    guard.me = (uint32_t)win->group.rank + 1;
    guard.await = job_is_locked ? osc__await_stripe_as_target : osc__await_stripe_as_origin;
    guard.context = win;
    guard.kernels = &win->job->kernels;
    return guard;
}

#endif
