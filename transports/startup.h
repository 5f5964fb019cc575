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

typedef struct osc__peer_info {
    osc__startup_header header;
    osc__presence presence;
    uint64_t key; /* rank 0's becomes the job's */
    uint32_t worker_bytes;
    uint8_t use_rdma, has_ucx_rma, unused[2];
} osc__peer_info;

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
        osc__list_init(&peer->in_flight);
    }
    transport->presences = (osc__presence *)calloc(size, sizeof(osc__presence));
    transport->writers = (osc__peer **)calloc(size, sizeof(osc__peer *));
    if (transport->peers == NULL || transport->presences == NULL || transport->writers == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for %zu peers", size);
    return OSC_OK;
}

static inline osc_status osc__transport_open_locally(osc__transport *transport,
                                                     const osc__transport_options *options,
                                                     osc__peer_info *info, osc__cause *cause)
{
    const osc__resources *resources = &transport->resources;
    const osc__sigset signals = osc__block_signals(); /* UCX starts a thread */
    osc_status status = osc__transport_make_peers(transport, cause);

    if (status == OSC_OK)
        status = osc__resources_find(&transport->resources, cause);
    transport->has_ucx_rma = options->use_rdma == OSC_ALWAYS ||
                             (options->use_rdma == OSC_AUTO && resources->rdma_hardware);
    if (status == OSC_OK)
        status = osc__worker_open(&transport->worker, resources, transport->has_ucx_rma,
                                  osc__on_active_message, transport, cause);
    osc__restore_signals(&signals);
    if (status == OSC_OK)
        status = osc__liveness_open(&transport->liveness, transport->size, resources->tcp_devices,
                                    resources->rdma_hardware, options->silence_limit,
                                    &info->presence, cause);
    transport->liveness_is_open = status == OSC_OK;
    if (status == OSC_OK && getrandom(&info->key, sizeof info->key, 0) != sizeof info->key)
        status = OSC__FAIL(cause, OSC_ERR_BOOTSTRAP, "the kernel gives no random key for the job");
    info->worker_bytes = (uint32_t)transport->worker.address_bytes;
    info->use_rdma = (uint8_t)options->use_rdma;
    info->has_ucx_rma = transport->has_ucx_rma;
    return status;
}

static inline osc_status osc__transport_read_infos(osc__transport *transport,
                                                   const osc__peer_info *infos, osc__cause *cause)
{
    const uint64_t host = infos[transport->rank].presence.host;
    const osc__envelope envelope = {infos[0].key, (uint32_t)transport->rank, 0};
    size_t longest = 0;

    transport->key = envelope.key;
    transport->envelope = envelope;
    transport->job_has_ucx_rma = true;
    for (int rank = 0; rank < transport->size; rank++) {
        const osc__peer_info *info = &infos[rank];

        if ((info->use_rdma == OSC_ALWAYS) != (infos[0].use_rdma == OSC_ALWAYS))
            return OSC__FAIL(cause, OSC_ERR_ARG,
                             "rank %d and rank 0 disagree on use_rdma (OSC_USE_RDMA): set it to "
                             "always on every rank or on none",
                             rank);
        if (info->worker_bytes > OSC__MOST_WORKER_BYTES)
            return OSC__FAIL(cause, OSC_ERR_LIMIT,
                             "rank %d's UCX address has over %d bytes: name fewer devices in "
                             "UCX_NET_DEVICES",
                             rank, OSC__MOST_WORKER_BYTES);
        transport->job_has_ucx_rma &= info->has_ucx_rma != 0;
        transport->presences[rank] = info->presence;
        transport->peers[rank].neighbour_index =
            info->presence.host == host ? transport->neighbours++ : -1;
        longest = osc__max(longest, info->worker_bytes);
    }
    transport->address_stride =
        sizeof(osc__address) + osc__round_up(longest, 8) + OSC__MAILBOX_KEY_BYTES;
    transport->ucx_carries_data =
        transport->job_has_ucx_rma || transport->neighbours < transport->size;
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
        char rest[(size_t)OSC__MOST_WORKER_BYTES + OSC__MAILBOX_KEY_BYTES];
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
    osc__peer_info info;
    char *infos = NULL;

    transport->rank = launcher->rank;
    transport->size = launcher->size;
    transport->receiver = options->receiver;
    osc__list_init(&transport->backlogged);
    osc__pool_init(&transport->small_descs, sizeof(osc__send_desc) + OSC__SMALL_DESC, 1024);
    osc__pool_init(&transport->large_descs, sizeof(osc__send_desc) + OSC__LARGE_DESC, 32);
    memset(&info, 0, sizeof info);
    osc_status status = osc__transport_open_locally(transport, options, &info, cause);
    status = osc__gather_records(launcher, status, &info, sizeof info, &infos, cause);
    if (status == OSC_OK)
        status = osc__transport_read_infos(transport, (const osc__peer_info *)(void *)infos, cause);
    free(infos);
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
        osc__send_descs_free(&transport->peers[rank].early_envelopes);
        osc__send_descs_free(&transport->peers[rank].backlog);
        osc__send_descs_free(&transport->peers[rank].in_flight);
    }
    if (transport->liveness_is_open)
        osc__liveness_close(&transport->liveness);
    osc__pool_close(&transport->small_descs);
    osc__pool_close(&transport->large_descs);
    free(transport->addresses);
    free(transport->presences);
    free(transport->writers);
    free(transport->peers);
}

#endif
