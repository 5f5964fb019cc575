/* osc/impl/diagnosis/races/state.h: what the race checker knows.
 *
 * Each rank logs its operations' accesses to windows, and when ranks meet in a collective call
 * they send them to their targets, which look for conflicts. One access may be ordered before
 * another if it was complete before the other's origin last *heard* from any rank. Only pairs that
 * cannot be ordered either way are reported. So it need not know who told whom, and a call that it
 * does not know is simply a way to hear.
 *
 * The time between two meetings of a window's ranks is a *phase*. Times in an osc__access_record
 * are rank 0's, rounded towards finding an order; the rest are local. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_STATE_H
#define OSC_IMPL_DIAGNOSIS_RACES_STATE_H

#include "osc/impl/diagnosis/array.h"
#include "osc/impl/diagnosis/clock.h"
#include "osc/impl/diagnosis/sites.h"

#define OSC__NOT_YET DBL_MAX

enum { OSC__MOST_REPORTS = 20, OSC__MOST_EXPOSURES = 1024 /* in one phase */ };

enum {
    OSC__WRITES = 1 << 0,
    OSC__FETCHES = 1 << 1,
    OSC__IS_FLAG = 1 << 2,    /* a write whose arrival can be seen by polling */
    OSC__HAS_VALUES = 1 << 3, /* `before` and `after` are set */
    OSC__UNDER_FENCE = 1 << 4,
    OSC__UNDER_START = 1 << 5,
    OSC__AWAITS_TARGET = 1 << 6, /* osc_complete has left the rest to the target's osc_wait */
    OSC__IS_OLD = 1 << 7,        /* from an earlier phase */
    OSC__WAS_POLLED = 1 << 8,    /* these two are for the target to set */
    OSC__AMONG_WRITES = 1 << 9
};

/* One block of bytes that an operation touches at its target. */
typedef struct osc__access_record {
    uint64_t start, end;
    double issued, returned;           /* when its call did */
    double completed;                  /* when a call began that completes it */
    double heard, polled;              /* by the origin, last before it; 0 if not in this phase */
    uint64_t serial, completed_serial; /* in the origin's program order */
    uint32_t before, after;            /* digests of the bytes */
    uint32_t window;                   /* the target's id for it */
    osc__site_id site;
    int origin, target; /* ranks in the world; on the way, in the team that meets */
    uint16_t element;   /* of an accumulate, else 0 */
    uint16_t flags;
    const osc_request *request;
} osc__access_record;

typedef struct osc__win_races {
    osc__list link;
    osc_win *win;
    osc_team *team; /* for meetings that concern this window alone */
    double phase_began;

    /* As an origin. */
    osc__array pending, completed; /* access records */
    size_t pending_fetches;
    bool *is_exclusive; /* by rank: this one holds its lock so */

    /* As a target. */
    osc__array posts, waits; /* when exposure epochs have begun and ended in this phase */
    bool lacks_exposures;    /* there was no room for all */
    uint64_t fetches, fetched_start, fetched_end; /* atomic ones, since the last fence */
    bool is_aliased;                              /* another window has some of its memory */
    char *snapshot;                               /* of its first bytes as the phase began */
    size_t snapshot_bytes;
    bool has_snapshot;
} osc__win_races;

typedef struct osc__races {
    osc__engine next;
    osc__job *job;
    osc__clock clock;
    bool has_threads;     /* some rank has */
    pthread_mutex_t lock; /* for the rest, and the windows' parts; taken before the job's */
    osc__list windows;

    double heard;
    double polled;     /* its own windows, by osc_wait_until or by the loads that follow osc_sync */
    bool is_polling;   /* osc_sync was its last call */
    double fetched;    /* or followed a post: it hears of that when it completes the operation */
    int listeners;     /* calls, and exclusive locks, through which it may hear at any moment */
    bool hears_unseen; /* through another runtime */
    double *written;   /* by world rank: when this one last wrote there, which it may have seen */
    double told_all;   /* the same for every rank */
    double unlogged;   /* when it last wrote to a window without logging it */
    int shared_windows;
    bool has_pointer; /* into another rank's window */

    uint64_t serial;
    size_t logged, most_logged, snapshot_bytes;
    bool has_overflowed;
    osc__array loans; /* buffers that belong to operations */
    size_t results, announced_loans;

    uint64_t reported[OSC__MOST_REPORTS]; /* pairs of sites */
    size_t reports;
    osc__sites sites;
} osc__races;

static inline osc__win_races *osc__watched_at(osc__list *link)
{
    return OSC__ITEM(link, osc__win_races, link);
}

/* What a call completes. */
typedef struct osc__scope {
    const osc_win *win;
    int rank;                   /* -1 for all */
    const osc_request *request; /* if not NULL, all that counts */
} osc__scope;

static inline bool osc__scope_covers(osc__scope scope, const osc_win *win, int world_rank,
                                     const osc_request *request)
{
    if (scope.request != NULL)
        return request == scope.request;
    return win == scope.win && (scope.rank < 0 || win->group.members[scope.rank] == world_rank);
}

static inline osc__races *osc__races_hold(const osc__job *job)
{
    osc__races *races = job->races;

    pthread_mutex_lock(&races->lock);
    if (races->is_polling)
        races->polled = osc__now();
    races->is_polling &= races->has_threads;
    return races;
}

static inline void osc__races_let_go(osc__races *races)
{
    pthread_mutex_unlock(&races->lock);
}

/* A time of this rank as a record gives it. */
static inline double osc__time_in_phase(const osc__races *races, const osc_win *win, double local)
{
    return local > win->core->races->phase_began ? osc__latest(&races->clock, local) : 0;
}

static inline double osc__last_heard(const osc__races *races, double now)
{
    return races->listeners > 0 || races->hears_unseen ? now : races->heard;
}

#endif
