/* osc/impl/diagnosis/races/log.h: an origin's log of its accesses to windows, and of their
 * completion. All of this needs the checker's lock. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_LOG_H
#define OSC_IMPL_DIAGNOSIS_RACES_LOG_H

#include "osc/impl/diagnosis/races/loans.h"

enum { OSC__MOST_PENDING = 16384 }; /* on one window: each completing call looks through them */

/* One target may be sent the logs of all ranks. */
static inline size_t osc__most_logged(int ranks)
{
    return osc__max(2048, osc__min(131072, (1 << 20) / (size_t)ranks));
}

static inline osc__access_record *osc__records_of(const osc__array *array)
{
    return (osc__access_record *)array->items;
}

OSC__COLD void osc__note_overflow(osc__races *races, const osc_win *win)
{
    races->unlogged = races->told_all = osc__now();
    if (!races->has_overflowed && races->job->settings.log >= OSC__LOG_WARN)
        (void)fprintf(stderr,
                      "osc: rank %d: %s: OSC_CHECK_RACES has no room for more accesses, and skips "
                      "them until the next fence or barrier\n",
                      races->job->transport.rank, osc__win_label(win).text);
    races->has_overflowed = true;
}

/* False if there is no room. No window may take it all. */
static inline bool osc__log_access(osc__races *races, const osc_win *win,
                                   const osc__access_record *record)
{
    osc__win_races *watched = win->core->races;
    const bool has_room =
        races->logged < races->most_logged && watched->pending.count < OSC__MOST_PENDING &&
        watched->pending.count + watched->completed.count < races->most_logged / 2;
    osc__access_record *copy =
        has_room ? OSC__ARRAY_ADD(&watched->pending, osc__access_record) : NULL;

    if (copy == NULL) {
        osc__note_overflow(races, win);
        return false;
    }
    *copy = *record;
    races->logged++;
    watched->pending_fetches += (record->flags & OSC__FETCHES) != 0;
    return true;
}

/* The last pending record takes its place. */
static inline void osc__retire_access(osc__races *races, osc__win_races *watched,
                                      osc__access_record *record)
{
    osc__access_record *copy = OSC__ARRAY_ADD(&watched->completed, osc__access_record);

    if (copy != NULL) {
        *copy = *record;
    } else {
        races->logged--;
        osc__note_overflow(races, watched->win);
    }
    watched->pending_fetches -= (record->flags & OSC__FETCHES) != 0;
    *record = osc__records_of(&watched->pending)[--watched->pending.count];
}

/* How far a call takes the operations in its scope. Those that fetch are complete in every case. */
typedef enum osc__depth { OSC__TO_ORIGIN, OSC__TO_TARGETS_WAIT, OSC__TO_TARGET } osc__depth;

static inline void osc__complete_accesses(osc__races *races, osc__win_races *watched,
                                          osc__scope scope, osc__depth depth, double now)
{
    osc__access_record *pending = osc__records_of(&watched->pending);
    const bool may_have_any = depth != OSC__TO_ORIGIN || watched->pending_fetches > 0;

    races->serial++;
    for (size_t i = may_have_any ? watched->pending.count : 0; i-- > 0;) {
        osc__access_record *record = &pending[i];
        const bool fetches = (record->flags & OSC__FETCHES) != 0;

        if ((depth == OSC__TO_ORIGIN && !fetches) ||
            !osc__scope_covers(scope, watched->win, record->target, record->request))
            continue;
        if (depth == OSC__TO_TARGETS_WAIT && !fetches && record->completed == OSC__NOT_YET)
            record->flags |= OSC__AWAITS_TARGET;
        record->completed = osc__earlier(record->completed, osc__earliest(&races->clock, now));
        record->completed_serial = races->serial;
        osc__retire_access(races, watched, record);
    }
}

#endif
