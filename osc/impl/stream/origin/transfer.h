/* osc/impl/stream/origin/transfer.h: an operation that cannot leave at once. A channel's transfers
 * take their turns in order, in whichever thread polls, so the call that makes one need not wait
 * for the target. */
#ifndef OSC_IMPL_STREAM_ORIGIN_TRANSFER_H
#define OSC_IMPL_STREAM_ORIGIN_TRANSFER_H

#include "osc/impl/reduce/scale.h"
#include "osc/impl/stream/origin/cma.h"

/* Goes as far as it can without waiting. True once the next transfer may have its turn. */
typedef bool (*osc__advance)(osc__channel *channel, osc__transfer *transfer);

struct osc__transfer {
    osc__list link; /* in the channel's `outgoing`, or later in its `in_ucx` */
    osc__advance advance;
    osc__plan plan;
    osc_request *request; /* or NULL */
    osc__completion *completion;
    bool has_begun;
    size_t sent;
    char operands[2][OSC__LARGEST_ELEMENT]; /* copies of a short source, and of what is expected */

    /* By message. */
    bool is_eager, uses_cma;
    bool awaits_flush; /* a flush is likely to follow, so the last piece asks for its answer */
    osc__cma_copy cma;
    unsigned slot;
    size_t undescribed, unreceived;

    /* By UCX. */
    uint64_t issued; /* the link's count of requests, with its own */
    uint64_t operand, guess;
    bool awaits_old;

    osc__cursor source, result;
};

/* Programs reuse a scalar operand at once, which works wherever the operation does not have to
 * queue. */
static inline void osc__transfer_copy_operands(osc__transfer *transfer)
{
    osc__plan *plan = &transfer->plan;

    if (plan->source.type == NULL && plan->source_bytes - 1 < sizeof *transfer->operands)
        plan->source.start = (uintptr_t)memcpy(
            transfer->operands[0], (const void *)plan->source.start, plan->source_bytes);
    if (plan->expected != NULL)
        plan->expected =
            memcpy(transfer->operands[1], plan->expected, osc__element_bytes(plan->element));
}

/* Takes the source's next bytes, as the target is to see them. */
static inline void osc__transfer_pack(const osc__channel *channel, osc__transfer *transfer,
                                      void *to, size_t bytes)
{
    const osc__plan *plan = &transfer->plan;

    osc__cursor_pack(&transfer->source, to, bytes);
    if (osc__plan_is_scaled(plan))
        osc__scale(&channel->win->job->kernels, plan->element, plan->expected, to, bytes);
}

/* Puts it last in the channel, whose gates are shut. NULL when memory has run out. */
static inline osc__transfer *osc__transfer_make(osc__channel *channel, const osc__plan *plan,
                                                osc__advance advance, osc_request *request)
{
    osc__transfer *transfer =
        (osc__transfer *)osc__pool_take(&channel->win->job->streams->transfers);

    if (transfer == NULL)
        return NULL;
    transfer->advance = advance;
    transfer->plan = *plan;
    transfer->request = request;
    transfer->completion = request != NULL ? &request->completion : &channel->local;
    transfer->has_begun = transfer->awaits_flush = transfer->awaits_old = false;
    transfer->sent = transfer->unreceived = 0;
    transfer->issued = 0;
    osc__transfer_copy_operands(transfer);
    osc__type_hold(plan->remote.type);
    osc__type_hold(plan->source.type);
    osc__type_hold(plan->result.type);
    osc__side_open(&transfer->source, transfer->plan.source, 0);
    osc__side_open(&transfer->result, plan->result, 0);
    osc__completion_raise(transfer->completion);
    osc__list_append(&channel->outgoing, &transfer->link);
    channel->transfers++;
    return transfer;
}

OSC__ONE_COPY void osc__transfer_end(osc__channel *channel, osc__transfer *transfer)
{
    osc__type_release(transfer->plan.remote.type);
    osc__type_release(transfer->plan.source.type);
    osc__type_release(transfer->plan.result.type);
    osc__completion_lower(transfer->completion);
    osc__list_remove(&transfer->link);
    channel->transfers--;
    osc__pool_give(&channel->win->job->streams->transfers, transfer);
}

/* Gives the outgoing transfers their turns. True if any was done. */
OSC__ONE_COPY bool osc__channel_pump(osc__channel *channel)
{
    bool moved = false;

    while (!osc__list_alone(&channel->outgoing) && !channel->peer->broken) {
        osc__transfer *transfer = OSC__ITEM(channel->outgoing.next, osc__transfer, link);

        if (!transfer->advance(channel, transfer))
            break;
        moved = true;
        osc__list_remove(&transfer->link);
        if (transfer->issued > 0 && transfer->issued > channel->rdma->reaped)
            osc__list_append(&channel->in_ucx, &transfer->link);
        else if (transfer->unreceived == 0) /* else it ends with its last reply */
            osc__transfer_end(channel, transfer);
    }
    if (channel->rdma != NULL)
        osc__job_set_retry(channel->win->job, &channel->retry,
                           !osc__list_alone(&channel->outgoing) ||
                               !osc__list_alone(&channel->in_ucx));
    return moved;
}

/* Sends what has been gathered, with the notification of the operation that was gathered last. */
static inline void osc__channel_notify(osc__channel *channel, int counter, bool of_last_operation)
{
    const osc__record record =
        osc__make_record(OSC__NOTIFY, 0, of_last_operation, 0, (uint64_t)counter);

    osc__channel_ship(channel, &record, 0);
}

/* Call after the last record of each operation. */
static inline void osc__channel_end_operation(osc__channel *channel, int counter)
{
    if (counter >= 0)
        osc__channel_notify(channel, counter, true);
    else if (channel->win->core->options.coalesce == OSC_NEVER &&
             osc__batch_unshipped(channel->open) > 0)
        osc__channel_ship(channel, NULL, 0);
}

static inline osc__record osc__record_of(const osc__plan *plan)
{
    return osc__make_record(plan->action, plan->element, plan->op, plan->bytes, plan->remote.start);
}

/* For a plain operation that fits a batch. Needs credit. False when memory has run out. */
OSC__ONE_COPY bool osc__channel_gather(osc__channel *channel, const osc__plan *plan)
{
    const osc__record record = osc__record_of(plan);
    const void *source = (const void *)plan->source.start;

    if (!osc__channel_make_room(channel, osc__record_room(record)))
        return false;
    osc__batch_append(channel->open, record,
                      plan->action == OSC__COMPARE_SWAP ? plan->expected : source, source,
                      (void *)plan->result.start);
    osc__channel_end_operation(channel, plan->counter);
    return true;
}

static inline bool osc__advance_record(osc__channel *channel, osc__transfer *transfer)
{
    if (!osc__channel_has_credit(channel))
        return false;
    if (!osc__channel_gather(channel, &transfer->plan))
        osc__peer_disconnect_for_memory(channel->peer);
    return true;
}

#endif
