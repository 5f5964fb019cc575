/* osc/impl/diagnosis/races/meeting.h: ends a phase. Once all have come nothing is under way, since
 * the checker waits for each operation, and nothing starts until all have searched. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_MEETING_H
#define OSC_IMPL_DIAGNOSIS_RACES_MEETING_H

#include "osc/impl/diagnosis/races/findings.h"

/* What the members pool first, by taking the largest of each. */
typedef struct osc__agenda {
    double lacks_memory, has_accesses, has_pointers, unlogged;
} osc__agenda;

typedef struct osc__meeting {
    osc__search search;
    osc_team *team;
    osc__agenda agenda;
    osc__array windows;  /* pointers to their osc__win_races */
    osc__array outgoing; /* access records */
    int *ranks;          /* by world rank: 1 + that in the team, or 0 */
    double *written;     /* these two are by rank in the team */
    size_t *bytes;
} osc__meeting;

static inline osc__win_races *osc__meeting_window(const osc__meeting *meeting, size_t index)
{
    return ((osc__win_races **)meeting->windows.items)[index];
}

static inline bool osc__all_attend(const osc__meeting *meeting, const osc_win *win)
{
    const bool is_world = meeting->team->group.size == win->job->transport.size;

    for (int rank = 0; rank < win->group.size && !is_world; rank++)
        if (meeting->ranks[win->group.members[rank]] == 0)
            return false;
    return true;
}

static inline void osc__put_on_agenda(osc__meeting *meeting, osc__win_races *watched)
{
    osc__win_races **entry = OSC__ARRAY_ADD(&meeting->windows, osc__win_races *);
    const size_t pending = watched->pending.count, count = pending + watched->completed.count;
    osc__access_record *copy =
        (osc__access_record *)osc__array_extend(&meeting->outgoing, count, sizeof *copy);

    if (entry != NULL)
        *entry = watched;
    if (entry == NULL || (count > 0 && copy == NULL)) {
        meeting->agenda.lacks_memory = 1;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        copy[i] = i < pending ? osc__records_of(&watched->pending)[i]
                              : osc__records_of(&watched->completed)[i - pending];
        copy[i].origin = meeting->team->group.rank;
        copy[i].target = meeting->ranks[copy[i].target] - 1;
        meeting->bytes[copy[i].target] += sizeof *copy;
    }
}

/* A rank may see writes of which this meeting knows nothing: in a window of ranks that are not all
 * here, or as plain stores. */
static inline void osc__list_writes(osc__meeting *meeting, osc__races *races)
{
    const osc__group *group = &meeting->team->group;
    bool sees_more = races->shared_windows > 0;

    if (group->size < races->job->transport.size) {
        OSC__FOR_EACH (link, &races->windows)
            sees_more |= !osc__all_attend(meeting, osc__watched_at(link)->win);
    }
    for (int rank = 0; rank < group->size; rank++) {
        const double last = osc__later(races->written[group->members[rank]], races->told_all);

        meeting->written[rank] = last > 0 ? osc__latest(&races->clock, last) : 0;
    }
    if (sees_more)
        meeting->written[group->rank] = OSC__NOT_YET;
}

/* The meeting concerns `only`; or, if that is NULL, every window whose ranks all attend. */
static inline void osc__prepare_meeting(osc__meeting *meeting, osc__races *races,
                                        const osc_win *only)
{
    const osc__group *group = &meeting->team->group;

    meeting->ranks = (int *)calloc((size_t)races->job->transport.size, sizeof(int));
    meeting->written = (double *)calloc((size_t)group->size, sizeof(double));
    meeting->bytes = (size_t *)calloc((size_t)group->size, sizeof(size_t));
    if (meeting->ranks == NULL || meeting->written == NULL || meeting->bytes == NULL) {
        meeting->agenda.lacks_memory = 1;
        return;
    }
    for (int rank = 0; rank < group->size; rank++)
        meeting->ranks[group->members[rank]] = rank + 1;
    if (only != NULL) {
        osc__put_on_agenda(meeting, only->core->races);
    } else {
        OSC__FOR_EACH (link, &races->windows)
            if (osc__all_attend(meeting, osc__watched_at(link)->win))
                osc__put_on_agenda(meeting, osc__watched_at(link));
    }
    osc__list_writes(meeting, races);
    meeting->agenda.has_accesses = meeting->outgoing.count > 0;
    meeting->agenda.has_pointers = races->has_pointer;
    meeting->agenda.unlogged =
        races->unlogged > 0 ? osc__latest(&races->clock, races->unlogged) : 0;
}

static inline int osc__by_target(const void *a, const void *b)
{
    return ((const osc__access_record *)a)->target - ((const osc__access_record *)b)->target;
}

static inline int osc__by_place_and_time(const void *first, const void *second)
{
    const osc__access_record *a = (const osc__access_record *)first,
                             *b = (const osc__access_record *)second;

    if (a->window != b->window)
        return a->window < b->window ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->issued > b->issued) - (a->issued < b->issued);
}

static inline void osc__search_windows(osc__meeting *meeting, osc__access_record *accesses,
                                       size_t count)
{
    osc__search *search = &meeting->search;
    const osc__races *races = search->races;

    qsort(accesses, count, sizeof *accesses, osc__by_place_and_time);
    search->rank = meeting->team->group.rank;
    search->written = meeting->written;
    search->has_pointers = meeting->agenda.has_pointers > 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const osc_win *win = osc__win_with_id(races->job, accesses[first].window);

        while (end < count && accesses[end].window == accesses[first].window)
            end++;
        search->watched = win != NULL ? win->core->races : NULL;
        if (search->watched == NULL)
            continue;
        search->has_unlogged =
            meeting->agenda.unlogged >= osc__earliest(&races->clock, search->watched->phase_began);
        osc__search_window(search, accesses + first, end - first);
    }
}

/* Returns the accesses to this rank's windows, or NULL. */
static inline osc__access_record *osc__swap_accesses(osc__meeting *meeting, size_t *count)
{
    size_t bytes = 0;

    if (meeting->agenda.lacks_memory > 0 || meeting->agenda.has_accesses < 1 ||
        !osc__find_maxima(meeting->team, meeting->written, (size_t)meeting->team->group.size))
        return NULL;
    if (meeting->outgoing.count > 0)
        qsort(meeting->outgoing.items, meeting->outgoing.count, sizeof(osc__access_record),
              osc__by_target);
    void *accesses = osc__exchange(meeting->team, meeting->outgoing.items, meeting->bytes, &bytes);
    *count = bytes / sizeof(osc__access_record);
    return (osc__access_record *)accesses;
}

/* A result that is still lent may lie in the window, where Valgrind and ASan guard it. */
static inline void osc__begin_phase(osc__races *races, osc__win_races *watched, double now)
{
    races->logged -= watched->completed.count;
    osc__array_clear(&watched->completed);
    osc__array_clear(&watched->posts);
    osc__array_clear(&watched->waits);
    watched->lacks_exposures = false;
    for (size_t i = 0; i < watched->pending.count; i++) {
        osc__access_record *access = &osc__records_of(&watched->pending)[i];

        access->flags |= OSC__IS_OLD;
        if (access->completed != OSC__NOT_YET) /* by its notice */
            access->completed = 0;
    }
    watched->phase_began = now;
    watched->has_snapshot = watched->snapshot != NULL && races->results == 0;
    if (watched->has_snapshot)
        memcpy(watched->snapshot, watched->win->core->base, watched->snapshot_bytes);
}

static inline void osc__meeting_close(osc__meeting *meeting)
{
    osc__array_clear(&meeting->windows);
    osc__array_clear(&meeting->outgoing);
    free(meeting->ranks);
    free(meeting->written);
    free(meeting->bytes);
}

/* Collective, and a barrier. */
OSC__ONE_COPY void osc__meet(osc_team *team, const osc_win *only)
{
    osc__races *races = osc__races_hold(team->job);
    osc__meeting meeting;
    size_t count = 0;

    memset(&meeting, 0, sizeof meeting);
    meeting.team = team;
    meeting.search.races = races;
    meeting.search.ended = osc__now();
    osc__end_announced_loans(races);
    osc__prepare_meeting(&meeting, races, only);
    osc__races_let_go(races);

    const bool have_met =
        osc__find_maxima(team, &meeting.agenda, sizeof meeting.agenda / sizeof(double));
    osc__access_record *accesses = have_met ? osc__swap_accesses(&meeting, &count) : NULL;
    (void)osc__races_hold(team->job);
    if (accesses != NULL)
        osc__search_windows(&meeting, accesses, count);
    races->heard = osc__now();
    for (size_t i = 0; i < meeting.windows.count; i++)
        osc__begin_phase(races, osc__meeting_window(&meeting, i), races->heard);
    osc__races_let_go(races);

    if (have_met)
        osc__report_findings(&meeting.search, team);
    free(accesses);
    osc__meeting_close(&meeting);
}

#endif
