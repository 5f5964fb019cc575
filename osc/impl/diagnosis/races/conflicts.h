/* osc/impl/diagnosis/races/conflicts.h: a target's search through the accesses of one phase to one
 * of its windows. All of this needs the checker's lock. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_CONFLICTS_H
#define OSC_IMPL_DIAGNOSIS_RACES_CONFLICTS_H

#include "osc/impl/diagnosis/races/log.h"

/* An access is compared with this many that overlap it, the nearest in time. */
enum { OSC__MOST_RIVALS = 64 };

typedef struct osc__party {
    int rank; /* in the team that meets */
    osc__site_id site;
    uint16_t element, flags;
} osc__party;

typedef enum osc__lack {
    OSC__LACKS_FLUSH,
    OSC__LACKS_SAME_ELEMENTS,
    OSC__LACKS_FENCE,
    OSC__LACKS_EXPOSURE,
    OSC__LACKS_COMPLETION,
    OSC__LACKS_WORD
} osc__lack;

typedef struct osc__finding {
    osc__label window;
    uint64_t start, end;
    osc__party first, second;
    bool second_is_store;
    osc__lack lack;
} osc__finding;

typedef struct osc__search {
    osc__races *races;
    osc__win_races *watched;
    int rank; /* this one's in the team that meets */
    /* By that team's ranks: when anyone last wrote where they could see it. */
    const double *written;
    bool has_pointers, has_unlogged;
    double ended;
    osc__finding findings[OSC__MOST_REPORTS];
    size_t count;
} osc__search;

/* A rank may have seen a write to its window arrive without making any call. */
static inline double osc__horizon(const osc__search *search, const osc__access_record *access)
{
    const double seen = osc__earlier(search->written[access->origin], access->returned);

    return osc__later(osc__later(access->heard, seen), search->has_pointers ? access->polled : 0);
}

static inline bool osc__may_precede(const osc__search *search, const osc__access_record *a,
                                    const osc__access_record *b)
{
    return (a->origin == b->origin && a->completed_serial < b->serial) ||
           a->completed <= osc__horizon(search, b) ||
           ((a->flags & OSC__WAS_POLLED) != 0 &&
            a->issued <= osc__later(b->heard, b->origin == search->rank ? b->polled : 0));
}

static inline bool osc__share_elements(const osc__access_record *a, const osc__access_record *b)
{
    const size_t bytes = a->element != 0 ? osc__element_bytes(a->element) : 0;

    return bytes > 0 && a->element == b->element &&
           (osc__element_is_padded(a->element) || a->start % bytes == b->start % bytes);
}

static inline bool osc__conflict(const osc__access_record *a, const osc__access_record *b)
{
    return ((a->flags | b->flags) & OSC__WRITES) != 0 && !osc__share_elements(a, b) &&
           (a->origin != b->origin || a->serial != b->serial);
}

static inline osc__lack osc__lack_between(const osc__access_record *first,
                                          const osc__access_record *second)
{
    if (first->element != 0 && second->element != 0)
        return OSC__LACKS_SAME_ELEMENTS;
    if (first->origin == second->origin)
        return OSC__LACKS_FLUSH;
    if ((first->flags & OSC__UNDER_FENCE) != 0)
        return OSC__LACKS_FENCE;
    if ((first->flags & OSC__UNDER_START) != 0)
        return OSC__LACKS_EXPOSURE;
    return first->completed == OSC__NOT_YET ? OSC__LACKS_COMPLETION : OSC__LACKS_WORD;
}

/* The owner's store is an access with serial 0. */
OSC__COLD void osc__add_finding(osc__search *search, const osc__access_record *first,
                                const osc__access_record *second)
{
    const uint64_t pair = osc__pair_of_sites(first->site, second->site);

    for (size_t i = 0; i < search->count; i++)
        if (osc__pair_of_sites(search->findings[i].first.site, search->findings[i].second.site) ==
            pair)
            return;
    if (search->count == OSC__MOST_REPORTS || !osc__is_news(search->races, pair))
        return;
    const osc__finding finding = {osc__win_label(search->watched->win),
                                  osc__max(first->start, second->start),
                                  osc__min(first->end, second->end),
                                  {first->origin, first->site, first->element, first->flags},
                                  {second->origin, second->site, second->element, second->flags},
                                  second->serial == 0,
                                  osc__lack_between(first, second)};
    search->findings[search->count++] = finding;
}

/* The accesses are in the order of their first bytes, here and below. */
static inline void osc__find_conflicts(osc__search *search, const osc__access_record *accesses,
                                       size_t count)
{
    const osc__access_record *rivals[OSC__MOST_RIVALS];
    size_t rival_count = 0;

    for (const osc__access_record *b = accesses; b < accesses + count; b++) {
        size_t kept = 0;

        for (size_t i = 0; i < rival_count; i++) {
            const osc__access_record *a = rivals[i];

            if (a->end <= b->start)
                continue;
            if (osc__conflict(a, b) && !osc__may_precede(search, a, b) &&
                !osc__may_precede(search, b, a))
                osc__add_finding(search, a->issued < b->issued ? a : b,
                                 a->issued < b->issued ? b : a);
            if (i > 0 || rival_count < OSC__MOST_RIVALS)
                rivals[kept++] = a;
        }
        rivals[kept] = b;
        rival_count = kept + 1;
    }
}

/* An operation of osc_start follows the last post before it, and ends with the next osc_wait. */
static inline void osc__place_in_exposure(const osc__search *search, osc__access_record *access)
{
    const osc__win_races *watched = search->watched;
    const osc__clock *clock = &search->races->clock;
    const double *posts = (const double *)watched->posts.items,
                 *waits = (const double *)watched->waits.items;
    size_t wait = 0;

    if (watched->lacks_exposures) {
        access->heard = access->returned;
        return;
    }
    for (size_t i = 0;
         i < watched->posts.count && osc__earliest(clock, posts[i]) <= access->returned; i++)
        access->heard = osc__later(access->heard, osc__latest(clock, posts[i]));
    while (wait < watched->waits.count && osc__latest(clock, waits[wait]) < access->completed)
        wait++;
    if ((access->flags & OSC__AWAITS_TARGET) != 0)
        access->completed =
            wait < watched->waits.count ? osc__earliest(clock, waits[wait]) : OSC__NOT_YET;
}

/* Whether anyone may have seen the write arrive: the owner, or a rank that fetches atomically. */
static inline bool osc__was_polled(const osc__search *search, const osc__access_record *access)
{
    const osc__win_races *watched = search->watched;
    const double polled = search->races->polled;
    const bool was_fetched = access->element != 0 && access->start < watched->fetched_end &&
                             watched->fetched_start < access->end &&
                             watched->fetches > ((access->flags & OSC__FETCHES) != 0 ? 1U : 0U);

    return (access->flags & OSC__IS_FLAG) != 0 &&
           (was_fetched ||
            (polled > 0 && osc__latest(&search->races->clock, polled) >= access->issued));
}

/* Word of an old flag may have gone round in a phase of which nothing is left. */
static inline void osc__add_targets_view(const osc__search *search, osc__access_record *access)
{
    if ((access->flags & OSC__UNDER_START) != 0)
        osc__place_in_exposure(search, access);
    if (!osc__was_polled(search, access))
        return;
    access->flags |= OSC__WAS_POLLED;
    if ((access->flags & OSC__IS_OLD) != 0)
        access->completed = 0;
}

static inline void osc__count_fetch(osc__win_races *watched, const osc__access_record *access)
{
    if (access->element == 0 || (access->flags & OSC__FETCHES) == 0)
        return;
    watched->fetched_start =
        watched->fetches == 0 ? access->start : osc__min(watched->fetched_start, access->start);
    watched->fetched_end =
        watched->fetches == 0 ? access->end : osc__max(watched->fetched_end, access->end);
    watched->fetches++;
}

/* Marks the accesses whose bytes some other access writes. */
static inline void osc__mark_among_writes(osc__access_record *accesses, size_t count)
{
    uint64_t written_to = 0, written_from = UINT64_MAX;

    for (size_t i = 0; i < count; i++) {
        osc__access_record *early = &accesses[i], *late = &accesses[count - 1 - i];

        if (early->start < written_to)
            early->flags |= OSC__AMONG_WRITES;
        if (written_from < late->end)
            late->flags |= OSC__AMONG_WRITES;
        if ((early->flags & OSC__WRITES) != 0)
            written_to = osc__max(written_to, early->end);
        if ((late->flags & OSC__WRITES) != 0)
            written_from = late->start;
    }
}

/* A store of the owner's to the bytes of `access`, as late in the phase as it can be. */
static inline osc__access_record osc__owners_store(const osc__search *search,
                                                   const osc__access_record *access)
{
    const osc__races *races = search->races;
    const osc_win *win = search->watched->win;
    osc__access_record store;

    memset(&store, 0, sizeof store);
    store.start = access->start;
    store.end = access->end;
    store.origin = search->rank;
    store.returned = osc__latest(&races->clock, search->ended);
    store.heard = osc__time_in_phase(races, win, osc__last_heard(races, search->ended));
    store.polled = osc__time_in_phase(races, win, races->polled);
    return store;
}

/* Stores show only as changes that no operation explains: between the start of the phase and the
 * access, or between that and now. */
static inline void osc__find_store(osc__search *search, const osc__access_record *access)
{
    const osc__win_races *watched = search->watched;
    const osc__access_record store = osc__owners_store(search, access);
    const size_t bytes = access->end - access->start;
    const bool is_own = access->origin == search->rank;
    const bool may_follow_store =
        is_own ||
        osc__horizon(search, access) > osc__earliest(&search->races->clock, watched->phase_began);
    const bool may_precede_store =
        osc__may_precede(search, access, &store) || (is_own && access->completed != OSC__NOT_YET);

    /* A store and osc_sync are how an owner raises a flag for others to poll. */
    if (store.polled > 0 && (access->flags & OSC__WRITES) == 0 && bytes <= sizeof(uint64_t))
        return;
    if ((!may_follow_store && watched->has_snapshot && access->end <= watched->snapshot_bytes &&
         osc__digest(watched->snapshot + access->start, bytes) != access->before) ||
        (!may_precede_store &&
         osc__digest(watched->win->core->base + access->start, bytes) != access->after))
        osc__add_finding(search, access, &store);
}

static inline void osc__search_window(osc__search *search, osc__access_record *accesses,
                                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        osc__count_fetch(search->watched, &accesses[i]);
    for (size_t i = 0; i < count; i++)
        osc__add_targets_view(search, &accesses[i]);
    osc__find_conflicts(search, accesses, count);
    if (search->has_pointers || search->has_unlogged || search->watched->is_aliased)
        return;
    osc__mark_among_writes(accesses, count);
    for (size_t i = 0; i < count; i++)
        if ((accesses[i].flags & (OSC__HAS_VALUES | OSC__AMONG_WRITES | OSC__IS_OLD)) ==
            OSC__HAS_VALUES)
            osc__find_store(search, &accesses[i]);
}

#endif
