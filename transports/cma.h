/* transports/cma.h: copies straight between this process's memory and a neighbour's.
 * Containers often forbid that, so a caller must be able to do without. */
#ifndef OSC_TRANSPORTS_CMA_H
#define OSC_TRANSPORTS_CMA_H

#include "osc/base/system.h"
#include "transports/send.h"

#include <sys/uio.h>

/* UCX lists cma only where UCX_TLS and Yama allow it, and has then told Yama to let peers in. */
static inline bool osc__peer_allows_cma(const osc__peer *peer)
{
    const osc__transport *transport = peer->transport;
    const uint64_t pid_space = transport->liveness.mine.pid_space;

    return osc__peer_has_ring(peer) && transport->resources.cma && !peer->refuses_cma &&
           pid_space != 0 && pid_space == peer->address->presence.pid_space;
}

/* Copies from `local` to the peer's `address`, or with `to_peer` false the other way. False if not
 * all was copied. `bytes` is at most 1 GiB. */
static inline bool osc__peer_cma(const osc__peer *peer, bool to_peer, uintptr_t local,
                                 uint64_t address, size_t bytes)
{
    const struct iovec here = {(void *)local, bytes}, there = {(void *)(uintptr_t)address, bytes};

    return osc__peer_allows_cma(peer) && !peer->broken &&
           osc__syscall(to_peer ? SYS_process_vm_writev : SYS_process_vm_readv,
                        (long)peer->address->presence.pid, &here, 1L, &there, 1L,
                        0L) == (long)bytes;
}

/* True if the peer's program is computing, with only its progress thread on watch. */
static inline bool osc__peer_is_computing(const osc__peer *peer)
{
    const osc__mailbox *mailbox = osc__peer_mailbox(peer);

    return osc__mailbox_wants_waking(mailbox, OSC__WAKE_ON_MESSAGE) &&
           !osc__mailbox_wants_waking(mailbox, OSC__WAKE_ON_STORE);
}

#endif
