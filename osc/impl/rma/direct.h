/* osc/impl/rma/direct.h: an operation on the self or the mapped route. It is complete on return,
 * and runs without the job's lock. */
#ifndef OSC_IMPL_RMA_DIRECT_H
#define OSC_IMPL_RMA_DIRECT_H

#include "osc/impl/core/guard.h"
#include "osc/impl/core/memory/directory.h"
#include "osc/impl/core/plan.h"
#include "osc/impl/core/wait.h"
#include "osc/impl/reduce/scale.h"

typedef struct osc__direct {
    osc__call *call;
    osc_win *win;
    int rank;
    osc__control *control;
    uintptr_t base;
    osc_status status;
} osc__direct;

/* An origin holds no other stripe meanwhile, so it can wait as any call does. */
static inline bool osc__await_stripe_as_origin(void *context, osc__stripe *stripe)
{
    osc__direct *direct = (osc__direct *)context;
    osc__call *call = direct->call;
    int holder;

    if (direct->status != OSC_OK)
        return false;
    if (osc__spin_for_stripe(direct->win, stripe))
        return true;
    osc__hold(call);
    while (direct->status == OSC_OK && !osc__claim_stripe(direct->win, stripe, &holder))
        if (!osc__pause_for(call, OSC__A_PLAIN_STORE))
            direct->status = OSC__REFUSE(
                call, OSC_ERR_TIMEOUT,
                "timed out after %g s, waiting for rank %d to finish an accumulate on rank %d",
                call->patience, holder, direct->rank);
    osc__sign_off(call);
    return direct->status == OSC_OK;
}

static inline osc__guard osc__direct_guard(osc__direct *direct)
{
    osc__guard guard = osc__guard_for(direct->win, direct->control, direct->base);

    guard.await = osc__await_stripe_as_origin;
    guard.context = direct;
    return guard;
}

static inline void osc__direct_plain(osc__direct *direct, const osc__plan *plan, char *at)
{
    const void *source = (const void *)plan->source.start;
    void *result = (void *)plan->result.start;

    if (plan->action == OSC__PUT) {
        osc__copy(at, source, plan->bytes);
    } else if (plan->action == OSC__GET) {
        osc__copy(result, at, plan->bytes);
    } else {
        const osc__guard guard = osc__direct_guard(direct);

        if (plan->action == OSC__COMPARE_SWAP)
            osc__compare_swap(&guard, at, plan->expected, source, result, plan->bytes);
        else
            osc__combine_bytes(&guard, plan->element, plan->op, at, source,
                               plan->action == OSC__FETCH ? result : NULL, plan->bytes);
    }
}

static inline void osc__direct_typed(osc__direct *direct, const osc__plan *plan, uintptr_t base)
{
    osc__cursor remote, source, result;

    osc__side_open(&remote, plan->remote, base);
    osc__side_open(&source, plan->source, 0);
    osc__side_open(&result, plan->result, 0);
    if (plan->action == OSC__PUT) {
        osc__cursor_copy(&remote, &source, plan->bytes);
    } else if (plan->action == OSC__GET) {
        osc__cursor_copy(&result, &remote, plan->bytes);
    } else if (osc__plan_is_scaled(plan)) {
        const osc__guard guard = osc__direct_guard(direct);

        osc__combine_scaled(&guard, plan->element, plan->expected, &remote, &source, plan->bytes);
    } else {
        const osc__guard guard = osc__direct_guard(direct);
        osc__cursor *old = plan->action == OSC__FETCH ? &result : NULL;

        for (size_t done = 0, bytes; done < plan->bytes && direct->status == OSC_OK;
             done += bytes) {
            bytes = (done < plan->source_bytes ? plan->source_bytes : plan->bytes) - done;
            osc__combine(&guard, plan->element, osc__plan_op_at(plan, done), &remote, &source, old,
                         bytes);
        }
    }
}

/* Fails only by timing out, which may leave a first part of an accumulate applied. `listed` is the
 * segment of a dynamic window's region, and otherwise NULL. */
static inline osc_status osc__direct_operation(osc__call *call, osc_win *win, const osc__plan *plan,
                                               const osc__peer_region *listed)
{
    const osc__target *target = osc__target_of(win, plan->rank);
    const uintptr_t base = listed != NULL
                               ? (uintptr_t)listed->region.mapping - listed->region.address
                               : (uintptr_t)target->base;
    osc__control *control =
        listed != NULL ? win->storage->members[plan->rank].mapped_control : target->control;
    osc__direct direct = {call, win, plan->rank, control, base, OSC_OK};

    if (osc__plan_is_plain(plan))
        osc__direct_plain(&direct, plan, (char *)(base + plan->remote.start));
    else
        osc__direct_typed(&direct, plan, base);
    return direct.status;
}

#endif
