/* transports/transport.h: the state of a process's links to its peers.
 *
 * The transport delivers messages of bytes, in order for each pair of ranks: through a ring to a
 * neighbour whose mailbox it can map, and as UCX active messages to everyone else. It waits only to
 * open a link, and never pushes back, so its user bounds what it sends. Its user also serialises
 * all calls. */
#ifndef OSC_TRANSPORTS_TRANSPORT_H
#define OSC_TRANSPORTS_TRANSPORT_H

#include "osc/base/list.h"
#include "osc/base/pool.h"
#include "transports/directory.h"
#include "transports/doorbell.h"
#include "transports/liveness/liveness.h"
#include "transports/mailbox.h"
#include "transports/region.h"
#include "transports/spare_descriptors.h"

typedef struct osc__transport osc__transport;

/* What precedes every message that travels through UCX. Alone, it says that its source hangs up. */
typedef struct osc__envelope {
    uint64_t key; /* the job's random key */
    uint32_t source;
    uint32_t number; /* counts a source's messages, as UCX promises no order */
} osc__envelope;

/* Whether a peer was given up because its link failed. */
typedef enum osc__link_fault {
    OSC__NO_LINK_FAULT,
    OSC__FAULT_OR_DEATH, /* the signs do not say which */
    OSC__FAULT_HERE,     /* this rank lacks something, and leaves the job */
    OSC__FAULT_THERE     /* UCX has lost the link, and nothing is amiss here */
} osc__link_fault;

typedef struct osc__peer {
    osc__transport *transport;
    int rank;
    bool broken; /* nothing more is sent; a poll will declare it dead */
    bool dead;   /* all that it sent has been delivered. May be read without the user's lock. */
    bool is_disconnected; /* this rank has parted with it, so nothing more is delivered */
    uint8_t link_fault;   /* an osc__link_fault */
    uint8_t announced;    /* the kinds of news of it that have been passed on, a bit for each */
    double died_at;
    double spared_until;        /* not declared dead before: it is being told, or may be dying */
    const char *failure_reason; /* completes "rank 3 ..." */

    osc__address *address; /* fetched on first use */
    ucp_ep_h endpoint;     /* made on first use */
    int host;              /* the lowest rank there */
    int neighbour_index;   /* among the ranks of this host, or -1 */
    bool may_have_ring;    /* in either direction; the two ranks agree on it once connected */
    bool refuses_cma;      /* the kernel has refused one */
    osc__remote_region mailbox;
    osc__ring_end writer, reader;
    uint32_t envelopes_sent, envelopes_received;
    osc__list early_envelopes; /* send descriptors that overtook an earlier one */
    osc__list backlog;         /* send descriptors that wait for room in the ring */
    osc__list backlog_link;    /* in the transport's `backlogged` */
    osc__list in_flight;       /* send descriptors that UCX has not finished with */
} osc__peer;

/* Both run inside a poll. They may send, and must not poll. */
typedef struct osc__receiver {
    void (*on_message)(void *context, osc__peer *from, const char *message, size_t bytes);
    void (*on_death)(void *context, osc__peer *peer);
    void *context;
} osc__receiver;

struct osc__transport {
    int rank, size;
    osc__peer *peers;
    osc__receiver receiver;
    void (*on_doubt)(osc__peer *peer); /* has it answer a message, for osc__liveness_lift_doubt */
    osc__resources resources;
    bool job_has_ucx_rma; /* every rank's worker has UCX's put, get and atomics */
    osc__worker worker;

    osc__peer_directory directory;
    osc__spare_descriptors spares;

    osc__region mailbox;
    osc__doorbell doorbell;
    int neighbours;      /* ranks on this host, this one included */
    osc__peer **writers; /* neighbours whose rings are worth reading */
    int writer_count;
    uint32_t seen_writers;

    osc__pool small_descs, large_descs;
    struct osc__send_desc *reserved; /* the message being written, unless it lies in a ring */
    osc__list backlogged;
    size_t in_flight;
    osc__envelope envelope; /* without a number */

    bool ucx_carries_data; /* so it is polled often */
    bool any_broken;
    bool any_held_back; /* envelopes or a lack of memory, until UCX's handler has returned */
    unsigned polls;
    osc__liveness liveness;
    bool may_miss_wakeups; /* some senders cannot end a sleep */
    double next_liveness_check;
    bool is_aborting; /* the process is to exit with `abort_status` */
    uint8_t abort_status;
};

static inline osc__mailbox *osc__own_mailbox(const osc__transport *transport)
{
    return (osc__mailbox *)(void *)transport->mailbox.base;
}

/* NULL until the peer is connected, and for a peer that is reached through UCX. */
static inline osc__mailbox *osc__peer_mailbox(const osc__peer *peer)
{
    return (osc__mailbox *)(void *)OSC__ACQUIRE(peer->mailbox.mapping);
}

static inline bool osc__peer_is_dead(const osc__peer *peer)
{
    return OSC__ACQUIRE(peer->dead);
}

/* In place of a failure reason, for a peer that has simply stopped being there. */
#define OSC__PEER_GONE NULL

static inline void osc__peer_break(osc__peer *peer, const char *failure_reason)
{
    if (peer->broken)
        return;
    peer->broken = peer->transport->any_broken = true;
    if (failure_reason == OSC__PEER_GONE) {
        peer->link_fault = OSC__FAULT_OR_DEATH;
        failure_reason = "has died, has exited without osc_finalize, or cannot be reached";
    }
    peer->failure_reason = failure_reason;
}

/* `lack` completes "rank 3 ...", and names the limit that this rank has met. */
static inline void osc__peer_break_for_lack(osc__peer *peer, const char *lack)
{
    if (!peer->broken)
        peer->link_fault = OSC__FAULT_HERE;
    osc__peer_break(peer, lack);
}

#define OSC__CUT_OFF "was cut off, because this rank "

OSC__COLD osc_status osc__peer_look_up(osc__peer *peer, osc__cause *cause)
{
    const char *no_memory = OSC__CUT_OFF "had no memory left for its address";
    const char *no_answer = OSC__CUT_OFF "could not get its address from the launcher";
    osc__transport *transport = peer->transport;
    const osc_status status =
        osc__peer_directory_look_up(&transport->directory, peer->rank, &peer->address, cause);

    if (status != OSC_OK)
        osc__peer_break_for_lack(peer, status == OSC_ERR_NO_MEMORY ? no_memory : no_answer);
    return status;
}

/* From now on the peer's death will be noticed. A caller that waits for it repeats this. */
OSC__ONE_COPY void osc__peer_watch(osc__peer *peer)
{
    osc__transport *transport = peer->transport;
    osc__cause ignored;

    if (OSC__UNLIKELY(peer->address == NULL) &&
        (peer->broken || osc__peer_look_up(peer, &ignored) != OSC_OK))
        return;
    if (peer->rank != transport->rank)
        osc__liveness_watch(&transport->liveness, peer->rank, &peer->address->presence);
}

/* Whether each rank watches every other from the start, so that deaths need no announcing. */
static inline bool osc__all_watch_all(const osc__transport *transport)
{
    return transport->neighbours == transport->size && transport->size <= OSC__MOST_PIDFDS;
}

/* True once every message for the peer has left this process. */
static inline bool osc__peer_is_drained(const osc__peer *peer)
{
    return osc__list_alone(&peer->backlog) && osc__list_alone(&peer->in_flight);
}

#endif
