/* osc/impl/sync/state.h: what a window knows of its epochs, besides what the fast paths see. */
#ifndef OSC_IMPL_SYNC_STATE_H
#define OSC_IMPL_SYNC_STATE_H

#include "osc/impl/core/gates.h"

/* The program's thread's, unless it says otherwise. */
typedef struct osc__win_sync {
    bool exposed;
    osc__rank_set posted;
    uint64_t fences;
    bool out_of_step;       /* a fence has timed out, or freeing has begun */
    bool has_close_notices; /* set under the job's lock, and read without */

    /* For a window that is too large for all its members to signal each other. */
    osc_team *team;    /* its own; NULL on one host */
    uint16_t *origins; /* by rank: how many have sent it messages in the epoch; or NULL */
    uint64_t ends_expected, ends_received; /* of OSC__END_EPOCH, under the job's lock */
} osc__win_sync;

/* After this the window can only be freed. */
static inline void osc__win_fall_out_of_step(osc_win *win)
{
    win->sync->out_of_step = true;
    osc__shut_lock_gate(win);
}

#endif
