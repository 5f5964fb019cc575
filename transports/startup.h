/* transports/startup.h: opens the transport on all ranks together, and closes it. */
#ifndef TRANSPORTS_STARTUP_H
#define TRANSPORTS_STARTUP_H

#include "transports/poll.h"

#include <sys/random.h>

typedef struct osc__transport_options {
    osc_use use_rdma;
    double silence_limit;
    osc__receiver receiver;
} osc__transport_options;

typedef struct osc__card {
    osc__greeting greeting;
    osc__presence presence;
    uint64_t key; /* rank 0's becomes the job's */
    uint32_t worker_bytes;
    uint8_t use_rdma, rma, unused[2];
} osc__card;

/* A key holds some tens of bytes for each memory domain. */
enum { OSC__MAILBOX_KEY_BYTES = 256 };

/* A worker's address holds some tens of bytes for each device and transport. */
enum { OSC__MOST_WORKER_BYTES = 16 << 10 };

static inline osc_status osc__transport_make_peers(osc__transport *transport, osc__cause *cause)
{
    const size_t size = (size_t)transport->size;

    transport->peers = (osc__peer *)calloc(size, sizeof(osc__peer));
    for (size_t rank = 0; rank < size && transport->peers != NULL; rank++) {
        osc__peer *peer = &transport->peers[rank];

        peer->transport = transport;
        peer->rank = (int)rank;
        osc__list_init(&peer->early_envelopes);
        osc__list_init(&peer->backlog);
        osc__list_init(&peer->backlog_link);
        osc__list_init(&peer->flights);
    }
    transport->presences = (osc__presence *)calloc(size, sizeof(osc__presence));
    transport->writers = (osc__peer **)calloc(size, sizeof(osc__peer *));
    if (transport->peers == NULL || transport->presences == NULL || transport->writers == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for %zu peers", size);
    return OSC_OK;
}

static inline osc_status osc__transport_open_locally(osc__transport *transport,
                                                     const osc__transport_options *options,
                                                     osc__card *card, osc__cause *cause)
{
    const osc__resources *resources = &transport->resources;
    const osc__sigset signals = osc__block_signals(); /* UCX starts a thread */
    osc_status status = osc__transport_make_peers(transport, cause);

    if (status == OSC_OK)
        status = osc__resources_find(&transport->resources, cause);
    transport->rma =
        options->use_rdma == OSC_ALWAYS || (options->use_rdma == OSC_AUTO && resources->rdma);
    if (status == OSC_OK)
        status = osc__worker_open(&transport->worker, resources, transport->rma,
                                  osc__on_active_message, transport, cause);
    osc__restore_signals(&signals);
    if (status == OSC_OK)
        status =
            osc__liveness_open(&transport->liveness, transport->size, resources->tcp_devices,
                               resources->rdma, options->silence_limit, &card->presence, cause);
    transport->liveness_is_open = status == OSC_OK;
    if (status == OSC_OK && getrandom(&card->key, sizeof card->key, 0) != sizeof card->key)
        status = OSC__FAIL(cause, OSC_ERR_BOOTSTRAP, "the kernel gives no random key for the job");
    card->worker_bytes = (uint32_t)transport->worker.address_bytes;
    card->use_rdma = (uint8_t)options->use_rdma;
    card->rma = transport->rma;
    return status;
}

static inline osc_status osc__transport_read_cards(osc__transport *transport,
                                                   const osc__card *cards, osc__cause *cause)
{
    const uint64_t host = cards[transport->rank].presence.host;
    const osc__envelope envelope = {cards[0].key, (uint32_t)transport->rank, 0};
    size_t longest = 0;

    transport->key = envelope.key;
    transport->envelope = envelope;
    transport->rdma = true;
    for (int rank = 0; rank < transport->size; rank++) {
        const osc__card *card = &cards[rank];

        if ((card->use_rdma == OSC_ALWAYS) != (cards[0].use_rdma == OSC_ALWAYS))
            return OSC__FAIL(cause, OSC_ERR_ARG,
                             "rank %d and rank 0 disagree on use_rdma (OSC_USE_RDMA): set it to "
                             "always on every rank or on none",
                             rank);
        if (card->worker_bytes > OSC__MOST_WORKER_BYTES)
            return OSC__FAIL(cause, OSC_ERR_LIMIT,
                             "rank %d's UCX address has over %d bytes: name fewer devices in "
                             "UCX_NET_DEVICES",
                             rank, OSC__MOST_WORKER_BYTES);
        transport->rdma &= card->rma != 0;
        transport->presences[rank] = card->presence;
        transport->peers[rank].neighbour_index =
            card->presence.host == host ? transport->neighbours++ : -1;
        longest = osc__max(longest, card->worker_bytes);
    }
    transport->address_stride =
        sizeof(osc__address) + osc__round_up(longest, 8) + OSC__MAILBOX_KEY_BYTES;
    transport->ucx_carries_data = transport->rdma || transport->neighbours < transport->size;
    osc__liveness_settle(&transport->liveness, transport->presences);
    return OSC_OK;
}

static inline osc_status osc__transport_open_mailbox(osc__transport *transport, osc__cause *cause)
{
    const size_t neighbours = (size_t)transport->neighbours;

    if (neighbours == 1 || !transport->resources.shared_memory)
        return OSC_OK;
    osc_status status = osc__doorbell_open(&transport->doorbell, cause);
    if (status == OSC_OK)
        status = osc__region_allocate(&transport->worker,
                                      osc__mailbox_ring_offset(neighbours, neighbours),
                                      &transport->mailbox, cause);
    if (status == OSC_OK)
        osc__own_mailbox(transport)->doorbell = transport->doorbell.name;
    return status;
}

static inline osc_status osc__transport_exchange_addresses(osc__transport *transport,
                                                           osc__launcher *launcher,
                                                           osc__cause *cause)
{
    const osc__worker *worker = &transport->worker;
    const osc__region *mailbox = &transport->mailbox;
    const osc_status opened = osc__transport_open_mailbox(transport, cause);
    struct { /* on the stack, since a rank without it could not tell the others so */
        osc__address head;
        char rest[OSC__MOST_WORKER_BYTES + OSC__MAILBOX_KEY_BYTES];
    } address;

    memset(&address, 0, transport->address_stride);
    address.head.worker_bytes = worker->address_bytes;
    memcpy(address.rest, worker->address, worker->address_bytes);
    if (mailbox->base != NULL && mailbox->key_bytes <= OSC__MAILBOX_KEY_BYTES) {
        address.head.mailbox = (uintptr_t)mailbox->base;
        memcpy(address.rest + worker->address_bytes, mailbox->key, mailbox->key_bytes);
    }
    return osc__gather_records(launcher, opened, &address, transport->address_stride,
                               &transport->addresses, cause);
}

/* Connects to the next rank, which every barrier does anyway. So a UCX_TLS that cannot join the job
 * fails now, and each rank has a watcher. Watching a neighbour costs next to nothing. */
static inline osc_status osc__transport_reach_out(osc__transport *transport, osc__cause *cause)
{
    osc__peer *next = &transport->peers[(transport->rank + 1) % transport->size];

    for (int rank = 0; rank < transport->size; rank++)
        if (transport->peers[rank].neighbour_index >= 0)
            osc__peer_watch(&transport->peers[rank]);
    if (transport->size == 1 || osc__peer_connect(next))
        return OSC_OK;
    if (osc__peer_turns_out_dead(next))
        return OSC__FAIL(cause, OSC_ERR_PEER_FAILED, "rank %d has died", next->rank);
    const bool is_neighbour = next->neighbour_index >= 0;
    return OSC__FAIL(cause, OSC_ERR_TRANSPORT,
                     "none of UCX's transports here (%.200s) reaches rank %d: add tcp%s to "
                     "UCX_TLS, or unset it%s",
                     transport->resources.names, next->rank, is_neighbour ? " or sm" : "",
                     is_neighbour ? " (UCX also leaves sm out when /dev/shm is full)" : "");
}

/* `transport` starts zeroed, and is closed by the caller even if this fails. A failure on one rank
 * becomes a failure on all. */
static inline osc_status osc__transport_open(osc__transport *transport, osc__launcher *launcher,
                                             const osc__transport_options *options,
                                             osc__cause *cause)
{
    osc__card card;
    char *cards = NULL;

    transport->rank = launcher->rank;
    transport->size = launcher->size;
    transport->receiver = options->receiver;
    osc__list_init(&transport->backlogged);
    osc__pool_init(&transport->small_parcels, sizeof(osc__parcel) + OSC__SMALL_PARCEL, 1024);
    osc__pool_init(&transport->large_parcels, sizeof(osc__parcel) + OSC__LARGE_PARCEL, 32);
    memset(&card, 0, sizeof card);
    osc_status status = osc__transport_open_locally(transport, options, &card, cause);
    status = osc__gather_records(launcher, status, &card, sizeof card, &cards, cause);
    if (status == OSC_OK)
        status = osc__transport_read_cards(transport, (const osc__card *)(void *)cards, cause);
    free(cards);
    if (status == OSC_OK)
        status = osc__transport_exchange_addresses(transport, launcher, cause);
    return status;
}

static inline void osc__transport_close(osc__transport *transport)
{
    const int peers = transport->peers != NULL ? transport->size : 0;

    for (int rank = 0; rank < peers; rank++) {
        transport->peers[rank].dead = true; /* nothing more is delivered */
        osc__remote_region_close(&transport->peers[rank].mailbox);
        osc__peer_hang_up(&transport->peers[rank]);
    }
    while (transport->worker.handle != NULL && ucp_worker_progress(transport->worker.handle) != 0)
        continue;
    osc__region_close(&transport->worker, &transport->mailbox);
    osc__doorbell_close(&transport->doorbell);
    osc__worker_close(&transport->worker);
    for (int rank = 0; rank < peers; rank++) {
        osc__parcels_free(&transport->peers[rank].early_envelopes);
        osc__parcels_free(&transport->peers[rank].backlog);
        osc__parcels_free(&transport->peers[rank].flights);
    }
    if (transport->liveness_is_open)
        osc__liveness_close(&transport->liveness);
    osc__pool_close(&transport->small_parcels);
    osc__pool_close(&transport->large_parcels);
    free(transport->addresses);
    free(transport->presences);
    free(transport->writers);
    free(transport->peers);
}

#endif
