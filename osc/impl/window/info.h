/* osc/impl/window/info.h: what each member tells the others about its part of a new window. */
#ifndef OSC_IMPL_WINDOW_INFO_H
#define OSC_IMPL_WINDOW_INFO_H

#include "osc/impl/core/call.h"
#include "osc/impl/window/state.h"

/* Room for three keys, each of some tens of bytes for every memory domain. */
enum { OSC__INFO_KEY_BYTES = 384 };

/* Where something lies in its owner's arena. */
typedef struct osc__arena_place {
    uint64_t segment_address; /* 0: it cannot be mapped */
    uint64_t offset;
    uint32_t segment, key; /* the key's offset among the info's */
} osc__arena_place;

typedef struct osc__window_info {
    uint64_t bytes, disp_unit, address;
    osc__arena_place memory, control;
    uint32_t id;
    int32_t notify_counters;
    uint8_t flavour, no_locks, hardware_atomics, is_registered;
    uint32_t key_bytes; /* in use; a registration's key comes first */
    char keys[OSC__INFO_KEY_BYTES];
} osc__window_info;

static inline bool osc__window_info_add_key(osc__window_info *info, const osc__region *region)
{
    if (region->key_bytes > sizeof info->keys - info->key_bytes)
        return false;
    memcpy(info->keys + info->key_bytes, region->key, region->key_bytes);
    info->key_bytes += (uint32_t)region->key_bytes;
    return true;
}

static inline bool osc__window_info_add_place(osc__window_info *info, const osc__arena *arena,
                                              const void *base, size_t bytes,
                                              osc__arena_place *place)
{
    const int segment = osc__arena_segment_of(arena, base, bytes);

    place->key = info->key_bytes;
    if (segment < 0 || !osc__window_info_add_key(info, &arena->segments[segment]))
        return false;
    place->segment = (uint32_t)segment;
    place->segment_address = (uintptr_t)arena->segments[segment].base;
    place->offset = (uintptr_t)base - place->segment_address;
    return true;
}

/* `card` starts zeroed. */
static inline osc_status osc__window_info_write(osc__call *call, osc_win *win, size_t bytes,
                                                size_t disp_unit, osc__window_info *info)
{
    const osc__job *job = win->job;

    info->bytes = bytes;
    info->disp_unit = disp_unit;
    info->address = (uintptr_t)win->core->base;
    info->id = win->core->id;
    info->notify_counters = win->core->options.notify_counters;
    info->flavour = (uint8_t)win->core->flavour;
    info->no_locks = win->core->options.no_locks;
    info->hardware_atomics = win->core->options.hardware_atomics;
    info->is_registered = win->storage->registered != NULL;
    if (info->is_registered && !osc__window_info_add_key(info, win->storage->registered))
        return OSC__REFUSE(call, OSC_ERR_LIMIT,
                           "UCX's memory key has %zu bytes, over the limit of %d: name fewer "
                           "devices in UCX_NET_DEVICES",
                           win->storage->registered->key_bytes, OSC__INFO_KEY_BYTES);
    win->core->control_is_mapped =
        (win->core->flavour == OSC__ALLOCATED || win->core->flavour == OSC__CREATED) &&
        osc__own_mailbox(&job->transport) != NULL &&
        osc__window_info_add_place(info, &job->arena, win->core->base, bytes, &info->memory) &&
        osc__window_info_add_place(info, &job->arena, win->core->control, 1, &info->control);
    return OSC_OK;
}

/* Every member reaches the same verdict. */
static inline osc_status osc__window_infos_compare(osc__call *call, const osc__window_info *infos,
                                                   int count)
{
    for (int rank = 1; rank < count; rank++) {
        const osc__window_info *info = &infos[rank];
        const char *subject =
            info->flavour != infos->flavour                     ? "the kind of window"
            : info->notify_counters != infos->notify_counters   ? "the option notify_counters"
            : info->no_locks != infos->no_locks                 ? "the option no_locks"
            : info->hardware_atomics != infos->hardware_atomics ? "the option hardware_atomics"
                                                                : NULL;

        if (subject != NULL)
            return OSC__REFUSE(call, OSC_ERR_ARG,
                               "rank %d and rank 0 disagree on %s, which must be the same on all",
                               rank, subject);
    }
    return OSC_OK;
}

#endif
