/* transports/connect.h: opens the link to a peer when it is first needed, and closes it. */
#ifndef OSC_TRANSPORTS_CONNECT_H
#define OSC_TRANSPORTS_CONNECT_H

#include "transports/send_desc.h"

#include <poll.h>

/* What this rank lacks for a link, as a failure reason; or NULL. */
OSC__COLD const char *osc__own_lack(void)
{
    if (osc__lacks_descriptors())
        return OSC__CUT_OFF "has no descriptors left for a link: raise ulimit -n";
    if (!osc__has_address_space(16 << 20))
        return OSC__CUT_OFF "has no address space left for a link: raise ulimit -v";
    return NULL;
}

static inline void osc__peer_on_error(void *context, ucp_ep_h endpoint, ucs_status_t reason)
{
    (void)endpoint;
    (void)reason;
    osc__peer_break((osc__peer *)context, OSC__PEER_GONE);
}

static inline bool osc__peer_may_share_memory(const osc__peer *peer)
{
    return peer->neighbour_index >= 0 && peer->transport->resources.shared_memory;
}

/* UCX's peer-failure mode can cancel sends, but it rules out shared memory and breaks atomics. */
static inline bool osc__peer_can_cancel(const osc__peer *peer)
{
    return !(osc__peer_may_share_memory(peer) && peer->address->has_shared_memory) &&
           !peer->transport->job_has_ucx_rma;
}

/* A fresh look at the kernel's signs. It does not poll, so a handler may call it. */
static inline bool osc__peer_has_ended(osc__peer *peer)
{
    osc__peer_watch(peer);
    return osc__liveness_is_dead(&peer->transport->liveness, peer->rank);
}

/* A fresh look, before UCX is given an address or a key that a death has made void. */
static inline bool osc__peer_is_there(osc__peer *peer)
{
    if (osc__peer_has_ended(peer))
        osc__peer_break(peer, OSC__PEER_GONE);
    return !peer->broken;
}

/* For a peer that UCX has just failed to reach: a killed process loses its memory and its sockets a
 * moment before it counts as dead. */
OSC__COLD bool osc__peer_turns_out_dead(osc__peer *peer)
{
    enum { LOOKS = 100, MILLISECONDS_BETWEEN = 5 };

    osc__peer_watch(peer);
    for (int looks = 0; looks < LOOKS; looks++) {
        if (osc__liveness_is_dead(&peer->transport->liveness, peer->rank)) {
            osc__peer_break(peer, OSC__PEER_GONE);
            return true;
        }
        (void)poll(NULL, 0, MILLISECONDS_BETWEEN);
    }
    return false;
}

static inline void osc__peer_open_ring(osc__peer *peer, const osc__address *address)
{
    osc__transport *transport = peer->transport;
    const size_t index = (size_t)transport->peers[transport->rank].neighbour_index;
    const char *key = (const char *)(address + 1) + address->worker_bytes;
    osc__remote_region region;

    (void)osc__remote_region_open(peer->endpoint, true, key, address->mailbox, &region);
    if (region.mapping == NULL) {
        osc__remote_region_close(&region);
        return;
    }
    peer->mailbox.key = region.key;
    OSC__RELEASE(peer->mailbox.mapping, region.mapping);
    osc__mailbox_open_ring(osc__peer_mailbox(peer), (size_t)transport->neighbours, index,
                           &peer->writer);
    osc__mailbox_announce(osc__peer_mailbox(peer), index);
}

OSC__COLD void osc__peer_cannot_open(osc__peer *peer, ucs_status_t reason)
{
    const char *lack = osc__own_lack(); /* now, while it lasts */

    peer->endpoint = NULL;
    if (osc__peer_turns_out_dead(peer))
        return;
    osc__peer_break_for_lack(peer, lack != NULL ? lack
                                   : reason == UCS_ERR_NO_MEMORY
                                       ? OSC__CUT_OFF "had no memory left for a link"
                                       : OSC__CUT_OFF "has no transport that reaches it: see "
                                                      "UCX_TLS and UCX_NET_DEVICES");
}

OSC__COLD void osc__peer_open(osc__peer *peer)
{
    osc__transport *transport = peer->transport;
    const bool is_self = peer->rank == transport->rank;
    ucp_ep_params_t params;

    if (transport->spares.count > 0 && osc__lacks_descriptors())
        osc__spares_release(&transport->spares);
    osc__peer_watch(peer);
    if (transport->resources.tcp && transport->resources.cards == 0)
        osc__liveness_await_host(&transport->liveness, peer->rank,
                                 transport->directory.launcher->timeout);
    if (!osc__peer_is_there(peer))
        return;
    const osc__address *address = peer->address;
    memset(&params, 0, sizeof params);
    params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER |
                        UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE;
    params.address = (const ucp_address_t *)(const void *)(address + 1);
    params.err_mode =
        osc__peer_can_cancel(peer) ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE;
    params.err_handler.cb = osc__peer_on_error;
    params.err_handler.arg = peer;
    const ucs_status_t reason = ucp_ep_create(transport->worker.handle, &params, &peer->endpoint);
    if (reason != UCS_OK) {
        osc__peer_cannot_open(peer, reason);
        return;
    }
    peer->may_have_ring = !is_self && peer->neighbour_index >= 0 && address->mailbox != 0 &&
                          osc__own_mailbox(transport) != NULL;
    if (peer->may_have_ring)
        osc__peer_open_ring(peer, address);
    if (peer->writer.ring == NULL)
        transport->ucx_carries_data = true;
}

/* False if the peer is lost. */
static inline bool osc__peer_connect(osc__peer *peer)
{
    if (OSC__UNLIKELY(peer->endpoint == NULL) && !peer->broken)
        osc__peer_open(peer);
    return !peer->broken;
}

/* On a small host, connects now to a neighbour that may have to be woken by a handler, which cannot
 * connect. On a large one, that neighbour finishes its nap. */
static inline void osc__peer_prepare_to_wake(osc__peer *peer)
{
    if (peer->transport->neighbours <= OSC__MOST_PIDFDS)
        (void)osc__peer_connect(peer);
}

/* Cancels what is in flight, where UCX can. Other endpoints go with the worker: a plain close
 * needs the peer's help. */
static inline void osc__peer_hang_up(osc__peer *peer)
{
    ucp_request_param_t params;

    if (peer->endpoint == NULL || !osc__peer_can_cancel(peer))
        return;
    memset(&params, 0, sizeof params);
    params.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
    params.flags = UCP_EP_CLOSE_FLAG_FORCE;
    ucs_status_ptr_t request = ucp_ep_close_nbx(peer->endpoint, &params);
    if (UCS_PTR_IS_PTR(request))
        ucp_request_free(request);
    peer->endpoint = NULL;
}

#endif
