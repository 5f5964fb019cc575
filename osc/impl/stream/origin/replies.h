/* osc/impl/stream/origin/replies.h: what an origin does with the target's replies.
 */
#ifndef OSC_IMPL_STREAM_ORIGIN_REPLIES_H
#define OSC_IMPL_STREAM_ORIGIN_REPLIES_H

#include "osc/impl/stream/origin/transfer.h"

/* Returns how many of the bytes were the transfer's; 0 if it has asked for none. */
static inline size_t osc__transfer_receive(osc__transfer *transfer, const char *data, size_t bytes,
                                           const osc__verdict *refusal)
{
    bytes = osc__min(bytes, transfer->unreceived - (transfer->plan.bytes - transfer->sent));
    if (refusal == NULL)
        osc__cursor_unpack(&transfer->result, data, bytes);
    else if (transfer->request != NULL)
        transfer->request->refusal = *refusal;
    transfer->unreceived -= bytes;
    return bytes;
}

/* Fills the batch's next reply slots from `data`, or with a refusal skips them. Returns the bytes
 * used. */
static inline size_t osc__batch_receive(osc__channel *channel, osc__batch *batch, const char *data,
                                        size_t bytes, const osc__verdict *refusal)
{
    const osc__reply_slot *newest = OSC__ACQUIRE(batch->newest_slot);
    osc__reply_slot *slot = batch->last_filled;
    size_t used = 0;

    for (; slot != newest && used < bytes; slot--) {
        const osc__reply_slot next = slot[-1];

        if (next.bytes > bytes - used)
            break;
        if (next.bytes > 0) {
            if (refusal == NULL)
                osc__copy(next.to, data + used, next.bytes);
            used += next.bytes;
            continue;
        }
        osc__transfer *transfer = (osc__transfer *)next.to;
        used += osc__transfer_receive(transfer, refusal == NULL ? data + used : NULL, bytes - used,
                                      refusal);
        if (transfer->unreceived > 0)
            break;
        osc__transfer_end(channel, transfer);
    }
    batch->last_filled = slot;
    if (slot == newest && batch != channel->open)
        osc__channel_free_batch(channel, batch);
    return used;
}

/* False if the bytes are not what was asked for. */
static inline bool osc__channel_receive(osc__channel *channel, const char *data, size_t bytes,
                                        const osc__verdict *refusal)
{
    while (bytes > 0) {
        osc__batch *batch = osc__channel_oldest_batch(channel);
        const size_t used =
            batch != NULL ? osc__batch_receive(channel, batch, data, bytes, refusal) : 0;

        if (used == 0)
            return false;
        data = refusal == NULL ? data + used : NULL;
        bytes -= used;
    }
    return true;
}

/* False if the message is malformed, as for the next. */
static inline bool osc__channel_on_reply(osc__channel *channel, const char *message, size_t bytes)
{
    osc__reply reply;

    if (bytes < sizeof reply)
        return false;
    memcpy(&reply, message, sizeof reply);
    if (reply.served - channel->served > channel->sent - channel->served ||
        !osc__channel_receive(channel, message + sizeof reply, bytes - sizeof reply, NULL))
        return false;
    channel->served = reply.served;
    if (!osc__list_alone(&channel->outgoing))
        (void)osc__channel_pump(channel);
    return true;
}

static inline bool osc__channel_next_slot_has_request(const osc__channel *channel)
{
    const osc__batch *batch = osc__channel_oldest_batch(channel);
    const osc__reply_slot *next = batch != NULL ? osc__batch_next_slot(batch) : NULL;

    return next != NULL && next->bytes == 0 && ((const osc__transfer *)next->to)->request != NULL;
}

/* A request reports the refusal of the data that it waits for; a completing call, any other. */
static inline bool osc__channel_on_refusal(osc__channel *channel, const char *message, size_t bytes)
{
    osc__refusal refusal;

    if (bytes != sizeof refusal)
        return false;
    memcpy(&refusal, message, sizeof refusal);
    if (refusal.status == OSC_OK || refusal.status > OSC_ERR_PROTOCOL)
        return false;
    const osc__verdict verdict = {(osc_status)refusal.status, refusal.offset, refusal.bytes};

    channel->was_locked_out |= refusal.status == OSC_ERR_PEER_FAILED;
    if (channel->refusal.status == OSC_OK &&
        (refusal.withheld == 0 || !osc__channel_next_slot_has_request(channel)))
        channel->refusal = verdict;
    return osc__channel_receive(channel, NULL, refusal.withheld, &verdict);
}

#endif
