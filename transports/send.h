/* transports/send.h: sends a message, or wakes a neighbour. */
#ifndef OSC_TRANSPORTS_SEND_H
#define OSC_TRANSPORTS_SEND_H

#include "osc/base/copy.h"
#include "transports/connect.h"

static inline ucs_status_ptr_t osc__send_eagerly(osc__peer *peer, const void *data, size_t count,
                                                 ucp_request_param_t *params)
{
    params->op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    params->flags = UCP_AM_SEND_FLAG_EAGER;
    return ucp_am_send_nbx(peer->endpoint, 0, NULL, 0, data, count, params);
}

/* Needs no memory of ours, as the envelope lives as long as the transport. */
static inline void osc__send_bare_envelope(osc__peer *peer)
{
    const osc__envelope *envelope = &peer->transport->envelope;
    ucp_request_param_t params;

    memset(&params, 0, sizeof params);
    ucs_status_ptr_t request = osc__send_eagerly(peer, envelope, sizeof *envelope, &params);
    if (UCS_PTR_IS_PTR(request))
        ucp_request_free(request);
}

#define OSC__DISCONNECT_SECONDS 0.25

/* Gives up on a live peer whose conversation cannot go on, and tells it so that it does not wait.
 */
OSC__COLD void osc__peer_disconnect(osc__peer *peer, const char *failure_reason)
{
    if (osc__peer_connect(peer)) {
        osc__send_bare_envelope(peer);
        peer->spared_until = osc__now() + OSC__DISCONNECT_SECONDS;
    }
    osc__peer_break(peer, failure_reason);
    peer->is_disconnected = true;
}

/* A third rank could wait for ever on two that had parted, so this one parts with all. */
OSC__COLD void osc__peer_disconnect_for_memory(osc__peer *peer)
{
    osc__transport *transport = peer->transport;

    for (int rank = 0; rank < transport->size; rank++)
        if (rank != transport->rank || rank == peer->rank)
            osc__peer_disconnect(&transport->peers[rank],
                                 "was cut off, because this rank had no memory left for a message");
}

/* Wakes a connected neighbour that sleeps until `event`. It needs no serialising. */
static inline void osc__peer_wake(osc__peer *peer, uint32_t event)
{
    osc__mailbox *mailbox = osc__peer_mailbox(peer);

    if (mailbox != NULL && OSC__UNLIKELY(osc__mailbox_wants_waking(mailbox, event)) &&
        __atomic_exchange_n(&mailbox->wake_on, 0, __ATOMIC_SEQ_CST) != 0)
        osc__doorbell_ring(&peer->transport->doorbell, mailbox->doorbell);
}

/* Valid once the peer is connected. */
static inline bool osc__peer_has_ring(const osc__peer *peer)
{
    return peer->writer.ring != NULL;
}

/* Where to write a message of `bytes`, at most OSC__RING_MESSAGE or OSC__NETWORK_MESSAGE. The next
 * call on the transport must be a commit. NULL means that the peer is lost. */
static inline char *osc__send_reserve(osc__peer *peer, size_t bytes)
{
    osc__transport *transport = peer->transport;
    char *place;

    if (!osc__peer_connect(peer))
        return NULL;
    transport->reserved = NULL;
    if (osc__peer_has_ring(peer) && osc__list_alone(&peer->backlog) &&
        (place = osc__ring_reserve(&peer->writer, bytes)) != NULL)
        return place;
    transport->reserved = osc__send_desc_make(peer, sizeof(osc__envelope) + bytes);
    if (transport->reserved == NULL) {
        osc__peer_disconnect_for_memory(peer);
        return NULL;
    }
    return osc__send_desc_contents(transport->reserved) + sizeof(osc__envelope);
}

/* Sends the reserved message with `body` appended, which stays in use while `completion` is raised.
 * Only for a peer without a ring. */
OSC__ONE_COPY void osc__send_commit_lending(osc__peer *peer, const void *body, size_t body_bytes,
                                            osc__completion *completion)
{
    enum { NEVER_REGISTERED = 128 }; /* UCX copies a message this short of its own accord */
    osc__send_desc *desc = peer->transport->reserved;
    const ucp_datatype_t unregistered = peer->transport->worker.unregistered;
    osc__envelope envelope = peer->transport->envelope;
    ucp_request_param_t params = osc__send_desc_launch(desc, completion);
    const void *data = desc->parts;
    size_t count = OSC__LENGTH(desc->parts);

    envelope.number = peer->envelopes_sent++;
    desc->parts[0].buffer = memcpy(osc__send_desc_contents(desc), &envelope, sizeof envelope);
    desc->parts[0].length = desc->bytes;
    desc->parts[1].buffer = (void *)(uintptr_t)body;
    desc->parts[1].length = body_bytes;
    if (unregistered != 0 && desc->bytes + body_bytes > NEVER_REGISTERED) {
        params.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
        params.datatype = unregistered;
        count = 1;
    } else if (body_bytes > 0) {
        params.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
        params.datatype = ucp_dt_make_iov();
    } else {
        data = desc->parts[0].buffer;
        count = desc->bytes;
    }
    osc__send_desc_launched(desc, osc__send_eagerly(peer, data, count, &params));
}

OSC__ONE_COPY void osc__send_commit(osc__peer *peer, size_t bytes)
{
    osc__transport *transport = peer->transport;

    if (transport->reserved == NULL) {
        osc__ring_publish(&peer->writer, bytes);
        osc__peer_wake(peer, OSC__WAKE_ON_MESSAGE);
    } else if (osc__peer_has_ring(peer)) {
        osc__list_append(&peer->backlog, &transport->reserved->link);
        osc__list_join(&transport->backlogged, &peer->backlog_link);
    } else {
        osc__send_commit_lending(peer, NULL, 0, NULL);
    }
}

/* Copies `head` and `body` into one message. */
OSC__ONE_COPY void osc__send(osc__peer *peer, const void *head, size_t head_bytes, const void *body,
                             size_t body_bytes)
{
    char *message = osc__send_reserve(peer, head_bytes + body_bytes);

    if (message == NULL)
        return;
    memcpy(message, head, head_bytes);
    if (body_bytes > 0)
        osc__copy(message + head_bytes, body, body_bytes);
    osc__send_commit(peer, head_bytes + body_bytes);
}

/* Moves waiting messages into the ring. True if any moved. */
static inline bool osc__send_backlog(osc__peer *peer)
{
    bool moved = false;

    OSC__FOR_EACH (link, &peer->backlog) {
        osc__send_desc *desc = OSC__ITEM(link, osc__send_desc, link);
        const size_t bytes = desc->bytes - sizeof(osc__envelope);
        char *place = osc__ring_reserve(&peer->writer, bytes);

        if (place == NULL)
            break;
        osc__copy(place, osc__send_desc_contents(desc) + sizeof(osc__envelope), bytes);
        osc__ring_publish(&peer->writer, bytes);
        osc__send_desc_free(desc);
        moved = true;
    }
    if (osc__list_alone(&peer->backlog))
        osc__list_remove(&peer->backlog_link);
    osc__peer_wake(peer, OSC__WAKE_ON_MESSAGE);
    return moved;
}

/* Does so for every peer that has some. */
OSC__INLINE bool osc__send_backlogs(osc__transport *transport)
{
    bool moved = false;

    OSC__FOR_EACH (link, &transport->backlogged)
        moved |= osc__send_backlog(OSC__ITEM(link, osc__peer, backlog_link));
    return moved;
}

#endif
