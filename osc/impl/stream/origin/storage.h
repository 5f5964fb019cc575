/* osc/impl/stream/origin/storage.h: makes a channel, ends it for a target that has failed, and
 * frees it. */
#ifndef OSC_IMPL_STREAM_ORIGIN_STORAGE_H
#define OSC_IMPL_STREAM_ORIGIN_STORAGE_H

#include "osc/impl/stream/origin/rdma.h"
#include "osc/impl/stream/origin/replies.h"

static inline void osc__channel_add_link(osc__channel *channel, osc__rdma_link *link)
{
    const osc__member *member = &channel->win->members[channel->rank];

    channel->rdma = link;
    link->endpoint = channel->peer->endpoint;
    link->key = member->key;
    link->address = member->address;
    link->unordered_op = OSC_NO_OP;
}

/* NULL when memory has run out. */
OSC__COLD osc__channel *osc__channel_make(osc_win *win, int rank)
{
    const bool has_rdma = win->members[rank].has_rdma;
    osc__channel *channel =
        (osc__channel *)calloc(1, sizeof *channel + (has_rdma ? sizeof(osc__rdma_link) : 0));
    size_t capacity = win->job->settings.options.fragment_size;

    if (channel == NULL)
        return NULL;
    channel->win = win;
    channel->rank = rank;
    channel->peer = osc__win_peer(win, rank);
    channel->credit = OSC__NETWORK_CREDIT;
    if (osc__peer_connect(channel->peer) && channel->peer->may_have_ring) {
        capacity = osc__min(capacity, OSC__RING_FRAGMENT);
        channel->credit =
            (uint32_t)osc__mailbox_ring_capacity((size_t)win->job->transport.neighbours) / 2 /
            OSC__WEIGHT_UNIT;
    }
    channel->capacity = capacity - capacity % sizeof(osc__reply_slot);
    osc__list_init(&channel->batches);
    osc__list_init(&channel->outgoing);
    osc__list_init(&channel->in_ucx);
    osc__list_init(&channel->deferred_link);
    osc__task_init(&channel->gathering, osc__channel_sweep);
    osc__task_init(&channel->retry, osc__rdma_retry);
    if (win->core->is_unagreed)
        osc__send_window_notice(win, rank, OSC__OPEN_NOTICE, OSC__ANSWER);
    if (has_rdma)
        osc__channel_add_link(channel, (osc__rdma_link *)(void *)(channel + 1));
    return channel;
}

/* Ends all that is outstanding, for a target that will never answer. The open batch stays, since
 * the program may be appending to it. */
static inline void osc__channel_abandon(osc__channel *channel)
{
    OSC__FOR_EACH (link, &channel->outgoing) {
        osc__transfer *transfer = OSC__ITEM(link, osc__transfer, link);

        osc__list_remove(link);
        if (!transfer->has_begun || transfer->unreceived == 0) /* else it has a reply slot */
            osc__transfer_end(channel, transfer);
    }
    if (channel->rdma != NULL)
        osc__rdma_abandon(channel);
    OSC__FOR_EACH (link, &channel->batches) {
        osc__batch *batch = OSC__ITEM(link, osc__batch, link);

        for (osc__reply_slot *next; (next = osc__batch_next_slot(batch)) != NULL;) {
            if (next->bytes == 0)
                osc__transfer_end(channel, (osc__transfer *)next->to);
            batch->last_filled = next;
        }
        if (batch != channel->open)
            osc__channel_free_batch(channel, batch);
    }
    osc__list_remove(&channel->gathering.link);
    osc__list_remove(&channel->deferred_link);
}

static inline void osc__channel_free(osc__channel *channel)
{
    osc__stream_layer *streams = channel->win->job->streams;

    if (streams->lingering == channel)
        streams->lingering = NULL;
    osc__channel_close_batch(channel);
    osc__channel_abandon(channel);
    osc__peer_detach_requests(channel->peer, &channel->local);
    osc__sent_types_clear(&channel->types);
    if (channel->has_strays)
        osc__list_append(&streams->strays, &channel->deferred_link);
    else
        free(channel);
}

#endif
