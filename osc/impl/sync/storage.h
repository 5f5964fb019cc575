/* osc/impl/sync/storage.h: makes and frees what a large window's barriers and fences need. */
#ifndef OSC_IMPL_SYNC_STORAGE_H
#define OSC_IMPL_SYNC_STORAGE_H

#include "osc/impl/sync/barrier.h"
#include "osc/impl/team/teams.h"

/* The members add up a count for each of them, which past this size takes longer than answers do.
 */
enum { OSC__MOST_COUNTED = 4096 };

/* Every member calls it for a window that is being made, with NULL if its own has failed. It sends
 * nothing. False when memory has run out. */
OSC__COLD bool osc__win_sync_open(osc_win *win, osc_team *team)
{
    const int size = team->group.size;

    if (size <= OSC__SMALL_WINDOW || osc__member_off_host(team->job, &team->group) < 0)
        return true;
    osc_team *own = osc__team_duplicate(team);

    if (win == NULL) {
        osc__team_release(own);
        return true;
    }
    win->sync->team = own;
    if (size > OSC__MOST_COUNTED || team->job->transport.job_has_ucx_rma)
        return own != NULL;
    win->sync->origins = (uint16_t *)calloc((size_t)size, sizeof(uint16_t));
    return own != NULL && win->sync->origins != NULL;
}

static inline void osc__win_sync_close(osc_win *win)
{
    osc__team_release(win->sync->team);
    free(win->sync->origins);
}

#endif
