/* transports/census.h: what every rank must know of all the others from the start: its host, and
 * what the job as a whole can do. */
#ifndef OSC_TRANSPORTS_CENSUS_H
#define OSC_TRANSPORTS_CENSUS_H

#include "transports/introduction.h"

typedef struct osc__peer_info {
    osc__startup_header header;
    uint64_t host, pid_space, net_space; /* as in a presence; no pid_space without pidfds */
    uint64_t key;                        /* rank 0's becomes the job's */
    uint8_t insists_on_rdma, has_ucx_rma, has_shared_memory, has_network, unused[4];
} osc__peer_info;

/* For each rank there follows its host, which is named by its lowest rank. */
typedef struct osc__census {
    uint64_t key;
    bool is_taken; /* or rank 0 has failed, and will say why */
    bool all_have_ucx_rma, has_one_pid_space;
    bool splits_pids, splits_network; /* on some host */
    uint8_t unused[3];
} osc__census;

static inline uint32_t *osc__census_hosts(osc__census *census)
{
    return (uint32_t *)(void *)(census + 1);
}

static inline size_t osc__census_bytes(int size)
{
    return sizeof(osc__census) + (size_t)size * sizeof(uint32_t);
}

/* `firsts` is a hash table of 2 * `size` ranks, each plus one. */
static inline uint32_t osc__first_on_host(uint32_t *firsts, size_t size,
                                          const osc__peer_info *infos, uint32_t rank)
{
    size_t slot = infos[rank].host % (2 * size);

    while (firsts[slot] != 0 && infos[firsts[slot] - 1].host != infos[rank].host)
        slot = (slot + 1) % (2 * size);
    if (firsts[slot] == 0)
        firsts[slot] = rank + 1;
    return firsts[slot] - 1;
}

/* Links open on first use, so two ranks that nothing joins must be found now. */
static inline osc_status osc__check_transports(const osc__peer_info *infos, int size,
                                               osc__cause *cause)
{
    int local = 0;

    while (local < size && infos[local].has_network)
        local++;
    for (int rank = 0; rank < size && local < size; rank++) {
        const bool is_far = infos[rank].host != infos[local].host;

        if (rank != local &&
            (is_far || !infos[rank].has_shared_memory || !infos[local].has_shared_memory))
            return OSC__FAIL(cause, OSC_ERR_TRANSPORT,
                             "no transport of rank %d reaches rank %d: add tcp%s to UCX_TLS on "
                             "every rank, or unset it",
                             local, rank, is_far ? "" : " or sm");
    }
    return OSC_OK;
}

static inline osc_status osc__check_use_of_rdma(const osc__peer_info *infos, int size,
                                                osc__cause *cause)
{
    for (int rank = 0; rank < size; rank++)
        if (infos[rank].insists_on_rdma != infos[0].insists_on_rdma)
            return OSC__FAIL(cause, OSC_ERR_ARG,
                             "rank %d and rank 0 disagree on use_rdma (OSC_USE_RDMA): set it to "
                             "always on every rank or on none",
                             rank);
    return OSC_OK;
}

static inline osc_status osc__census_count(osc__census *census, const osc__peer_info *infos,
                                           int size, osc__cause *cause)
{
    uint32_t *firsts = (uint32_t *)calloc(2 * (size_t)size, sizeof *firsts);

    if (firsts == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for the hosts of %d ranks", size);
    census->key = infos[0].key;
    census->is_taken = census->all_have_ucx_rma = census->has_one_pid_space = true;
    for (uint32_t rank = 0; rank < (uint32_t)size; rank++) {
        const uint32_t host = osc__first_on_host(firsts, (size_t)size, infos, rank);
        const osc__peer_info *info = &infos[rank], *first = &infos[host];

        osc__census_hosts(census)[rank] = host;
        census->all_have_ucx_rma &= info->has_ucx_rma != 0;
        census->has_one_pid_space &= info->pid_space != 0 && info->pid_space == infos[0].pid_space;
        census->splits_pids |= info->pid_space == 0 || info->pid_space != first->pid_space;
        census->splits_network |= info->net_space != first->net_space;
    }
    free(firsts);
    return OSC_OK;
}

/* The hosts travel as second differences. Whether ranks are placed in blocks or in turn, nearly all
 * are zero, which a launcher's values hold densely. */
static inline osc_status osc__census_share(osc__census *census, osc__launcher *launcher,
                                           osc__cause *cause)
{
    uint32_t *hosts = osc__census_hosts(census);

    for (int order = 0; order < 2; order++)
        for (int rank = launcher->size - 1; rank > 0; rank--)
            hosts[rank] -= hosts[rank - 1];
    const osc_status status =
        osc__launcher_broadcast(launcher, 0, census, osc__census_bytes(launcher->size), cause);
    for (int order = 0; order < 2; order++)
        for (int rank = 1; rank < launcher->size; rank++)
            hosts[rank] += hosts[rank - 1];
    return status;
}

/* Collective. `census` starts zeroed, and may be NULL if `*status`, which says how this rank has
 * fared, is a failure. A failure that is returned is common to all ranks; one that is left in
 * `*status` is yet to be agreed on. */
OSC__COLD osc_status osc__census_take(osc__census *census, osc__launcher *launcher,
                                      osc__peer_info *mine, osc_status *status, osc__cause *cause)
{
    char *all;
    const osc_status gathered =
        osc__gather_records(launcher, *status, mine, sizeof *mine, &all, cause);
    const osc__peer_info *infos = (const osc__peer_info *)(void *)all;

    if (gathered == OSC_OK && infos != NULL) {
        *status = osc__check_use_of_rdma(infos, launcher->size, cause);
        if (*status == OSC_OK)
            *status = osc__check_transports(infos, launcher->size, cause);
        if (*status == OSC_OK)
            *status = osc__census_count(census, infos, launcher->size, cause);
    }
    free(all);
    if (gathered != OSC_OK || !osc__launcher_is_lazy(launcher))
        return gathered;
    return osc__census_share(census, launcher, cause);
}

#endif
