/* osc/impl/window/create.h: makes a window of any kind: each rank prepares its part, the ranks swap
 * infos, and each sets up its routes.
 *
 * Then they agree on how that went. Between hosts they spare themselves that trip if it cannot have
 * failed. So a window serves from before the swap, and an origin's first message is a notice of its
 * id for the window. */
#ifndef OSC_IMPL_WINDOW_CREATE_H
#define OSC_IMPL_WINDOW_CREATE_H

#include "osc/impl/core/allocate.h"
#include "osc/impl/sync/storage.h"
#include "osc/impl/window/closing.h"
#include "osc/impl/window/routing.h"
#include "osc/impl/window/shared.h"

static inline osc_status osc__check_params(osc__call *call, const osc_team *team,
                                           const osc__window_params *params, osc_win *const *out)
{
    const bool allocates = params->flavour == OSC__ALLOCATED || params->flavour == OSC__SHARED;

    if (out == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`win` is NULL: pass the address of a handle");
    if (params->disp_unit == 0)
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "`disp_unit` is 0: give 1, or the size of an element");
    if (allocates && params->base == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`base` is NULL: pass the address of a pointer");
    if (params->flavour == OSC__CREATED && params->base == NULL && params->bytes > 0)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`base` is NULL, but `bytes` is %zu", params->bytes);
    if (params->flavour == OSC__CREATED && params->bytes > (size_t)PTRDIFF_MAX)
        return OSC__REFUSE(call, OSC_ERR_LIMIT, "%zu bytes is over PTRDIFF_MAX", params->bytes);
    const int off_host =
        params->flavour == OSC__SHARED ? osc__member_off_host(call->job, &team->group) : -1;
    if (off_host >= 0)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "rank %d is on another host: use a team from osc_team_split_host",
                           off_host);
    return OSC_OK;
}

/* Memory that a card cannot pin, or need not, is left to the message route. */
static inline void osc__win_register(osc_win *win, size_t bytes, osc__own_info *own)
{
    osc__transport *transport = &win->job->transport;
    const osc__segment *segment = osc__arena_segment_of(&win->job->arena, win->core->base, bytes);
    osc__region *registration = &win->storage->registration;
    osc__cause cause;

    if (!transport->job_has_ucx_rma || bytes == 0 || win->group.size == 1 ||
        (transport->resources.cards > 0 && !own->info.spans_hosts &&
         own->info.use_rdma != OSC_ALWAYS))
        return;
    /* A segment's own key names its shared memory too, which a second registration's would not. */
    if (segment != NULL && segment->region.handle != NULL)
        osc__own_info_add(own, &segment->region, segment->serial, &own->info.registered);
    else if (osc__region_register(&transport->worker, win->core->base, bytes,
                                  (size_t)transport->neighbours, registration, &cause) == OSC_OK)
        osc__own_info_add(own, registration, 0, &own->info.registered);
    else
        osc__warn_of_limit(win->job, OSC__NOT_PINNED,
                           "a window's memory here is reached by message, not by rdma", cause.text);
}

static inline osc_status osc__win_add_directory(osc__call *call, osc_win *win, osc__own_info *own)
{
    osc__win_storage *storage = win->storage;
    int neighbours = 0;

    for (int rank = 0; rank < win->group.size; rank++)
        neighbours += osc__peer_may_share_memory(osc__win_peer(win, rank));
    if (neighbours > 1) {
        OSC__TRY(osc__arena_take(&call->job->arena, sizeof(osc__directory), &storage->memory_extent,
                                 &call->cause));
        storage->directory = (osc__directory *)(void *)osc__extent_base(storage->memory_extent);
    }
    osc__own_info_offer(own, win, storage->directory, sizeof(osc__directory));
    return OSC_OK;
}

static inline osc_status osc__win_acquire_memory(osc__call *call, osc_win *win,
                                                 const osc__window_params *params,
                                                 osc__own_info *own)
{
    char *base = params->flavour == OSC__CREATED ? (char *)params->base : NULL;

    if (params->flavour == OSC__ALLOCATED) {
        OSC__TRY(osc__arena_take(&call->job->arena, params->bytes, &win->storage->memory_extent,
                                 &call->cause));
        base = osc__extent_base(win->storage->memory_extent);
    }
    OSC__TRY(osc__win_add_control(win, base, &call->cause));
    if (params->flavour == OSC__DYNAMIC)
        return osc__win_add_directory(call, win, own);
    osc__own_info_offer(own, win, base, params->bytes);
    osc__win_register(win, params->bytes, own);
    return OSC_OK;
}

/* Leaves what it has made in *win, even when it fails. */
static inline osc_status osc__win_prepare(osc__call *call, const osc_team *team,
                                          const osc__window_params *params, osc_win **win,
                                          osc__own_info *own)
{
    osc_win_options options;

    OSC__TRY(osc__read_win_options(params->options, &options, &call->cause));
    if (options.use_rdma == OSC_ALWAYS && !call->job->transport.job_has_ucx_rma)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "use_rdma is always, but the job does not use rdma: set OSC_USE_RDMA="
                           "always, or the same option of osc_init");
    OSC__TRY(osc__win_new(call->job, &team->group, params->flavour, &options, win, &call->cause));
    osc__own_info_begin(own, *win, params);
    osc__target_of(*win, team->group.rank)->bytes = params->bytes;
    osc__list_append(&call->job->windows.open, &(*win)->core->link);
    if (own->info.spans_hosts && call->job->transport.job_has_ucx_rma)
        OSC__TRY(osc__infos_make(call, team->group.size, OSC__USUAL_INFO_BYTES,
                                 &(*win)->storage->infos));
    return params->flavour == OSC__SHARED ? OSC_OK
                                          : osc__win_acquire_memory(call, *win, params, own);
}

static inline osc_status osc__win_join(osc__call *call, osc_team *team, osc_win *win,
                                       osc__window_infos infos)
{
    const int size = team->group.size;

    win->core->is_unagreed =
        osc__info_of(infos, 0)->spans_hosts && infos.stride == OSC__USUAL_INFO_BYTES;
    for (int rank = 0; rank < size; rank++) {
        const osc__window_info *info = osc__info_of(infos, rank);

        win->core->is_unagreed &= !info->may_refuse;
        osc__target_of(win, rank)->bytes = info->bytes;
        osc__target_of(win, rank)->disp_unit = info->disp_unit;
        win->members[rank].window = info->id;
        win->members[rank].address = win->core->flavour != OSC__DYNAMIC ? info->address : 0;
    }
    const osc_status routed = win->core->flavour == OSC__SHARED
                                  ? osc__share_block(call, team, win)
                                  : osc__choose_routes(call, win, infos);
    if (team->state->broken != OSC_OK)
        return routed;
    osc__open_lock_gate(win);
    win->all_direct = !call->job->sees_every_call; /* it is the gate of osc_sync */
    for (int rank = 0; rank < size; rank++)
        win->all_direct &= osc__target_of(win, rank)->control != NULL;
    if (win->core->is_unagreed)
        return routed;
    const osc_status agreed = osc__team_agree(call, team, routed);
    if (routed == OSC_OK && agreed != OSC_OK && team->state->broken != OSC_OK)
        osc__win_orphan(win);
    return agreed;
}

static inline osc_status osc__win_make(osc__call *call, osc_team *team,
                                       const osc__window_params *params, osc_win **out)
{
    osc__window_infos infos, longer = {NULL, 0};
    osc__own_info own;
    osc_win *win = NULL;

    osc__hold(call);
    OSC__TRY(osc__infos_take(call, &team->group, &infos));
    memset(&own, 0, sizeof own);
    osc_status status = osc__check_params(call, team, params, out);
    if (status == OSC_OK)
        status = osc__win_prepare(call, team, params, &win, &own);
    if (!osc__win_sync_open(win, team) && status == OSC_OK)
        status = OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a window of %d ranks",
                             team->group.size);
    const bool may_be_used =
        status == OSC_OK && own.info.spans_hosts && team->state->broken == OSC_OK;

    status = osc__worse(status, osc__infos_exchange(call, team, status, &own, infos, &longer));
    if (may_be_used && team->state->broken != OSC_OK)
        osc__win_orphan(win);
    if (status == OSC_OK)
        status = osc__win_join(call, team, win, longer.all != NULL ? longer : infos);
    if (status == OSC_OK) {
        osc__log_routes(win);
        if (params->flavour == OSC__ALLOCATED || params->flavour == OSC__SHARED)
            osc__store_pointer(params->base, win->core->base);
        *out = win;
    } else if (win != NULL && !win->storage->is_orphan) {
        osc__win_delete(win);
    }
    free(longer.all);
    osc__infos_give(call->job, infos);
    return status;
}

#endif
