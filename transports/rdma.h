/* transports/rdma.h: UCX's own put, get and atomics on a peer's registered memory.
 * Each keeps `completion` raised while it uses local memory. None is ordered against another, or
 * against a message, except by a flush. On a lost peer they do nothing. */
#ifndef TRANSPORTS_RDMA_H
#define TRANSPORTS_RDMA_H

#include "transports/send.h"

typedef struct osc__rdma_place {
    osc__peer *peer;
    const osc__remote_region *region;
    size_t offset;
} osc__rdma_place;

typedef enum osc__rdma_atomic {
    OSC__RDMA_ADD = UCP_ATOMIC_OP_ADD,
    OSC__RDMA_AND = UCP_ATOMIC_OP_AND,
    OSC__RDMA_OR = UCP_ATOMIC_OP_OR,
    OSC__RDMA_XOR = UCP_ATOMIC_OP_XOR,
    OSC__RDMA_SWAP = UCP_ATOMIC_OP_SWAP,
    OSC__RDMA_COMPARE_SWAP = UCP_ATOMIC_OP_CSWAP
} osc__rdma_atomic;

static inline osc_status osc__rdma_open(osc__peer *peer, const void *key, uint64_t address,
                                        osc__remote_region *region, osc__cause *cause)
{
    if (osc__peer_connect(peer)) {
        const ucs_status_t reason = osc__remote_region_open(
            peer->endpoint, peer->neighbour_index >= 0, key, address, region);

        if (reason == UCS_OK)
            return OSC_OK;
        if (!osc__peer_turns_out_dead(peer))
            return osc__fail_ucx(cause, reason, "use a peer's memory key");
    }
    return OSC__FAIL(cause, OSC_ERR_PEER_FAILED, "world rank %d %s", peer->rank,
                     peer->failure_reason);
}

static inline osc__send_desc *osc__rdma_begin(osc__peer *peer, size_t bytes)
{
    osc__send_desc *desc;

    if (!osc__peer_connect(peer))
        return NULL;
    desc = osc__send_desc_make(peer, bytes);
    if (desc == NULL)
        osc__peer_disconnect_for_memory(peer);
    return desc;
}

static inline void osc__rdma_copy(osc__rdma_place place, bool is_put, void *local, size_t bytes,
                                  osc__completion *completion)
{
    osc__send_desc *desc = osc__rdma_begin(place.peer, 0);

    if (desc == NULL)
        return;
    const ucp_request_param_t params = osc__send_desc_launch(desc, completion);
    const uint64_t address = place.region->address + place.offset;
    ucp_ep_h endpoint = place.peer->endpoint;
    ucp_rkey_h key = place.region->key;

    osc__send_desc_launched(desc, is_put
                                      ? ucp_put_nbx(endpoint, local, bytes, address, key, &params)
                                      : ucp_get_nbx(endpoint, local, bytes, address, key, &params));
}

/* On one aligned integer of 4 or 8 bytes. `operand` is copied; for a compare-and-swap it is the
 * expected value, and `old` comes in holding the new one. Only the swaps need an `old`. */
static inline void osc__rdma_update(osc__rdma_place place, osc__rdma_atomic kind,
                                    const void *operand, void *old, size_t bytes,
                                    osc__completion *completion)
{
    osc__send_desc *desc = osc__rdma_begin(place.peer, bytes);

    if (desc == NULL)
        return;
    ucp_request_param_t params = osc__send_desc_launch(desc, completion);
    char *reply = osc__send_desc_contents(desc), *value = reply + sizeof(uint64_t);

    memcpy(value, operand, bytes);
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    params.datatype = ucp_dt_make_contig(bytes);
    if (old != NULL) {
        memcpy(reply, old, bytes);
        params.op_attr_mask |= UCP_OP_ATTR_FIELD_REPLY_BUFFER;
        params.reply_buffer = reply;
        desc->result = old;
    } else { /* or UCX says "done" of a request that it has only queued */
        params.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    }
    osc__send_desc_launched(desc, ucp_atomic_op_nbx(place.peer->endpoint, (ucp_atomic_op_t)kind,
                                                    value, 1, place.region->address + place.offset,
                                                    place.region->key, &params));
}

/* Keeps `completion` raised until all earlier operations on the peer have taken effect there. */
static inline void osc__rdma_flush(osc__peer *peer, osc__completion *completion)
{
    osc__send_desc *desc = osc__rdma_begin(peer, 0);

    if (desc == NULL)
        return;
    const ucp_request_param_t params = osc__send_desc_launch(desc, completion);
    osc__send_desc_launched(desc, ucp_ep_flush_nbx(peer->endpoint, &params));
}

#endif
