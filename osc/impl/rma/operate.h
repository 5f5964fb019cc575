/* osc/impl/rma/operate.h: every operation that its fast path has not done: plans it, and hands it
 * to the target's route. */
#ifndef OSC_IMPL_RMA_OPERATE_H
#define OSC_IMPL_RMA_OPERATE_H

#include "osc/impl/inline/flush.h"
#include "osc/impl/rma/direct.h"
#include "osc/impl/rma/message.h"
#include "osc/impl/rma/planning.h"
#include "osc/impl/rma/rdma.h"
#include "osc/impl/rma/requests.h"

static inline bool osc__needs_ucx_atomics(const osc_win *win, const osc__plan *plan)
{
    return plan->action >= OSC__ACCUMULATE && win->atomicity == OSC__BY_UCX;
}

/* A short one goes by message where that saves a round trip: beside its notice, or behind the
 * request for its lock. */
static inline bool osc__goes_by_rdma(const osc__channel *channel, const osc__plan *plan)
{
    osc_win *win = channel->win;

    return osc__target_of(win, plan->rank)->route == OSC_ROUTE_RDMA && plan->action <= OSC__GET &&
           osc__plan_is_plain(plan) &&
           ((plan->counter < 0 && !channel->is_held_back) ||
            plan->bytes > win->core->options.eager_limit);
}

static inline osc_status osc__notify_if_wanted(osc__call *call, osc_win *win, const osc__plan *plan)
{
    return plan->counter >= 0 ? osc__raise_counter(call, win, plan->rank, plan->counter) : OSC_OK;
}

static inline osc_status osc__route_operation(osc__call *call, osc__channel *channel,
                                              const osc__plan *plan, osc_request *request)
{
    if (!osc__needs_ucx_atomics(channel->win, plan) && !osc__goes_by_rdma(channel, plan))
        return osc__message_operation(call, channel, plan, request);
    OSC__TRY(osc__rdma_operation(call, channel, plan, request));
    return osc__notify_if_wanted(call, channel->win, plan);
}

static inline osc_status osc__operate_remotely(osc__call *call, osc_win *win, const osc__plan *plan,
                                               osc_request **handle)
{
    osc__channel *channel;

    OSC__TRY(osc__channel_to(call, win, plan->rank, &channel));
    if (handle == NULL)
        return osc__route_operation(call, channel, plan, NULL);
    OSC__TRY(osc__request_make(call, channel, handle));
    const osc_status status = osc__route_operation(call, channel, plan, *handle);
    if ((*handle)->completion.pending > 0)
        return status;
    if (status == OSC_OK)
        return osc__request_end(call, handle);
    osc__pool_give(&call->job->requests, *handle);
    *handle = NULL;
    return status;
}

/* An open gate vouches for the epoch, so that a mapped operation takes no lock even among threads.
 */
static inline bool osc__gate_is_open(osc_win *win, int rank)
{
    return osc__group_has(&win->group, rank) &&
           OSC__PEEK(osc__target_of(win, rank)->direct) != NULL;
}

/* The neighbour's segment in which an operation on a dynamic window can be done here, or NULL. */
static inline osc__peer_region *osc__take_attached(osc_win *win, const osc__plan *plan)
{
    ptrdiff_t low = (ptrdiff_t)plan->remote.start, high = low + (ptrdiff_t)plan->bytes;

    if (!osc__may_pass_stream(win, plan->rank) ||
        (plan->remote.type != NULL &&
         !osc__touched_span(osc__layout_of(plan->remote.type), plan->remote.start, plan->bytes,
                            &low, &high)))
        return NULL;
    return osc__take_listed(win, plan->rank, osc__range_of((uintptr_t)low, (uintptr_t)high));
}

/* The call has not taken the lock. */
static inline osc_status osc__operate(osc__call *call, osc_win *win,
                                      const osc__operation *operation)
{
    const int rank = operation->remote.rank;
    const bool is_open = osc__gate_is_open(win, rank);
    osc__plan plan;

    if (!is_open) {
        osc__hold_among_threads(call);
        OSC__TRY(osc__check_access(call, win, rank));
    }
    OSC__TRY(osc__plan_operation(call, win, operation, &plan));
    OSC__TRY(osc__check_alive(call, win, rank));
    if (!is_open)
        OSC__TRY(osc__admit(call, win, rank));
    if (plan.bytes == 0)
        return osc__notify_if_wanted(call, win, &plan);
    const bool is_mapped = osc__target_of(win, rank)->control != NULL;
    osc__peer_region *listed = is_mapped ? NULL : osc__take_attached(win, &plan);
    if ((!is_mapped && listed == NULL) || osc__needs_ucx_atomics(win, &plan))
        return osc__operate_remotely(call, win, &plan, operation->request);
    if (call->holds_lock)
        osc__sign_off(call);
    const osc_status status = osc__direct_operation(call, win, &plan, listed);
    if (listed != NULL) {
        osc__hold_among_threads(call);
        listed->users--;
    }
    OSC__TRY(status);
    osc__acquire_fence(); /* its request is complete, as after osc_flush_local */
    /* With requests, a loop that polls needs no flush. */
    if (operation->request != NULL && !osc__poll_can_wait(&win->flushes))
        osc__poll_in_passing(call, win);
    return osc__notify_if_wanted(call, win, &plan);
}

#endif
