/* osc/impl/core/guard.h: makes accumulates on memory that is mapped here atomic, in the way that
 * the window has chosen, and breaks the stripe lock of a rank that has died. */
#ifndef OSC_IMPL_CORE_GUARD_H
#define OSC_IMPL_CORE_GUARD_H

#include "osc/impl/core/window.h"
#include "osc/impl/reduce/combine.h"

enum { OSC__STRIPE_SPINS = 200 };

/* Takes the stripe from `holder`, which is 0 for nobody, unless it has changed hands. */
static inline bool osc__stripe_seize(const osc_win *win, osc__stripe *stripe, uint32_t holder)
{
    return __atomic_compare_exchange_n(&stripe->holder, &holder, (uint32_t)win->group.rank + 1,
                                       false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* A holder works on a few KiB and waits for nothing, so this is enough unless it was preempted. */
static inline bool osc__spin_for_stripe(const osc_win *win, osc__stripe *stripe)
{
    for (int turn = 0; turn < OSC__STRIPE_SPINS; turn++) {
        if (OSC__PEEK(stripe->holder) == 0 && osc__stripe_seize(win, stripe, 0))
            return true;
        osc__cpu_relax();
    }
    return false;
}

/* Takes the stripe if it is free or its holder is dead. Needs the job's lock. It asks the kernel
 * rather than the transport, which a handler must not poll. */
static inline bool osc__claim_stripe(const osc_win *win, osc__stripe *stripe, int *holder)
{
    const uint32_t word = OSC__PEEK(stripe->holder);

    *holder = (int)(word - 1);
    if (word != 0 &&
        !(osc__group_has(&win->group, *holder) && osc__peer_has_ended(osc__win_peer(win, *holder))))
        return false;
    return osc__stripe_seize(win, stripe, word);
}

/* The holder may be stopped for any time, so a handler gives up, and its record is parked. */
static inline bool osc__await_stripe_as_target(void *context, osc__stripe *stripe)
{
    const osc_win *win = (const osc_win *)context;
    int holder;

    return osc__spin_for_stripe(win, stripe) || osc__claim_stripe(win, stripe, &holder);
}

/* The guard waits as a handler does. */
static inline osc__guard osc__guard_for(osc_win *win, osc__control *control, uintptr_t base)
{
    osc__guard guard;

    guard.stripes = win->atomicity == OSC__BY_STRIPES ? control->stripes : NULL;
    guard.base = base;
    guard.me = (uint32_t)win->group.rank + 1;
    guard.await = osc__await_stripe_as_target;
    guard.context = win;
    guard.kernels = &win->job->kernels;
    return guard;
}

#endif
