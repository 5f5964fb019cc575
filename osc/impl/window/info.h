/* osc/impl/window/info.h: the exchange in which each member of a new window describes its part, or
 * says that it has failed. */
#ifndef OSC_IMPL_WINDOW_INFO_H
#define OSC_IMPL_WINDOW_INFO_H

#include "osc/impl/core/memory/directory.h"
#include "osc/impl/core/memory/lender.h"
#include "osc/impl/team/collectives.h"

enum { OSC__USUAL_INFO_BYTES = sizeof(osc__window_info) + OSC__USUAL_KEY_BYTES };

/* This rank's info, with the regions whose keys are to follow it. */
typedef struct osc__own_info {
    osc__window_info info;
    const osc__region *regions[3];
    size_t count;
} osc__own_info;

static inline void osc__own_info_add(osc__own_info *own, const osc__region *region, uint64_t serial,
                                     osc__place *place)
{
    size_t index = 0;

    place->serial = serial;
    place->address = (uintptr_t)region->base;
    place->is_set = true;
    for (; index < own->count && own->regions[index] != region; index++)
        place->key += (uint32_t)own->regions[index]->key_bytes;
    if (index < own->count)
        return;
    own->regions[own->count++] = region;
    own->info.key_bytes += (uint32_t)region->key_bytes;
}

static inline osc__bar osc__own_bar(osc__job *job, const osc__segment *memory,
                                    const osc__segment *control)
{
    if (memory == NULL)
        return OSC__FOREIGN;
    if (osc__own_mailbox(&job->transport) == NULL)
        return OSC__NO_TRANSPORT;
    if (osc__region_is_shared(&memory->region) && osc__region_is_shared(&control->region))
        return OSC__NO_BAR;
    osc__warn_of_limit(job, OSC__OWN_NOT_SHARED, "neighbours reach this rank's memory by message",
                       "it cannot be shared: see /dev/shm, ulimit -n and the sysctls kernel.shm*");
    return OSC__NOT_SHARED;
}

/* Offers the window's control block, and the memory at `base`, for neighbours to map. */
static inline void osc__own_info_offer(osc__own_info *own, osc_win *win, const void *base,
                                       size_t bytes)
{
    uint64_t serial;
    const osc__segment *memory = osc__segment_to_offer(win->job, base, bytes, &serial);
    const osc__segment *control = win->storage->control_extent->segment;

    own->info.bar = (uint8_t)osc__own_bar(win->job, memory, control);
    own->info.address = (uintptr_t)base;
    own->info.control_address = (uintptr_t)win->core->control;
    win->core->control_is_mapped = own->info.bar == OSC__NO_BAR;
    if (own->info.bar != OSC__NO_BAR)
        return;
    osc__own_info_add(own, &memory->region, serial, &own->info.memory);
    osc__own_info_add(own, &control->region, control->serial, &own->info.control);
}

/* `own` starts zeroed. */
static inline void osc__own_info_begin(osc__own_info *own, const osc_win *win,
                                       const osc__window_params *params)
{
    const osc_win_options *options = &win->core->options;
    const osc__job *job = win->job;
    osc__window_info *info = &own->info;

    info->bytes = params->bytes;
    info->disp_unit = params->disp_unit;
    info->id = win->core->id;
    info->notify_counters = options->notify_counters;
    info->flavour = (uint8_t)params->flavour;
    info->no_locks = options->no_locks;
    info->hardware_atomics = options->hardware_atomics;
    info->may_refuse = options->use_mapping == OSC_ALWAYS;
    info->maps_others = options->use_mapping != OSC_NEVER && job->transport.resources.shared_memory;
    info->use_rdma =
        (uint8_t)(!job->transport.job_has_ucx_rma || params->flavour == OSC__DYNAMIC ? OSC_NEVER
                  : options->use_rdma != OSC_AUTO ? options->use_rdma
                                                  : job->settings.options.use_rdma);
    info->spans_hosts = osc__member_off_host(job, &win->group) >= 0;
}

/* The keys are left out if they do not fit. */
static inline osc_status osc__infos_gather(osc__call *call, osc_team *team,
                                           const osc__own_info *own, osc__window_infos infos)
{
    osc__window_info *mine = osc__info_of(infos, team->group.rank);
    char *key = (char *)(mine + 1);

    memset(mine, 0, infos.stride);
    *mine = own->info;
    for (size_t i = 0; i < own->count && sizeof *mine + mine->key_bytes <= infos.stride; i++) {
        memcpy(key, own->regions[i]->key, own->regions[i]->key_bytes);
        key += own->regions[i]->key_bytes;
    }
    return osc__allgather(call, team, mine, infos.all, infos.stride);
}

static inline osc_status osc__infos_make(osc__call *call, int count, size_t stride,
                                         osc__window_infos *infos)
{
    infos->all = (char *)calloc((size_t)count, stride);
    infos->stride = stride;
    return infos->all != NULL
               ? OSC_OK
               : OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a window of %d ranks", count);
}

/* The spare ones, unless another thread is making a window too. */
static inline osc_status osc__infos_take(osc__call *call, const osc__group *group,
                                         osc__window_infos *infos)
{
    osc__window_layer *layer = call->job->window_layer;

    infos->all = layer->spare_infos;
    infos->stride = OSC__USUAL_INFO_BYTES;
    layer->spare_infos = NULL;
    if (infos->all != NULL ||
        osc__infos_make(call, call->job->transport.size, infos->stride, infos) == OSC_OK)
        return OSC_OK;
    if (group->size == 1)
        return OSC_ERR_NO_MEMORY;
    return osc__leave_job(call, osc__group_next_peer(call->job, group));
}

static inline void osc__infos_give(osc__job *job, osc__window_infos infos)
{
    free(job->window_layer->spare_infos);
    job->window_layer->spare_infos = infos.all;
}

/* Every member reaches the same verdict. */
static inline osc_status osc__infos_compare(osc__call *call, osc__window_infos infos, int count)
{
    const osc__window_info *first = osc__info_of(infos, 0);

    for (int rank = 1; rank < count; rank++) {
        const osc__window_info *info = osc__info_of(infos, rank);
        const char *subject =
            info->flavour != first->flavour                     ? "the kind of window"
            : info->notify_counters != first->notify_counters   ? "the option notify_counters"
            : info->no_locks != first->no_locks                 ? "the option no_locks"
            : info->hardware_atomics != first->hardware_atomics ? "the option hardware_atomics"
                                                                : NULL;

        if (subject != NULL)
            return OSC__REFUSE(call, OSC_ERR_ARG,
                               "rank %d and rank 0 disagree on %s, which must be the same on all",
                               rank, subject);
    }
    return OSC_OK;
}

/* Collective; `status` is how this rank has fared so far. It fails on all if it does on one. Where
 * the keys outgrow `infos`, *longer receives them. */
static inline osc_status osc__infos_exchange(osc__call *call, osc_team *team, osc_status status,
                                             osc__own_info *own, osc__window_infos infos,
                                             osc__window_infos *longer)
{
    size_t key_bytes = 0;

    if (status != OSC_OK)
        memset(own, 0, sizeof *own);
    own->info.has_failed = status != OSC_OK;
    OSC__TRY(osc__infos_gather(call, team, own, infos));
    for (int rank = 0; rank < team->group.size; rank++) {
        if (osc__info_of(infos, rank)->has_failed)
            return osc__team_agree(call, team, status); /* which says why */
        key_bytes = osc__max(key_bytes, osc__info_of(infos, rank)->key_bytes);
    }
    OSC__TRY(osc__infos_compare(call, infos, team->group.size));
    if (key_bytes <= OSC__USUAL_KEY_BYTES)
        return status;
    status = osc__infos_make(call, team->group.size, sizeof own->info + osc__round_up(key_bytes, 8),
                             longer);
    status = osc__worse(status, osc__team_agree(call, team, status));
    return status == OSC_OK ? osc__infos_gather(call, team, own, *longer) : status;
}

#endif
