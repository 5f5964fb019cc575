/* transports/startup.h: opens the transport on all ranks together, and closes it. */
#ifndef OSC_TRANSPORTS_STARTUP_H
#define OSC_TRANSPORTS_STARTUP_H

#include "transports/census.h"
#include "transports/poll.h"

#include <sys/random.h>

typedef struct osc__transport_options {
    osc_use use_rdma;
    double silence_limit;
    osc__receiver receiver;
    void (*on_doubt)(osc__peer *peer);
} osc__transport_options;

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
    transport->writers = (osc__peer **)calloc(size, sizeof(osc__peer *));
    if (transport->peers == NULL || transport->writers == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for %zu peers", size);
    return OSC_OK;
}

/* Finds out what this rank has, and says so in `info`. */
static inline osc_status osc__transport_look_round(osc__transport *transport,
                                                   const osc__transport_options *options,
                                                   osc__peer_info *info, osc__cause *cause)
{
    const osc__resources *resources = &transport->resources;
    const osc__presence *presence = &transport->liveness.mine;
    osc_status status = osc__transport_make_peers(transport, cause);

    if (status == OSC_OK)
        status = osc__liveness_open(&transport->liveness, transport->size, options->silence_limit,
                                    cause);
    const osc__sigset signals = osc__block_signals(); /* UCX starts a thread */
    if (status == OSC_OK)
        status = osc__resources_find(&transport->resources, cause);
    osc__restore_signals(&signals);
    if (status == OSC_OK && getrandom(&info->key, sizeof info->key, 0) != sizeof info->key)
        status = OSC__FAIL(cause, OSC_ERR_BOOTSTRAP, "the kernel gives no random key for the job");
    info->host = presence->host;
    info->pid_space = presence->has_pidfd ? presence->pid_space : 0;
    info->net_space = presence->net_space;
    info->insists_on_rdma = options->use_rdma == OSC_ALWAYS;
    info->has_ucx_rma = options->use_rdma == OSC_ALWAYS ||
                        (options->use_rdma == OSC_AUTO && resources->rdma_hardware);
    info->has_shared_memory = resources->shared_memory;
    info->has_network = resources->tcp || resources->cards > 0;
    return status;
}

/* A doorbell, like UCX's own, is heard only within its network namespace. EFA's srd raises no
 * events, though UCX lets it be armed. */
static inline bool osc__may_miss_wakeups(const osc__resources *resources, const osc__census *census)
{
    return (census->splits_network && resources->shared_memory) ||
           strstr(resources->names, "srd/") != NULL;
}

static inline void osc__transport_read_census(osc__transport *transport, osc__census *census)
{
    const uint32_t *hosts = osc__census_hosts(census);
    const osc__envelope envelope = {census->key, (uint32_t)transport->rank, 0};

    transport->envelope = envelope;
    for (int rank = 0; rank < transport->size; rank++) {
        transport->peers[rank].host = (int)hosts[rank];
        transport->peers[rank].neighbour_index =
            hosts[rank] == hosts[transport->rank] ? transport->neighbours++ : -1;
    }
    transport->job_has_ucx_rma = census->all_have_ucx_rma;
    transport->ucx_carries_data =
        transport->job_has_ucx_rma || transport->neighbours < transport->size;
    transport->may_miss_wakeups = osc__may_miss_wakeups(&transport->resources, census);
}

static inline osc_status osc__transport_open_mailbox(osc__transport *transport, osc__cause *cause)
{
    const size_t neighbours = (size_t)transport->neighbours;

    if (neighbours == 1 || !transport->resources.shared_memory)
        return OSC_OK;
    osc_status status = osc__doorbell_open(&transport->doorbell, cause);
    if (status == OSC_OK)
        status = osc__region_allocate(&transport->worker,
                                      osc__mailbox_ring_offset(neighbours, neighbours), false,
                                      &transport->mailbox, cause);
    if (status == OSC_OK)
        osc__own_mailbox(transport)->doorbell = transport->doorbell.name;
    return status;
}

/* Opens what the census says that the other ranks need of this one. */
static inline osc_status osc__transport_open_locally(osc__transport *transport, osc__census *census,
                                                     bool has_ucx_rma, osc__cause *cause)
{
    const osc__resources *resources = &transport->resources;

    osc__transport_read_census(transport, census);
    transport->worker.ranks = transport->size;
    transport->worker.neighbours = transport->neighbours;
    transport->worker.silence_limit = transport->liveness.silence;
    const osc__sigset signals = osc__block_signals();
    osc_status status = osc__worker_open(&transport->worker, resources, has_ucx_rma,
                                         osc__on_active_message, transport, cause);
    osc__restore_signals(&signals);
    if (census->splits_pids && transport->neighbours > 1)
        osc__liveness_show_token(&transport->liveness);
    if (status == OSC_OK && !census->has_one_pid_space && transport->size > 1)
        status = osc__liveness_listen(&transport->liveness, resources->tcp_devices,
                                      resources->cards > 0, cause);
    return status == OSC_OK ? osc__transport_open_mailbox(transport, cause) : status;
}

/* `status` says how this rank has fared so far, and the result how all have. */
static inline osc_status osc__transport_publish_address(osc__transport *transport,
                                                        osc_status status, osc__cause *cause)
{
    const osc__worker *worker = &transport->worker;
    const osc__region *mailbox = &transport->mailbox;
    uint32_t bytes = (uint32_t)osc__round_up(worker->address_bytes + mailbox->key_bytes, 8);
    struct { /* on the stack, since a rank without it could not tell the others so */
        osc__address head;
        char rest[OSC__MOST_ADDRESS_BYTES];
    } address;

    if (status == OSC_OK && bytes > sizeof address.rest)
        status = OSC__FAIL(cause, OSC_ERR_LIMIT,
                           "the UCX address has over %zu bytes: name fewer devices in "
                           "UCX_NET_DEVICES",
                           sizeof address.rest);
    status = osc__agree_on_largest(transport->directory.launcher, status, &bytes, cause);
    if (status != OSC_OK)
        return status;
    transport->directory.stride = sizeof address.head + bytes;
    memset(&address, 0, transport->directory.stride);
    address.head.presence = transport->liveness.mine;
    address.head.mailbox = (uintptr_t)mailbox->base;
    address.head.worker_bytes = (uint32_t)worker->address_bytes;
    address.head.has_shared_memory = transport->resources.shared_memory;
    memcpy(address.rest, worker->address, worker->address_bytes);
    if (mailbox->base != NULL)
        memcpy(address.rest + worker->address_bytes, mailbox->key, mailbox->key_bytes);
    return osc__peer_directory_publish(&transport->directory, &address.head, cause);
}

/* Connects to the next rank, so that a UCX_TLS that cannot join the job fails now, and each rank
 * has a watcher. On a small host it watches every neighbour. */
static inline osc_status osc__transport_reach_out(osc__transport *transport, osc__cause *cause)
{
    osc__peer *next = &transport->peers[(transport->rank + 1) % transport->size];

    for (int rank = 0; rank < transport->size; rank++) {
        osc__peer *peer = &transport->peers[rank];

        if (peer != next && (peer->neighbour_index < 0 || transport->neighbours > OSC__MOST_PIDFDS))
            continue;
        const osc_status status = osc__peer_look_up(peer, cause);
        if (status != OSC_OK)
            return status;
        osc__peer_watch(peer);
    }
    if (transport->size == 1 || osc__peer_connect(next)) {
        transport->liveness.first_dials =
            osc__liveness_try_first_dial(&transport->liveness, next->rank);
        if (transport->size > 1)
            osc__spares_reserve(&transport->spares);
        return OSC_OK;
    }
    if (next->link_fault != OSC__FAULT_HERE)
        return OSC__FAIL(cause, OSC_ERR_PEER_FAILED, "rank %d has died", next->rank);
    if (osc__own_lack() != NULL)
        return OSC__FAIL(cause, OSC_ERR_LIMIT, "rank %d %s", next->rank, next->failure_reason);
    const bool is_neighbour = next->neighbour_index >= 0;
    return OSC__FAIL(cause, OSC_ERR_TRANSPORT,
                     "none of UCX's transports here (%.200s) reaches rank %d: add tcp%s to "
                     "UCX_TLS, or unset it%s",
                     transport->resources.names, next->rank, is_neighbour ? " or sm" : "",
                     is_neighbour ? " (UCX also leaves sm out when /dev/shm is full)" : "");
}

/* `transport` starts zeroed, and is closed by the caller even if this fails. A failure on one rank
 * becomes a failure on all. */
OSC__COLD osc_status osc__transport_open(osc__transport *transport, osc__launcher *launcher,
                                         const osc__transport_options *options, osc__cause *cause)
{
    osc__census *census = (osc__census *)calloc(1, osc__census_bytes(launcher->size));
    osc__peer_info info;

    transport->rank = launcher->rank;
    transport->size = launcher->size;
    transport->receiver = options->receiver;
    transport->on_doubt = options->on_doubt;
    transport->directory.launcher = launcher;
    osc__list_init(&transport->backlogged);
    osc__pool_init(&transport->small_descs, sizeof(osc__send_desc) + OSC__SMALL_DESC, 1024);
    osc__pool_init(&transport->large_descs, sizeof(osc__send_desc) + OSC__LARGE_DESC, 32);
    memset(&info, 0, sizeof info);
    osc_status own = osc__transport_look_round(transport, options, &info, cause);
    if (census == NULL)
        own = OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for %d peers", launcher->size);
    osc_status status = osc__census_take(census, launcher, &info, &own, cause);
    if (status == OSC_OK && census != NULL && census->is_taken)
        own = osc__transport_open_locally(transport, census, info.has_ucx_rma, cause);
    free(census);
    return status == OSC_OK ? osc__transport_publish_address(transport, own, cause) : status;
}

OSC__COLD void osc__transport_close(osc__transport *transport)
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
        osc__peer_directory_forget(&transport->directory, transport->peers[rank].address);
    }
    osc__liveness_close(&transport->liveness);
    osc__spares_release(&transport->spares);
    osc__pool_close(&transport->small_descs);
    osc__pool_close(&transport->large_descs);
    free(transport->directory.table);
    free(transport->writers);
    free(transport->peers);
}

#endif
