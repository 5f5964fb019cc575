/* osc/impl/window/state.h: what windows hold beside their streams and epochs. All of it is under
 * the job's lock. */
#ifndef OSC_IMPL_WINDOW_STATE_H
#define OSC_IMPL_WINDOW_STATE_H

#include "osc/impl/core/window.h"

typedef struct osc__win_storage {
    osc__extent *memory_extent, *control_extent;
    void *shared_block;
    osc__region registration;      /* of memory that is not the arena's */
    const osc__region *registered; /* that, or the segment; NULL without rdma */
    bool is_orphan;                /* its making failed here, but perhaps not on every member */
} osc__win_storage;

/* One for each world rank. */
typedef struct osc__window_layer {
    osc__remote_region *segments; /* of a world rank's arena, as far as they are mapped here */
} osc__window_layer;

#endif
