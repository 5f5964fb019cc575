/* osc/impl/window/routing.h: chooses the route to each member of a new window, and says why. */
#ifndef OSC_IMPL_WINDOW_ROUTING_H
#define OSC_IMPL_WINDOW_ROUTING_H

#include "osc/impl/team/collectives.h"
#include "osc/impl/window/info.h"
#include "transports/rdma.h"

/* Maps the segment on first use, and keeps it. NULL if it cannot be mapped. */
static inline char *osc__map_place(osc__job *job, osc__peer *peer, const osc__window_info *info,
                                   const osc__arena_place *place)
{
    osc__window_layer *contact = &job->window_layer[peer->rank];

    if (contact->segments == NULL)
        contact->segments =
            (osc__remote_region *)calloc(OSC__MOST_SEGMENTS, sizeof(osc__remote_region));
    if (contact->segments == NULL || !osc__peer_connect(peer))
        return NULL;
    osc__remote_region *segment = &contact->segments[place->segment];
    if (segment->key == NULL && osc__peer_is_there(peer))
        (void)osc__remote_region_open(peer->endpoint, true, info->keys + place->key,
                                      place->segment_address, segment);
    return segment->mapping != NULL ? segment->mapping + place->offset : NULL;
}

/* Why `rank` cannot have the mapped route; NULL if it may. */
static inline const char *osc__bar_to_mapping(const osc_win *win, int rank,
                                              const osc__window_info *info)
{
    if (osc__win_peer(win, rank)->neighbour_index < 0)
        return "on another host";
    if (!win->job->transport.resources.shared_memory)
        return "UCX_TLS allows no shared memory";
    if (win->core->flavour == OSC__DYNAMIC)
        return "a dynamic window cannot be mapped";
    if (win->core->options.use_mapping == OSC_NEVER)
        return "use_mapping is never";
    if (info->control.segment_address == 0)
        return win->core->flavour == OSC__CREATED ? "the memory is not from osc_alloc"
                                                  : "its UCX_TLS allows no shared memory";
    return NULL;
}

static inline bool osc__wants_rdma(const osc_win *win, int rank)
{
    const osc__job *job = win->job;
    const osc_use use = win->core->options.use_rdma != OSC_AUTO ? win->core->options.use_rdma
                                                                : job->settings.options.use_rdma;

    return job->transport.job_has_ucx_rma && win->core->flavour != OSC__DYNAMIC &&
           (use == OSC_ALWAYS ||
            (use == OSC_AUTO && osc__win_peer(win, rank)->neighbour_index < 0));
}

/* Completes "the route to rank 3 is message: ...". */
static inline const char *osc__route_reason(osc_win *win, int rank, const osc__window_info *info)
{
    const unsigned route = osc__target_of(win, rank)->route;

    if (route == OSC_ROUTE_SELF)
        return "this rank";
    if (route == OSC_ROUTE_MAPPED)
        return win->core->flavour == OSC__SHARED ? "a shared window"
                                                 : "same host, and osc's memory";
    const char *bar = osc__bar_to_mapping(win, rank, info);
    return bar != NULL ? bar
                       : "UCX could not map the memory: is /dev/shm full, or kernel.shmmni low?";
}

static inline osc_status osc__choose_route(osc__call *call, osc_win *win, int rank,
                                           const osc__window_info *info)
{
    osc__target *target = osc__target_of(win, rank);
    osc__peer *peer = osc__win_peer(win, rank);

    if (osc__bar_to_mapping(win, rank, info) == NULL) {
        char *base = osc__map_place(win->job, peer, info, &info->memory);
        char *control = osc__map_place(win->job, peer, info, &info->control);

        if (base != NULL && control != NULL) {
            target->base = base;
            target->control = (osc__control *)(void *)control;
            target->route = OSC_ROUTE_MAPPED;
            return OSC_OK;
        }
        if (win->core->options.use_mapping == OSC_ALWAYS && osc__peer_turns_out_dead(peer))
            return OSC__REFUSE(call, OSC_ERR_PEER_FAILED, "rank %d %s", rank, peer->failure_reason);
    }
    if (win->core->options.use_mapping == OSC_ALWAYS)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "use_mapping is always, but rank %d cannot be mapped: %s", rank,
                           osc__route_reason(win, rank, info));
    if (osc__wants_rdma(win, rank))
        target->route = OSC_ROUTE_RDMA;
    return OSC_OK;
}

/* A network card's atomics do not exclude a CPU's, so one rdma route commits all ranks to UCX's. */
static inline osc_status osc__choose_atomicity(osc__call *call, osc_team *team, osc_win *win)
{
    uint8_t uses_rdma = 0;

    if (!win->core->options.hardware_atomics || !call->job->transport.job_has_ucx_rma)
        return OSC_OK;
    for (int rank = 0; rank < win->group.size; rank++)
        uses_rdma |= osc__target_of(win, rank)->route == OSC_ROUTE_RDMA;
    OSC__TRY(osc__allreduce(call, team, &uses_rdma, &uses_rdma, 1, OSC_UINT8, OSC_MAX));
    if (uses_rdma != 0)
        win->atomicity = OSC__BY_UCX;
    return OSC_OK;
}

static inline osc_status osc__open_rdma(osc__call *call, osc_win *win, int rank,
                                        const osc__window_info *info)
{
    osc__member *member = &win->members[rank];

    member->has_rdma =
        osc__target_of(win, rank)->route == OSC_ROUTE_RDMA || win->atomicity == OSC__BY_UCX;
    if (!member->has_rdma || !info->is_registered)
        return OSC_OK;
    return osc__rdma_open(osc__win_peer(win, rank), info->keys, info->address, &member->memory,
                          &call->cause);
}

/* Collective. The result is this rank's alone. */
static inline osc_status osc__choose_routes(osc__call *call, osc_team *team, osc_win *win,
                                            const osc__window_info *infos)
{
    osc_status status = OSC_OK;

    for (int rank = 0; rank < win->group.size && status == OSC_OK; rank++)
        if (rank != win->group.rank)
            status = osc__choose_route(call, win, rank, &infos[rank]);
    OSC__TRY(osc__choose_atomicity(call, team, win));
    for (int rank = 0; rank < win->group.size && status == OSC_OK; rank++)
        status = osc__open_rdma(call, win, rank, &infos[rank]);
    return status;
}

/* One line for each run of ranks that have a route for the same reason. */
OSC__COLD void osc__print_routes(FILE *to, const char *prefix, osc_win *win)
{
    for (int first = 0, last; first < win->group.size; first = last + 1) {
        const unsigned route = osc__target_of(win, first)->route;
        const char *reason = win->members[first].route_reason;
        char ranks[40];

        for (last = first; last + 1 < win->group.size; last++)
            if (osc__target_of(win, last + 1)->route != route ||
                strcmp(win->members[last + 1].route_reason, reason) != 0)
                break;
        (void)snprintf(ranks, sizeof ranks, first == last ? "rank %d" : "ranks %d..%d", first,
                       last);
        (void)fprintf(to, "%s: the route to %s is %s (%s)\n", prefix, ranks, osc__route_name(route),
                      reason);
    }
}

/* Keeps the reasons, which need the infos, and logs them if that is wanted. */
static inline void osc__explain_routes(osc_win *win, const osc__window_info *infos)
{
    char prefix[64];

    for (int rank = 0; rank < win->group.size; rank++)
        win->members[rank].route_reason = osc__route_reason(win, rank, &infos[rank]);
    if (win->job->settings.log < OSC__LOG_INFO)
        return;
    (void)snprintf(prefix, sizeof prefix, "osc: rank %d: window %u", win->job->transport.rank,
                   win->core->id);
    osc__print_routes(stderr, prefix, win);
}

#endif
