/* osc/impl/diagnosis/races/windows.h: begins and ends the watch on a window. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_WINDOWS_H
#define OSC_IMPL_DIAGNOSIS_RACES_WINDOWS_H

#include "osc/impl/diagnosis/races/epochs.h"

enum { OSC__SNAPSHOT_BYTES = 4 << 20, OSC__ALL_SNAPSHOTS_BYTES = 64 << 20 };

/* An operation through one window would look like a store to another over the same memory. */
static inline bool osc__mark_aliases(osc__races *races, const void *base, size_t bytes)
{
    bool has_any = false;

    OSC__FOR_EACH (link, &races->windows) {
        osc__win_races *watched = osc__watched_at(link);

        if (osc__win_overlaps(watched->win, base, bytes))
            has_any = watched->is_aliased = true;
    }
    return has_any;
}

static inline void osc__watch_window(osc__races *races, osc__win_races *watched, osc_win *win)
{
    const osc__flavour flavour = win->core->flavour;
    const size_t bytes = osc__target_of(win, win->group.rank)->bytes;

    watched->win = win;
    if (flavour == OSC__CREATED)
        watched->is_aliased = osc__mark_aliases(races, win->core->base, bytes);
    if (flavour == OSC__CREATED || flavour == OSC__ALLOCATED)
        watched->snapshot_bytes = osc__min(
            bytes, osc__min(OSC__SNAPSHOT_BYTES, OSC__ALL_SNAPSHOTS_BYTES - races->snapshot_bytes));
    if (watched->snapshot_bytes > 0)
        watched->snapshot = (char *)malloc(watched->snapshot_bytes);
    races->snapshot_bytes += watched->snapshot_bytes;
    races->shared_windows += flavour == OSC__SHARED;
    osc__list_append(&races->windows, &watched->link);
    win->core->races = watched;
}

/* Its ranks may have seen each other's writes, of which later meetings will know nothing. Returns
 * its team, which is still to be freed. */
static inline osc_team *osc__unwatch_window(osc__races *races, osc__win_races *watched)
{
    const osc__scope scope = {watched->win, -1, NULL};
    osc_team *team = watched->team;

    (void)osc__end_loans(races, scope);
    osc__forget_accesses(races, watched);
    osc__array_clear(&watched->posts);
    osc__array_clear(&watched->waits);
    races->written[races->job->transport.rank] = races->heard;
    races->snapshot_bytes -= watched->snapshot_bytes;
    races->shared_windows -= watched->win->core->flavour == OSC__SHARED;
    osc__list_remove(&watched->link);
    watched->win->core->races = NULL;
    free(watched->snapshot);
    free(watched);
    return team;
}

/* Collective. If any rank lacks the memory, none watches the window, and all hear through it. */
static inline void osc__start_watching(osc_team *team, osc_win *win)
{
    osc__win_races *watched =
        (osc__win_races *)calloc(1, sizeof *watched + (size_t)team->group.size * sizeof(bool));
    osc_team *own = NULL;
    const bool has_team = osc__quiet_team_split(team, 0, 0, &own);
    const bool can_watch = osc__all_agree(team, watched != NULL && has_team);
    osc__races *races = osc__races_hold(team->job);

    if (can_watch && watched != NULL) {
        watched->team = own;
        watched->is_exclusive = (bool *)(watched + 1);
        osc__watch_window(races, watched, win);
    } else {
        races->listeners++;
        races->has_pointer = true;
        free(watched);
    }
    osc__races_let_go(races);
    if (can_watch)
        osc__meet(own, win);
}

static inline osc_status osc__races_win_make(const char *name, osc_team *team,
                                             const osc__window_params *params, osc_win **win)
{
    osc__start_listening(team->job);
    const osc_status status = osc__stop_listening(
        team->job, osc__unchecked(team->job)->win_make(name, team, params, win));

    if (status == OSC_OK)
        osc__start_watching(team, *win);
    return status;
}

static inline bool osc__may_be_freed(osc_win *win)
{
    osc__call call;

    (void)osc__enter(&call, win->job, "", true);
    const bool may = win->sync->out_of_step || (osc__check_no_access(&call, win) == OSC_OK &&
                                                osc__check_not_exposed(&call, win) == OSC_OK);
    (void)osc__leave(&call, OSC_OK);
    return may;
}

/* The last meeting needs the window's memory, so it comes first. */
static inline osc_status osc__races_win_free(const char *name, osc_win *win)
{
    const osc__job *job = win->job;

    if (win->core->races != NULL && osc__may_be_freed(win)) {
        osc__meet(win->core->races->team, win);
        osc__races *races = osc__races_hold(job);
        osc_team *team = osc__unwatch_window(races, win->core->races);
        osc__races_let_go(races);
        (void)osc__quiet_team_free(team);
    }
    osc__start_listening(job);
    return osc__stop_listening(job, osc__unchecked(job)->win_free(name, win));
}

static inline osc_status osc__races_win_attach(const char *name, osc_win *win, void *base,
                                               size_t bytes)
{
    osc__races *races = osc__races_hold(win->job);

    (void)osc__mark_aliases(races, base, bytes);
    osc__races_let_go(races);
    return races->next.win_attach(name, win, base, bytes);
}

static inline osc_status osc__races_win_query(const char *name, osc_win *win, int rank,
                                              osc_win_info *info)
{
    const osc_status status = osc__unchecked(win->job)->win_query(name, win, rank, info);
    osc__races *races = osc__races_hold(win->job);

    races->has_pointer |= status == OSC_OK && rank != win->group.rank && info->pointer != NULL &&
                          win->core->flavour != OSC__SHARED;
    osc__races_let_go(races);
    return status;
}

#endif
