/* osc/impl/core/memory/peers.h: other ranks' memory, as far as it is open here. A neighbour's costs
 * only address space, and is mapped when a window is made. A key for the rdma route needs an
 * endpoint, and waits for its first use. All of it needs the job's lock. */
#ifndef OSC_IMPL_CORE_MEMORY_PEERS_H
#define OSC_IMPL_CORE_MEMORY_PEERS_H

#include "osc/impl/core/call.h"
#include "osc/impl/core/memory/state.h"

typedef enum osc__warning {
    OSC__CARDS_UNUSED = 1,
    OSC__NOT_PINNED = 2,
    OSC__OWN_NOT_SHARED = 4,
    OSC__PEER_NOT_OPENED = 8
} osc__warning;

/* Says that a limit has cost speed, once for each kind. */
OSC__COLD void osc__warn_of_limit(osc__job *job, osc__warning kind, const char *effect,
                                  const char *cause)
{
    if (job->settings.log >= OSC__LOG_WARN && (job->window_layer->warned & kind) == 0)
        (void)fprintf(stderr, "osc: rank %d: warning: %s: %s\n", job->transport.rank, effect,
                      cause);
    job->window_layer->warned |= kind;
}

/* Closes those that nobody uses. A peer's first segment stays, unless `all`: it is never freed. */
OSC__COLD void osc__peer_regions_sweep(osc__job *job, int world_rank, bool all)
{
    for (osc__peer_region **link = &job->window_layer->regions[world_rank]; *link != NULL;) {
        osc__peer_region *open = *link;

        if (open->users > 0 || (open->serial == OSC__FIRST_SERIAL && !all)) {
            link = &open->next;
            continue;
        }
        *link = open->next;
        osc__remote_region_close(&open->region);
        free(open);
    }
}

OSC__COLD ucs_status_t osc__open_remote(osc__peer *peer, const void *key, uint64_t address,
                                        bool is_for_rdma, osc__remote_region *region)
{
    if (!is_for_rdma && osc__key_head_of(key).segment >= 0)
        return osc__remote_region_attach(osc__key_head_of(key), address, region);
    if (!osc__peer_connect(peer) || !osc__peer_is_there(peer))
        return UCS_ERR_UNREACHABLE;
    const ucs_status_t reason =
        osc__remote_region_open(peer->endpoint, peer->neighbour_index >= 0, key, address, region);
    if (reason != UCS_OK || is_for_rdma || region->mapping != NULL)
        return reason;
    osc__remote_region_close(region);
    return UCS_ERR_UNREACHABLE;
}

static inline osc__peer_region *osc__peer_region_find(const osc__job *job, int world_rank,
                                                      uint64_t serial, bool is_for_rdma)
{
    osc__peer_region *open = serial != 0 ? job->window_layer->regions[world_rank] : NULL;

    while (open != NULL && (open->serial != serial || open->is_for_rdma != is_for_rdma))
        open = open->next;
    return open;
}

/* Adds a user to the region, and opens it for the first. */
OSC__ONE_COPY ucs_status_t osc__peer_region_take(osc__job *job, osc__peer *peer,
                                                 const osc__place *place, const void *key,
                                                 bool is_for_rdma, osc__peer_region **out)
{
    osc__peer_region *open = osc__peer_region_find(job, peer->rank, place->serial, is_for_rdma);

    if (open == NULL) {
        open = (osc__peer_region *)calloc(1, sizeof *open);
        const ucs_status_t reason =
            open != NULL ? osc__open_remote(peer, key, place->address, is_for_rdma, &open->region)
                         : UCS_ERR_NO_MEMORY;

        if (reason != UCS_OK) {
            free(open);
            return reason;
        }
        open->serial = place->serial;
        open->is_for_rdma = is_for_rdma;
        open->next = job->window_layer->regions[peer->rank];
        job->window_layer->regions[peer->rank] = open;
    }
    open->users++;
    *out = open;
    return UCS_OK;
}

/* Where an address of its owner's lies here. */
static inline char *osc__peer_region_at(const osc__peer_region *open, uint64_t address)
{
    return open->region.mapping + (address - open->region.address);
}

OSC__ONE_COPY void osc__member_close(osc_win *win, int rank)
{
    osc__member_regions *regions = &win->storage->members[rank];
    osc__peer_region *held[] = {regions->memory, regions->control, regions->registered};
    bool has_unused = regions->directory != NULL;

    for (size_t i = 0; i < OSC__LENGTH(held); i++)
        has_unused |=
            held[i] != NULL && --held[i]->users == 0 && held[i]->serial != OSC__FIRST_SERIAL;
    memset(regions, 0, sizeof *regions);
    if (has_unused)
        osc__peer_regions_sweep(win->job, win->group.members[rank], false);
}

/* Completes "the route to rank 3 is message: ...", for a lack that is this rank's own. */
OSC__COLD const char *osc__warn_of_unopened(osc__job *job)
{
    const char *reason = osc__limit(RLIMIT_AS) != SIZE_MAX
                             ? "this rank has no address space to spare for it: raise ulimit -v"
                             : "this rank has no memory for it, or has reached vm.max_map_count";

    osc__warn_of_limit(job, OSC__PEER_NOT_OPENED, "another rank's memory is reached by message",
                       reason);
    return reason;
}

OSC__COLD osc_status osc__member_do_without_key(osc__call *call, osc_win *win, int rank,
                                                ucs_status_t reason)
{
    osc__peer *peer = osc__win_peer(win, rank);

    if (reason != UCS_ERR_NO_MEMORY && (peer->broken || osc__peer_turns_out_dead(peer)))
        return OSC_OK; /* nothing is sent to it, and a poll will declare it dead */
    if (win->atomicity == OSC__BY_UCX)
        return osc__fail_ucx(&call->cause, reason, "use a peer's memory key (see ulimit -v)");
    win->members[rank].route_reason = reason == UCS_ERR_NO_MEMORY ? osc__warn_of_unopened(win->job)
                                                                  : "UCX cannot use its memory key";
    win->members[rank].has_rdma = false;
    OSC__POKE(osc__target_of(win, rank)->route, OSC_ROUTE_MESSAGE);
    return OSC_OK;
}

/* Call before the first rdma operation on `rank`. Afterwards its `key` is open, or it has the
 * message route after all, or it is lost. */
OSC__COLD osc_status osc__member_open(osc__call *call, osc_win *win, int rank)
{
    osc__member *member = &win->members[rank];
    osc__peer_region **registered = &win->storage->members[rank].registered;

    if (!member->has_rdma || *registered != NULL)
        return OSC_OK;
    const osc__window_info *info = osc__info_of(win->storage->infos, rank);
    if (!info->registered.is_set) /* as it has no bytes */
        return OSC_OK;
    const ucs_status_t reason =
        osc__peer_region_take(win->job, osc__win_peer(win, rank), &info->registered,
                              osc__key_to(info, &info->registered), true, registered);
    if (reason != UCS_OK)
        return osc__member_do_without_key(call, win, rank, reason);
    member->key = (*registered)->region.key;
    return OSC_OK;
}

#endif
