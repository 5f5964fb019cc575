/* osc/impl/window/create.h: makes a window of any kind: each rank prepares its part, the ranks swap
 * infos, and each sets up its routes. After the first and last steps they agree on how it went. */
#ifndef OSC_IMPL_WINDOW_CREATE_H
#define OSC_IMPL_WINDOW_CREATE_H

#include "osc/impl/core/allocate.h"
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
    for (int rank = 0; rank < team->group.size && params->flavour == OSC__SHARED; rank++)
        if (osc__group_peer(call->job, &team->group, rank)->neighbour_index < 0)
            return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                               "rank %d is on another host: use a team from osc_team_split_host",
                               rank);
    return OSC_OK;
}

static inline osc_status osc__win_acquire_memory(osc__call *call, osc_win *win,
                                                 const osc__window_params *params)
{
    osc__job *job = call->job;
    char *base = params->flavour == OSC__CREATED ? (char *)params->base : NULL;

    if (params->flavour == OSC__SHARED)
        return OSC_OK;
    if (params->flavour == OSC__ALLOCATED) {
        OSC__TRY(osc__arena_take(&job->arena, params->bytes, &win->storage->memory_extent,
                                 &call->cause));
        base = osc__extent_base(win->storage->memory_extent);
    }
    OSC__TRY(osc__win_add_control(win, base, &call->cause));
    if (!job->transport.job_has_ucx_rma || params->flavour == OSC__DYNAMIC || params->bytes == 0)
        return OSC_OK;
    const int segment = osc__arena_segment_of(&job->arena, base, params->bytes);
    /* A segment's own key names its shared memory too, which a second registration's would not. */
    win->storage->registered =
        segment >= 0 ? &job->arena.segments[segment] : &win->storage->registration;
    return segment >= 0 ? OSC_OK
                        : osc__region_open(&job->transport.worker, base, params->bytes, NULL,
                                           &win->storage->registration, &call->cause);
}

/* Leaves what it has made in *win and *infos, even when it fails. */
static inline osc_status osc__win_prepare(osc__call *call, const osc_team *team,
                                          const osc__window_params *params, osc_win **win,
                                          osc__window_info **infos)
{
    osc_win_options options;

    OSC__TRY(osc__read_win_options(params->options, &options, &call->cause));
    if (options.use_rdma == OSC_ALWAYS && !call->job->transport.job_has_ucx_rma)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "use_rdma is always, but the job does not use rdma: set OSC_USE_RDMA="
                           "always, or the same option of osc_init");
    *infos = (osc__window_info *)calloc((size_t)team->group.size, sizeof **infos);
    if (*infos == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a window of %d ranks",
                           team->group.size);
    OSC__TRY(osc__win_new(call->job, &team->group, params->flavour, &options, win, &call->cause));
    OSC__TRY(osc__win_acquire_memory(call, *win, params));
    return osc__window_info_write(call, *win, params->bytes, params->disp_unit,
                                  &(*infos)[team->group.rank]);
}

static inline osc_status osc__win_join(osc__call *call, osc_team *team, osc_win *win,
                                       osc__window_info *infos)
{
    const int size = team->group.size;

    OSC__TRY(osc__allgather(call, team, &infos[team->group.rank], infos, sizeof *infos));
    OSC__TRY(osc__window_infos_compare(call, infos, size));
    for (int rank = 0; rank < size; rank++) {
        osc__target_of(win, rank)->bytes = infos[rank].bytes;
        osc__target_of(win, rank)->disp_unit = infos[rank].disp_unit;
        win->members[rank].window = infos[rank].id;
        win->members[rank].address = infos[rank].address;
    }
    const osc_status routed = win->core->flavour == OSC__SHARED
                                  ? osc__share_block(call, team, win, infos)
                                  : osc__choose_routes(call, team, win, infos);
    if (team->state->broken != OSC_OK)
        return routed;
    osc__open_lock_gate(win);
    win->all_direct = !call->job->sees_every_call; /* it is the gate of osc_sync */
    for (int rank = 0; rank < size; rank++)
        win->all_direct &= osc__target_of(win, rank)->control != NULL;
    osc__list_append(&call->job->windows.open, &win->core->link);
    const osc_status agreed = osc__team_agree(call, team, routed);
    if (routed == OSC_OK && agreed != OSC_OK && team->state->broken != OSC_OK)
        osc__win_orphan(win);
    return agreed;
}

static inline osc_status osc__win_make(osc__call *call, osc_team *team,
                                       const osc__window_params *params, osc_win **out)
{
    osc__window_info *infos = NULL;
    osc_win *win = NULL;

    osc__hold(call);
    osc_status status = osc__check_params(call, team, params, out);
    if (status == OSC_OK)
        status = osc__win_prepare(call, team, params, &win, &infos);
    const osc_status verdict = osc__team_agree(call, team, status);
    status = osc__worse(status, verdict);
    if (status == OSC_OK)
        status = osc__win_join(call, team, win, infos);
    if (status == OSC_OK) {
        osc__explain_routes(win, infos);
        if (params->flavour == OSC__ALLOCATED || params->flavour == OSC__SHARED)
            osc__store_pointer(params->base, win->core->base);
        *out = win;
    } else if (win != NULL && !win->storage->is_orphan) {
        osc__win_delete(win);
    }
    free(infos);
    return status;
}

#endif
