/* osc/impl/window/routing.h: chooses the route to each member of a new window, and says why. */
#ifndef OSC_IMPL_WINDOW_ROUTING_H
#define OSC_IMPL_WINDOW_ROUTING_H

#include "osc/impl/window/info.h"

/* Completes "the route to rank 3 is message: ...". NULL if it may be mapped. */
static inline const char *osc__bar_to_mapping(const osc_win *win, int rank,
                                              const osc__window_info *info)
{
    static const char *const bars[] = {
        NULL, "the memory is not from osc_alloc", "its UCX_TLS allows no shared memory",
        "its memory could not be shared: is /dev/shm full, or kernel.shmmni low?"};

    if (osc__win_peer(win, rank)->neighbour_index < 0)
        return "on another host";
    if (!win->job->transport.resources.shared_memory)
        return "UCX_TLS allows no shared memory";
    if (win->core->options.use_mapping == OSC_NEVER)
        return "use_mapping is never";
    return bars[info->bar];
}

/* Returns why it could not, or NULL. */
static inline const char *osc__map_member(osc_win *win, int rank, const osc__window_info *info)
{
    osc__member_regions *regions = &win->storage->members[rank];
    osc__peer *peer = osc__win_peer(win, rank);
    ucs_status_t reason =
        osc__peer_region_take(win->job, peer, &info->control, osc__key_to(info, &info->control),
                              false, &regions->control);

    if (reason == UCS_OK)
        reason = osc__peer_region_take(win->job, peer, &info->memory,
                                       osc__key_to(info, &info->memory), false, &regions->memory);
    if (reason == UCS_OK) {
        osc__peer_prepare_to_wake(peer);
        return NULL;
    }
    osc__member_close(win, rank);
    return reason == UCS_ERR_NO_MEMORY ? osc__warn_of_unopened(win->job)
                                       : "its memory is gone, or belongs to another user";
}

static inline void osc__take_mapped_route(osc_win *win, int rank, const osc__window_info *info)
{
    const osc__member_regions *regions = &win->storage->members[rank];
    osc__target *target = osc__target_of(win, rank);

    target->base = osc__peer_region_at(regions->memory, info->address);
    target->control =
        (osc__control *)(void *)osc__peer_region_at(regions->control, info->control_address);
    target->route = OSC_ROUTE_MAPPED;
    win->members[rank].route_reason = "same host, and osc's memory";
}

static inline void osc__read_directory(osc_win *win, int rank, const osc__window_info *info)
{
    osc__member_regions *regions = &win->storage->members[rank];

    regions->directory =
        (const osc__directory *)(void *)osc__peer_region_at(regions->memory, info->address);
    regions->mapped_control =
        (osc__control *)(void *)osc__peer_region_at(regions->control, info->control_address);
}

static inline bool osc__is_open_to_rdma(const osc__window_info *info)
{
    return info->registered.is_set || info->bytes == 0;
}

/* A network card's atomics do not exclude a CPU's, so one rdma route commits all ranks to UCX's.
 * Every member reads this off the infos, and so they agree. */
static inline bool osc__commits_to_ucx_atomics(osc__window_infos infos, int count)
{
    bool some_rdma = false;
    int barred = 0;

    for (int rank = 0; rank < count; rank++)
        barred += osc__info_of(infos, rank)->bar != OSC__NO_BAR;
    for (int rank = 0; rank < count; rank++) {
        const osc__window_info *info = osc__info_of(infos, rank);
        const bool maps_all = info->maps_others && barred == (info->bar != OSC__NO_BAR);

        if (!osc__is_open_to_rdma(info))
            return false;
        some_rdma |= (info->use_rdma != OSC_NEVER && info->spans_hosts) ||
                     (info->use_rdma == OSC_ALWAYS && count > 1 && !maps_all);
    }
    return some_rdma;
}

static inline bool osc__wants_rdma(const osc_win *win, int rank, const osc__window_info *mine)
{
    return win->atomicity != OSC__BY_CPU &&
           (mine->use_rdma == OSC_ALWAYS ||
            (mine->use_rdma == OSC_AUTO && osc__win_peer(win, rank)->neighbour_index < 0));
}

static inline osc_status osc__choose_route(osc__call *call, osc_win *win, int rank,
                                           osc__window_infos infos)
{
    const osc__window_info *info = osc__info_of(infos, rank);
    const char *bar = osc__bar_to_mapping(win, rank, info);
    const bool may_map = bar == NULL;
    osc__peer *peer = osc__win_peer(win, rank);

    if (may_map && (bar = osc__map_member(win, rank, info)) == NULL) {
        if (win->core->flavour != OSC__DYNAMIC) {
            osc__take_mapped_route(win, rank, info);
            return OSC_OK;
        }
        osc__read_directory(win, rank, info);
        bar = "in a dynamic window, only what is attached from osc_alloc is mapped";
    }
    win->members[rank].route_reason = bar;
    if (win->core->options.use_mapping == OSC_ALWAYS && may_map &&
        win->core->flavour != OSC__DYNAMIC && osc__peer_turns_out_dead(peer))
        return osc__refuse_dead(call, peer, rank);
    if (win->core->options.use_mapping == OSC_ALWAYS)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "use_mapping is always, but rank %d cannot be mapped: %s", rank, bar);
    if (!osc__wants_rdma(win, rank, osc__info_of(infos, win->group.rank)))
        return OSC_OK;
    if (osc__is_open_to_rdma(info))
        osc__target_of(win, rank)->route = OSC_ROUTE_RDMA;
    else
        win->members[rank].route_reason = "it has not pinned its memory";
    return OSC_OK;
}

/* For the keys that are opened on first use. Room for infos of the usual size is there already. */
static inline osc_status osc__keep_infos(osc__call *call, osc_win *win, osc__window_infos infos)
{
    if (infos.stride != win->storage->infos.stride) {
        free(win->storage->infos.all);
        OSC__TRY(osc__infos_make(call, win->group.size, infos.stride, &win->storage->infos));
    }
    memcpy(win->storage->infos.all, infos.all, (size_t)win->group.size * infos.stride);
    return OSC_OK;
}

/* The result is this rank's alone. */
static inline osc_status osc__choose_routes(osc__call *call, osc_win *win, osc__window_infos infos)
{
    bool has_rdma = false;

    if (win->core->options.hardware_atomics && osc__commits_to_ucx_atomics(infos, win->group.size))
        win->atomicity = OSC__BY_UCX;
    for (int rank = 0; rank < win->group.size; rank++) {
        if (rank != win->group.rank)
            OSC__TRY(osc__choose_route(call, win, rank, infos));
        win->members[rank].has_rdma =
            osc__target_of(win, rank)->route == OSC_ROUTE_RDMA || win->atomicity == OSC__BY_UCX;
        has_rdma |= win->members[rank].has_rdma;
    }
    return has_rdma ? osc__keep_infos(call, win, infos) : OSC_OK;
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

static inline void osc__log_routes(osc_win *win)
{
    char prefix[64];

    if (win->job->settings.log < OSC__LOG_INFO)
        return;
    (void)snprintf(prefix, sizeof prefix, "osc: rank %d: window %u", win->job->transport.rank,
                   win->core->id);
    osc__print_routes(stderr, prefix, win);
}

#endif
