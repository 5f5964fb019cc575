/* transports/receive.h: hands arriving messages to the receiver, in the order they were sent. */
#ifndef OSC_TRANSPORTS_RECEIVE_H
#define OSC_TRANSPORTS_RECEIVE_H

#include "transports/send.h"

static inline void osc__deliver(osc__peer *peer, const char *message, size_t bytes)
{
    const osc__receiver *receiver = &peer->transport->receiver;

    if (OSC__LIKELY(!peer->is_disconnected))
        receiver->on_message(receiver->context, peer, message, bytes);
}

static inline uint32_t osc__envelope_number(const char *enveloped)
{
    osc__envelope envelope;

    memcpy(&envelope, enveloped, sizeof envelope);
    return envelope.number;
}

static inline void osc__deliver_enveloped(osc__peer *peer, const char *enveloped, size_t bytes)
{
    peer->envelopes_received++;
    osc__deliver(peer, enveloped + sizeof(osc__envelope), bytes - sizeof(osc__envelope));
}

OSC__COLD void osc__keep_early_envelope(osc__peer *peer, const char *enveloped, size_t bytes)
{
    osc__send_desc *desc = osc__send_desc_make(peer, bytes);

    peer->transport->any_held_back = true;
    if (desc == NULL) {
        peer->is_disconnected = true;
        return;
    }
    memcpy(osc__send_desc_contents(desc), enveloped, bytes);
    osc__list_append(&peer->early_envelopes, &desc->link);
}

/* False if the next envelope is not among the early ones. */
static inline bool osc__deliver_early_envelope(osc__peer *peer)
{
    OSC__FOR_EACH (link, &peer->early_envelopes) {
        osc__send_desc *desc = OSC__ITEM(link, osc__send_desc, link);

        if (osc__envelope_number(osc__send_desc_contents(desc)) == peer->envelopes_received) {
            osc__deliver_enveloped(peer, osc__send_desc_contents(desc), desc->bytes);
            osc__send_desc_free(desc);
            return true;
        }
    }
    return false;
}

/* A stray, which lacks the job's key, is dropped without a word. */
static inline void osc__receive_envelope(osc__transport *transport, const char *enveloped,
                                         size_t bytes)
{
    osc__envelope envelope;

    if (bytes < sizeof envelope || bytes > OSC__LARGE_DESC || transport->directory.stride == 0)
        return;
    memcpy(&envelope, enveloped, sizeof envelope);
    if (envelope.key != transport->envelope.key || envelope.source >= (uint32_t)transport->size)
        return;
    osc__peer *peer = &transport->peers[envelope.source];
    if (peer->dead)
        return;
    if (bytes == sizeof envelope) {
        osc__peer_break(peer, "ran out of memory, or got a malformed message, and hung up");
        return;
    }
    transport->ucx_carries_data = true;
    /* An answer would connect, and UCX 1.13 crashes if that happens inside its handler. */
    if (OSC__UNLIKELY(envelope.number != peer->envelopes_received ||
                      (peer->endpoint == NULL && !peer->broken))) {
        osc__keep_early_envelope(peer, enveloped, bytes);
        return;
    }
    osc__deliver_enveloped(peer, enveloped, bytes);
    while (osc__deliver_early_envelope(peer))
        continue;
}

static inline ucs_status_t osc__on_active_message(void *transport, const void *header,
                                                  size_t header_bytes, void *data, size_t bytes,
                                                  const ucp_am_recv_param_t *params)
{
    (void)header;
    (void)header_bytes;
    if ((params->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) == 0)
        osc__receive_envelope((osc__transport *)transport, (const char *)data, bytes);
    return UCS_OK;
}

OSC__COLD void osc__deliver_held_back(osc__transport *transport)
{
    transport->any_held_back = false;
    for (int rank = 0; rank < transport->size; rank++) {
        osc__peer *peer = &transport->peers[rank];

        if (peer->is_disconnected && !peer->broken) /* there was no memory to keep an envelope */
            osc__peer_disconnect_for_memory(peer);
        while (osc__deliver_early_envelope(peer))
            (void)osc__peer_connect(peer); /* so that its next need not wait */
    }
}

/* True if anything happened. */
static inline bool osc__receive_from_ucx(osc__transport *transport)
{
    const bool worked = ucp_worker_progress(transport->worker.handle) != 0;

    if (OSC__UNLIKELY(transport->any_held_back))
        osc__deliver_held_back(transport);
    return worked;
}

OSC__COLD void osc__find_new_writers(osc__transport *transport)
{
    osc__mailbox *mailbox = osc__own_mailbox(transport);

    transport->seen_writers = OSC__ACQUIRE(mailbox->writers);
    for (int rank = 0; rank < transport->size; rank++) {
        osc__peer *peer = &transport->peers[rank];

        if (peer->neighbour_index < 0 || peer->reader.ring != NULL ||
            !osc__mailbox_has_writer(mailbox, (size_t)peer->neighbour_index))
            continue;
        osc__mailbox_open_ring(mailbox, (size_t)transport->neighbours,
                               (size_t)peer->neighbour_index, &peer->reader);
        transport->writers[transport->writer_count++] = peer;
    }
}

/* Takes one message from each ring: looking for a second would cost a cache miss before the caller
 * has seen the first. True if there was any. */
static inline bool osc__receive_from_rings(osc__transport *transport)
{
    const osc__mailbox *mailbox = osc__own_mailbox(transport);
    bool any = false;

    if (mailbox == NULL)
        return false;
    if (OSC__UNLIKELY(OSC__PEEK(mailbox->writers) != transport->seen_writers))
        osc__find_new_writers(transport);
    for (int i = 0; i < transport->writer_count; i++) {
        osc__peer *peer = transport->writers[i];
        size_t bytes;
        const char *message = osc__ring_peek(&peer->reader, &bytes);

        if (message == NULL || peer->dead)
            continue;
        osc__deliver(peer, message, bytes);
        osc__ring_consume(&peer->reader, bytes);
        any = true;
    }
    return any;
}

#endif
