/* transports/rdma.h: opens a peer's registered memory to UCX's put, get and atomics. */
#ifndef TRANSPORTS_RDMA_H
#define TRANSPORTS_RDMA_H

#include "transports/send.h"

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

#endif
