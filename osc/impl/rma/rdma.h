/* osc/impl/rma/rdma.h: operations that UCX carries out itself, where their fast paths do not do: a
 * contiguous put or get, and the accumulates of a window whose atomicity is UCX's, an element at a
 * time. */
#ifndef OSC_IMPL_RMA_RDMA_H
#define OSC_IMPL_RMA_RDMA_H

#include "osc/impl/stream/origin/completion.h"

/* Hands UCX the transfer's present element. An operation that UCX lacks is a compare-and-swap on a
 * guess. */
static inline bool osc__issue_element(osc__channel *channel, osc__transfer *transfer,
                                      osc__rdma_atomic atomic, size_t offset)
{
    const osc__plan *plan = &transfer->plan;
    const size_t bytes = osc__element_bytes(plan->element);
    const void *operand = plan->action == OSC__COMPARE_SWAP ? plan->expected : &transfer->operand;
    uint64_t desired = transfer->operand;
    void *old = NULL;

    channel->rdma->old = 0;
    if (atomic.kind == UCP_ATOMIC_OP_LAST) {
        atomic.kind = UCP_ATOMIC_OP_CSWAP;
        operand = &transfer->guess;
        desired = transfer->guess;
        osc__reduce(&channel->win->job->kernels, plan->element, plan->op, &desired,
                    &transfer->operand, 1);
        transfer->awaits_old = true;
    } else if (osc__action_fetches(plan->action)) {
        old = osc__cursor_take(&transfer->result, bytes);
        transfer->awaits_old = old == NULL;
    }
    if (!osc__rdma_update(channel->rdma, atomic, offset, bytes, operand, &desired,
                          transfer->awaits_old ? &channel->rdma->old : old))
        osc__rdma_fail(channel, UCS_ERR_IO_ERROR);
    transfer->issued = channel->rdma->issued;
    return !channel->peer->broken;
}

/* An atomic that must not overtake those in flight follows a flush. */
static inline bool osc__is_in_turn(osc__channel *channel, osc__rdma_atomic atomic, size_t offset)
{
    return osc__rdma_atomic_may_go(channel->rdma, atomic, offset) ||
           (osc__rdma_is_flushed(channel) &&
            osc__rdma_atomic_may_go(channel->rdma, atomic, offset));
}

/* True once the element at `offset` needs nothing more. Values lie in the first bytes of words that
 * are otherwise zero. */
static inline bool osc__advance_element(osc__channel *channel, osc__transfer *transfer,
                                        size_t offset)
{
    const osc__plan *plan = &transfer->plan;
    const osc__rdma_atomic atomic =
        osc__rdma_atomic_for(plan->action, plan->element, osc__plan_op_at(plan, transfer->sent));
    osc__rdma_link *link = channel->rdma;

    for (;; transfer->guess = link->old) {
        if (!transfer->awaits_old) {
            if (!osc__rdma_is_ready(channel) || !osc__is_in_turn(channel, atomic, offset) ||
                !osc__issue_element(channel, transfer, atomic, offset))
                return false;
            if (!transfer->awaits_old)
                return true;
        }
        if (!osc__rdma_reap(channel, transfer->issued))
            return false;
        transfer->awaits_old = false;
        if (atomic.kind != UCP_ATOMIC_OP_LAST || link->old == transfer->guess)
            break;
    }
    if (osc__action_fetches(plan->action))
        osc__cursor_unpack(&transfer->result, &link->old, osc__element_bytes(plan->element));
    return true;
}

static inline bool osc__advance_atomics(osc__channel *channel, osc__transfer *transfer)
{
    const osc__plan *plan = &transfer->plan;
    const size_t bytes = osc__element_bytes(plan->element);
    osc__cursor remote;

    if (channel->is_held_back && !osc__rdma_is_ready(channel))
        return false;
    if (osc__channel_is_locked_out(channel)) { /* as the target would refuse a message */
        channel->refusal.status = OSC_ERR_PEER_FAILED;
        if (transfer->request != NULL)
            transfer->request->refusal = channel->refusal;
        return true;
    }
    osc__side_open(&remote, plan->remote, 0);
    osc__cursor_skip(&remote, transfer->sent);
    for (; transfer->sent < plan->bytes; transfer->sent += bytes) {
        if (!transfer->has_begun) {
            transfer->has_begun = true;
            transfer->operand = transfer->guess = 0;
            if (transfer->sent < plan->source_bytes)
                osc__transfer_pack(channel, transfer, &transfer->operand, bytes);
        }
        osc__cursor_settle(&remote);
        if (!osc__advance_element(channel, transfer, (uintptr_t)osc__cursor_pass(&remote, bytes)))
            return false;
        transfer->has_begun = false;
    }
    return true;
}

/* `request`, if given, stays raised while local buffers are in use. */
static inline osc_status osc__rdma_operation(osc__call *call, osc__channel *channel,
                                             const osc__plan *plan, osc_request *request)
{
    osc_win *win = channel->win;
    osc__plan silent = *plan; /* its notice follows a flush */

    /* Where UCX imitates these operations each is answered, and the answers pile up unless this
     * rank polls. */
    if (channel->rdma->spent >= channel->rdma->allowed)
        osc__poll_once(call);
    while (osc__channel_is_flooded(channel) &&
           !(osc__list_alone(&channel->outgoing) && osc__rdma_is_ready(channel)))
        OSC__TRY(osc__pause_on_channel(call, channel));
    silent.counter = -1;
    OSC__TRY(osc__submit(call, channel, &silent,
                         plan->action <= OSC__GET ? osc__advance_copy : osc__advance_atomics,
                         request));
    if (osc__target_of(win, plan->rank)->control != NULL)
        return osc__finish_rdma(call, channel);
    win->stats.rdma_operations++;
    win->stats.bytes += plan->action == OSC__PUT ? plan->bytes : 0;
    osc__channel_open_gates(channel);
    return OSC_OK;
}

#endif
