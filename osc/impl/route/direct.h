/* osc/impl/route/direct.h: an operation on the self or the mapped route. It is complete on return,
 * and runs without the job's lock. */
#ifndef OSC_IMPL_ROUTE_DIRECT_H
#define OSC_IMPL_ROUTE_DIRECT_H

#include "osc/impl/state/plan.h"
#include "osc/impl/window/guard.h"

static inline void osc__direct_plain(osc_win *win, const osc__plan *plan, char *at)
{
    const void *source = (const void *)plan->source.start;
    void *result = (void *)plan->result.start;

    if (plan->action == OSC__PUT) {
        memmove(at, source, plan->bytes);
    } else if (plan->action == OSC__GET) {
        memmove(result, at, plan->bytes);
    } else {
        const osc__guard guard = osc__guard_for(win, plan->rank, false);

        if (plan->action == OSC__COMPARE_SWAP)
            osc__compare_swap(&guard, at, plan->expected, source, result, plan->bytes);
        else
            osc__combine_bytes(&guard, plan->element, plan->op, at, source,
                               plan->action == OSC__FETCH ? result : NULL, plan->bytes);
    }
}

static inline void osc__direct_typed(osc_win *win, const osc__plan *plan, uintptr_t base)
{
    osc__cursor remote, source, result;

    osc__side_open(&remote, plan->remote, base);
    osc__side_open(&source, plan->source, 0);
    osc__side_open(&result, plan->result, 0);
    if (plan->action == OSC__PUT) {
        osc__cursor_copy(&remote, &source, plan->bytes);
    } else if (plan->action == OSC__GET) {
        osc__cursor_copy(&result, &remote, plan->bytes);
    } else {
        const osc__guard guard = osc__guard_for(win, plan->rank, false);
        osc__cursor *old = plan->action == OSC__FETCH ? &result : NULL;

        for (size_t done = 0, bytes; done < plan->bytes; done += bytes) {
            bytes = (done < plan->source_bytes ? plan->source_bytes : plan->bytes) - done;
            osc__combine(&guard, plan->element, osc__plan_op_at(plan, done), &remote, &source, old,
                         bytes);
        }
    }
}

static inline void osc__direct_operation(osc_win *win, const osc__plan *plan)
{
    const uintptr_t base = (uintptr_t)osc__target_of(win, plan->rank)->base;

    if (osc__plan_is_plain(plan))
        osc__direct_plain(win, plan, (char *)(base + plan->remote.start));
    else
        osc__direct_typed(win, plan, base);
}

#endif
