/* osc/impl/core/memory/state.h: the memory that windows hold, here and of their other members. All
 * of it is under the job's lock. */
#ifndef OSC_IMPL_CORE_MEMORY_STATE_H
#define OSC_IMPL_CORE_MEMORY_STATE_H

#include "osc/impl/core/window.h"

/* Enough for a host with a dozen cards. Longer keys take another exchange. */
enum { OSC__USUAL_KEY_BYTES = 176 };

/* Why a member's memory cannot be mapped. */
typedef enum osc__bar { OSC__NO_BAR, OSC__FOREIGN, OSC__NO_TRANSPORT, OSC__NOT_SHARED } osc__bar;

/* A region of a member's, and where to find the key to it. */
typedef struct osc__place {
    uint64_t serial; /* of the arena's segment; 0 for the window's own registration */
    uint64_t address;
    uint32_t key, is_set; /* the key's offset among the info's */
} osc__place;

/* What a member tells the others about its part of a new window. Its keys follow. */
typedef struct osc__window_info {
    uint64_t bytes, disp_unit, address, control_address;
    osc__place memory, control, registered;
    uint32_t id, key_bytes;
    int32_t notify_counters;
    uint8_t has_failed, flavour, no_locks, hardware_atomics;
    uint8_t bar, use_rdma, maps_others, spans_hosts, may_refuse, unused[3];
} osc__window_info;

typedef struct osc__window_infos {
    char *all;
    size_t stride;
} osc__window_infos;

/* A peer's region that is open here. All windows that lie in one segment share it. */
typedef struct osc__peer_region {
    struct osc__peer_region *next;
    uint64_t serial;
    bool is_for_rdma;
    size_t users;
    osc__remote_region region;
} osc__peer_region;

typedef struct osc__member_regions {
    osc__peer_region *memory, *control, *registered;
    /* Of a neighbour in a dynamic window. */
    const struct osc__directory *directory;
    osc__control *mapped_control;
    bool locks_directly; /* in this rank's latest osc_lock */
} osc__member_regions;

typedef struct osc__win_storage {
    osc__extent *memory_extent, *control_extent;
    struct osc__directory *directory; /* in `memory_extent`, of a dynamic window with neighbours */
    void *shared_block;
    osc__region registration;
    osc__member_regions *members;
    osc__window_infos infos; /* kept while a key in them may yet be opened */
    bool is_orphan;          /* its making failed here, but perhaps not on every member */
} osc__win_storage;

typedef struct osc__window_layer {
    osc__peer_region **regions; /* a list for each world rank */
    char *spare_infos; /* so that a rank out of memory can say so; NULL while a call has them */
    struct osc__job *lender; /* another job, whose memory this one maps too; or NULL */
    unsigned warned;         /* a bit for each kind of warning that has been given */
} osc__window_layer;

static inline osc__window_info *osc__info_of(osc__window_infos infos, int rank)
{
    return (osc__window_info *)(void *)(infos.all + (size_t)rank * infos.stride);
}

static inline const void *osc__key_to(const osc__window_info *info, const osc__place *place)
{
    return (const char *)(info + 1) + place->key;
}

#endif
