/* osc/impl/diagnosis/races/epochs.h: the calls that complete operations or order them, under the
 * race checker. Each counts from its beginning, since others may learn of it before it returns. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_EPOCHS_H
#define OSC_IMPL_DIAGNOSIS_RACES_EPOCHS_H

#include "osc/impl/diagnosis/races/meeting.h"

static inline const osc__engine *osc__unchecked(const osc__job *job)
{
    return &job->races->next;
}

/* From here to osc__stop_listening the rank may hear from others at any moment. */
static inline void osc__start_listening(const osc__job *job)
{
    osc__races *races = osc__races_hold(job);

    osc__end_announced_loans(races);
    races->listeners++;
    osc__races_let_go(races);
}

static inline osc_status osc__stop_listening(const osc__job *job, osc_status status)
{
    osc__races *races = osc__races_hold(job);

    races->listeners--;
    races->heard = osc__now();
    osc__races_let_go(races);
    return status;
}

/* A bad rank is for the call itself to refuse. */
static inline bool osc__is_watched(const osc_win *win, int rank)
{
    return win->core->races != NULL && (rank == -1 || osc__group_has(&win->group, rank));
}

OSC__ONE_COPY void osc__note_completion(const osc_win *win, int rank, osc__depth depth,
                                        bool frees_buffers)
{
    const osc__scope scope = {win, rank, NULL};

    if (!osc__is_watched(win, rank))
        return;
    osc__races *races = osc__races_hold(win->job);
    osc__complete_accesses(races, win->core->races, scope, depth, osc__now());
    if (frees_buffers) {
        (void)osc__end_loans(races, scope);
        races->heard = osc__later(races->heard, races->fetched);
    } else {
        osc__announce_loans(races, scope);
    }
    osc__races_let_go(races);
}

/* What comes in order after an operation can prove to others that it is complete. */
static inline osc_status osc__races_flush(const char *name, osc_win *win, int rank,
                                          osc__flush_kind how)
{
    osc__note_completion(win, rank, how == OSC__LOCALLY ? OSC__TO_ORIGIN : OSC__TO_TARGET,
                         how != OSC__IN_ORDER);
    return osc__unchecked(win->job)->flush(name, win, rank, how);
}

static inline osc_status osc__races_notify(const char *name, osc_win *win, int rank, int counter)
{
    osc__note_completion(win, rank, OSC__TO_TARGET, false);
    return osc__unchecked(win->job)->notify(name, win, rank, counter);
}

static inline osc_status osc__races_flush_all(const char *name, osc_win *win, osc__flush_kind how)
{
    osc__note_completion(win, -1, how == OSC__LOCALLY ? OSC__TO_ORIGIN : OSC__TO_TARGET, true);
    return osc__unchecked(win->job)->flush_all(name, win, how);
}

static inline osc_status osc__races_unlock_all(const char *name, osc_win *win)
{
    osc__note_completion(win, -1, OSC__TO_TARGET, true);
    return osc__unchecked(win->job)->unlock_all(name, win);
}

static inline osc_status osc__races_complete(const char *name, osc_win *win)
{
    osc__note_completion(win, -1, OSC__TO_TARGETS_WAIT, true);
    return osc__unchecked(win->job)->complete(name, win);
}

/* An exclusive lock may be granted at any moment until it is released. A shared one follows only
 * exclusive ones, whose release counts as telling all. */
static inline osc_status osc__races_lock(const char *name, osc_win *win, int rank,
                                         osc_lock_kind kind, int mode)
{
    const osc_status status = osc__unchecked(win->job)->lock(name, win, rank, kind, mode);

    if (status == OSC_OK && kind == OSC_LOCK_EXCLUSIVE && osc__is_watched(win, rank)) {
        osc__start_listening(win->job);
        win->core->races->is_exclusive[rank] = true;
    }
    return status;
}

static inline osc_status osc__races_unlock(const char *name, osc_win *win, int rank)
{
    const bool is_exclusive =
        rank >= 0 && osc__is_watched(win, rank) && win->core->races->is_exclusive[rank];

    osc__note_completion(win, rank, OSC__TO_TARGET, true);
    if (!is_exclusive)
        return osc__unchecked(win->job)->unlock(name, win, rank);
    win->core->races->is_exclusive[rank] = false;
    osc__races *races = osc__races_hold(win->job);
    races->told_all = osc__now();
    osc__races_let_go(races);
    return osc__stop_listening(win->job, osc__unchecked(win->job)->unlock(name, win, rank));
}

static inline void osc__note_exposure(const osc_win *win, bool begins)
{
    osc__races *races = osc__races_hold(win->job);
    osc__win_races *watched = win->core->races;

    if (watched != NULL && !watched->lacks_exposures) {
        osc__array *times = begins ? &watched->posts : &watched->waits;
        double *time = times->count < OSC__MOST_EXPOSURES ? OSC__ARRAY_ADD(times, double) : NULL;

        if (time != NULL)
            *time = osc__now();
        watched->lacks_exposures = time == NULL;
    }
    osc__races_let_go(races);
}

static inline osc_status osc__races_post(const char *name, osc_win *win, const int *ranks,
                                         size_t count, int mode)
{
    osc__note_exposure(win, true);
    return osc__unchecked(win->job)->post(name, win, ranks, count, mode);
}

static inline osc_status osc__races_wait(const char *name, osc_win *win)
{
    osc__start_listening(win->job);
    const osc_status status = osc__unchecked(win->job)->wait(name, win);
    osc__note_exposure(win, false);
    return osc__stop_listening(win->job, status);
}

static inline osc_status osc__races_test(const char *name, osc_win *win, bool *done)
{
    osc__start_listening(win->job);
    const osc_status status = osc__unchecked(win->job)->test(name, win, done);
    if (status == OSC_OK && *done)
        osc__note_exposure(win, false);
    return osc__stop_listening(win->job, status);
}

static inline osc_status osc__note_poll(const osc_win *win, osc_status status)
{
    osc__races *races = osc__races_hold(win->job);

    osc__end_announced_loans(races);
    races->is_polling = true;
    osc__races_let_go(races);
    return status;
}

static inline osc_status osc__races_sync(const char *name, osc_win *win)
{
    return osc__note_poll(win, osc__unchecked(win->job)->sync(name, win));
}

static inline osc_status osc__races_wait_until(const char *name, osc_win *win, size_t disp,
                                               osc_type type, osc_compare compare,
                                               const void *value, double seconds)
{
    osc__start_listening(win->job);
    const osc_status status =
        osc__unchecked(win->job)->wait_until(name, win, disp, type, compare, value, seconds);
    return osc__stop_listening(win->job, osc__note_poll(win, status));
}

/* A request that has no buffer here may be that of a collective call. */
static inline void osc__note_request(const osc__job *job, const osc_request *request)
{
    osc__races *races = osc__races_hold(job);
    const osc__scope scope = {NULL, -1, request};
    const double now = osc__now();

    OSC__FOR_EACH (link, &races->windows)
        osc__complete_accesses(races, osc__watched_at(link), scope, OSC__TO_ORIGIN, now);
    races->heard = osc__end_loans(races, scope) ? osc__later(races->heard, races->fetched) : now;
    if (races->heard == now)
        osc__end_announced_loans(races);
    osc__races_let_go(races);
}

static inline osc_status osc__races_request_test(const char *name, osc_request **request,
                                                 bool *done)
{
    const osc_request *tested = *request;
    const osc__job *job = tested->job;
    const osc_status status = osc__unchecked(job)->request_test(name, request, done);

    if (*request == NULL)
        osc__note_request(job, tested);
    return status;
}

/* The call forgets the request that it ends, hence the copy. Without memory for one, it waits for
 * the first. */
static inline osc_status osc__races_request_wait_any(const char *name, osc_request **requests,
                                                     size_t count, size_t *index)
{
    const osc__job *job = requests[0]->job;
    osc_request *first = requests[0],
                **copy = (osc_request **)malloc(count * sizeof(osc_request *));

    if (copy != NULL)
        memcpy(copy, requests, count * sizeof(osc_request *));
    const osc_status status =
        osc__unchecked(job)->request_wait_any(name, requests, copy != NULL ? count : 1, index);
    if (*index < count)
        osc__note_request(job, copy != NULL ? copy[*index] : first);
    free(copy);
    return status;
}

static inline void osc__forget_accesses(osc__races *races, osc__win_races *watched)
{
    races->logged -= watched->pending.count + watched->completed.count;
    osc__array_clear(&watched->pending);
    osc__array_clear(&watched->completed);
    watched->pending_fetches = watched->fetches = 0;
}

/* What the fence completes goes to the meeting as pending: it has overlapped the whole epoch. */
static inline osc_status osc__races_fence(const char *name, osc_win *win, int mode)
{
    const osc__scope scope = {win, -1, NULL};
    osc__win_races *watched = win->core->races;
    osc__races *races = osc__races_hold(win->job);

    (void)osc__end_loans(races, scope);
    races->heard = osc__later(races->heard, races->fetched);
    osc__races_let_go(races);
    const osc_status status = races->next.fence(name, win, mode);
    const bool have_met = watched != NULL && (status == OSC_OK || status == OSC_ERR_RANGE);
    if (have_met)
        osc__meet(watched->team, win);
    (void)osc__races_hold(win->job);
    if (!have_met)
        races->heard = races->unlogged = osc__now();
    if (watched != NULL)
        osc__forget_accesses(races, watched);
    osc__races_let_go(races);
    return status;
}

#endif
