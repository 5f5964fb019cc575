/* osc/impl/rma/rdma.h: operations that UCX carries out itself: a contiguous put or get, and the
 * accumulates of a window whose atomicity is UCX's. */
#ifndef OSC_IMPL_RMA_RDMA_H
#define OSC_IMPL_RMA_RDMA_H

#include "osc/impl/stream/origin/completion.h"

enum {
    OSC__MOST_RDMA_PENDING = 256, /* UCX would queue without bound */
    OSC__RDMA_ISSUES_PER_POLL = 64
};

static inline osc__rdma_place osc__rdma_place_of(const osc__channel *channel, size_t offset)
{
    const osc__rdma_place place = {channel->peer, &channel->win->members[channel->rank].memory,
                                   offset};
    return place;
}

/* Call before each UCX operation. Where UCX imitates them, each is answered, and the answers would
 * pile up at the target unless this rank polls. */
static inline osc_status osc__await_rdma_room(osc__call *call, osc__channel *channel)
{
    if (++channel->rdma_issues % OSC__RDMA_ISSUES_PER_POLL == 0)
        osc__poll_once(call);
    while (channel->local.pending >= OSC__MOST_RDMA_PENDING + channel->transfers ||
           channel->peer->broken)
        OSC__TRY(osc__pause_on_channel(call, channel));
    channel->rdma_unflushed = true;
    if (osc__target_of(channel->win, channel->rank)->control == NULL)
        osc__mark_busy(channel);
    return OSC_OK;
}

static inline osc_status osc__rdma_operation(osc__call *call, osc__channel *channel,
                                             const osc__plan *plan, osc_request *request)
{
    const bool is_put = plan->action == OSC__PUT;

    OSC__TRY(osc__await_rdma_room(call, channel));
    osc__rdma_copy(osc__rdma_place_of(channel, plan->remote.start), is_put,
                   (void *)(is_put ? plan->source.start : plan->result.start), plan->bytes,
                   osc__completion_for(channel, request));
    channel->win->stats.rdma_operations++;
    channel->win->stats.bytes += is_put ? plan->bytes : 0;
    return OSC_OK;
}

/* One element at the target. */
typedef struct osc__far_element {
    osc__call *call;
    osc__channel *channel;
    size_t offset, bytes;
} osc__far_element;

/* UCX does not order atomics, so only ones that commute may be in flight together. */
static inline osc_status osc__await_atomic_turn(const osc__far_element *element, unsigned op)
{
    osc__channel *channel = element->channel;

    while ((channel->posted_op != OSC_NO_OP && channel->posted_op != op) ||
           channel->flushing.pending > 0)
        OSC__TRY(osc__finish_rdma(element->call, channel));
    return osc__await_rdma_room(element->call, channel);
}

OSC__ONE_COPY osc_status osc__rdma_fetch(const osc__far_element *element, osc__rdma_atomic kind,
                                         const void *operand, void *old)
{
    osc__channel *channel = element->channel;
    osc__completion completion = {0, NULL};
    osc_status status = osc__await_atomic_turn(element, OSC_NO_OP);

    if (status == OSC_OK)
        osc__rdma_update(osc__rdma_place_of(channel, element->offset), kind, operand, old,
                         element->bytes, &completion);
    while (status == OSC_OK && (completion.pending > 0 || channel->peer->broken))
        status = osc__pause_on_channel(element->call, channel);
    if (completion.pending > 0)
        osc__peer_detach_requests(channel->peer, &completion);
    return status;
}

/* False for the operations that need a loop of compare-and-swaps. The fetching bitwise ones are
 * among them: on shared memory, Debian 12's build of UCX 1.13 ignores their operand. */
static inline bool osc__rdma_atomic_for(unsigned type, unsigned op, bool fetches,
                                        osc__rdma_atomic *kind)
{
    *kind = op == OSC_REPLACE ? OSC__RDMA_SWAP
            : op == OSC_BAND  ? OSC__RDMA_AND
            : op == OSC_BOR   ? OSC__RDMA_OR
            : op == OSC_BXOR  ? OSC__RDMA_XOR
                              : OSC__RDMA_ADD;
    if (*kind == OSC__RDMA_ADD)
        return op == OSC_NO_OP || (op == OSC_SUM && osc__element_compares(type));
    return *kind == OSC__RDMA_SWAP || !fetches;
}

static inline osc_status osc__rdma_retry(const osc__far_element *element, unsigned type,
                                         unsigned op, uint64_t operand, uint64_t *old)
{
    for (uint64_t guess = 0;; guess = *old) {
        *old = guess;
        osc__reduce(&element->call->job->kernels, type, op, old, &operand, 1);
        OSC__TRY(osc__rdma_fetch(element, OSC__RDMA_COMPARE_SWAP, &guess, old));
        if (*old == guess)
            return OSC_OK;
    }
}

/* The values lie in the first bytes of the words, whose other bytes are zero. */
static inline osc_status osc__rdma_combine(const osc__far_element *element, unsigned type,
                                           unsigned op, uint64_t operand, uint64_t *old,
                                           bool fetches)
{
    osc__channel *channel = element->channel;
    osc__rdma_atomic kind;

    if (!osc__rdma_atomic_for(type, op, fetches, &kind))
        return osc__rdma_retry(element, type, op, operand, old);
    if (fetches || kind == OSC__RDMA_SWAP)
        return osc__rdma_fetch(element, kind, &operand, old);
    OSC__TRY(osc__await_atomic_turn(element, op));
    osc__rdma_update(osc__rdma_place_of(channel, element->offset), kind, &operand, NULL,
                     element->bytes, &channel->local);
    channel->posted_op = op;
    return OSC_OK;
}

/* Returns with the local buffers free. */
static inline osc_status osc__rdma_accumulate(osc__call *call, osc__channel *channel,
                                              const osc__plan *plan)
{
    osc__far_element element = {call, channel, 0, osc__element_bytes(plan->element)};
    const bool fetches = osc__action_fetches(plan->action);
    osc__cursor remote, source, result;

    osc__side_open(&remote, plan->remote, 0);
    osc__side_open(&source, plan->source, 0);
    osc__side_open(&result, plan->result, 0);
    for (size_t done = 0; done < plan->bytes; done += element.bytes) {
        uint64_t operand = 0, old = 0;

        osc__cursor_settle(&remote);
        element.offset = (uintptr_t)osc__cursor_pass(&remote, element.bytes);
        if (done < plan->source_bytes)
            osc__cursor_pack(&source, &operand, element.bytes);
        if (plan->action == OSC__COMPARE_SWAP) {
            old = operand;
            OSC__TRY(osc__rdma_fetch(&element, OSC__RDMA_COMPARE_SWAP, plan->expected, &old));
        } else {
            OSC__TRY(osc__rdma_combine(&element, plan->element, osc__plan_op_at(plan, done),
                                       operand, &old, fetches));
        }
        if (fetches)
            osc__cursor_unpack(&result, &old, element.bytes);
    }
    /* The self and mapped routes never have anything outstanding. */
    if (osc__target_of(channel->win, plan->rank)->control != NULL)
        return channel->posted_op != OSC_NO_OP ? osc__finish_rdma(call, channel) : OSC_OK;
    channel->win->stats.rdma_operations++;
    return OSC_OK;
}

#endif
