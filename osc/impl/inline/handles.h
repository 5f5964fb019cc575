/* osc/impl/inline/handles.h: the part of each handle that is compiled into a program's own files.
 * The engine keeps the rest behind pointers. */
#ifndef OSC_IMPL_INLINE_HANDLES_H
#define OSC_IMPL_INLINE_HANDLES_H

#include "osc/base/rank_set.h"
#include "osc/impl/inline/batch.h"
#include "osc/impl/inline/calls.h"
#include "osc/impl/inline/control.h"

typedef struct osc__job osc__job;

typedef struct osc__group {
    int rank, size;
    int *members; /* their ranks in the world */
} osc__group;

struct osc_team {
    const osc__engine *engine;
    osc__job *job;
    osc__group group;
    struct osc__team_state *state;
};

/* All that a fast path needs to know of a target, in one cache line. `direct`, `batch`, `rdma` and
 * `settled` are its gates: the engine opens them once an operation has passed the epoch's checks,
 * and shuts them when the epoch ends or the target dies. */
typedef struct osc__target {
    char *direct;                /* the target's memory, while it may be touched */
    size_t bytes, disp_unit;     /* a dynamic window has SIZE_MAX and 1 */
    osc__batch *batch;           /* while records may be appended to it without a lock */
    struct osc__rdma_link *rdma; /* while UCX may be called for it without a lock */
    osc__control *control;       /* on the self and mapped routes */
    char *base;                  /* likewise */
    uint16_t flushes;            /* counts those that skip the engine */
    bool settled;                /* in an epoch, with nothing outstanding */
    bool claimed;                /* this rank has asked for the target's lock */
    uint8_t route;
} OSC__OWN_LINE osc__target;

/* The gates that all windows of a job share. */
typedef struct osc__job_gates {
    bool has_deferred_locks; /* or had lately; no other lock may overtake them */
    bool lends_worker;       /* to the program's thread, which calls UCX with no lock */
    bool is_in_ucx;          /* that thread, in such a call */
    size_t longest_copy;     /* that such a call may make; lowered once UCX has refused a buffer */
} osc__job_gates;

typedef enum osc__access {
    OSC__NO_ACCESS,
    OSC__FENCED, /* which is an epoch only once a target has been admitted */
    OSC__LOCKS,
    OSC__LOCKED_ALL,
    OSC__STARTED
} osc__access;

/* The one mechanism that makes a window's accumulates atomic. */
typedef enum osc__atomicity { OSC__BY_STRIPES, OSC__BY_CPU, OSC__BY_UCX } osc__atomicity;

/* Its targets follow it. The epoch belongs to the program's thread. */
struct osc_win {
    const osc__engine *engine;
    osc__group group;
    uint8_t atomicity;
    bool settled; /* in an access epoch, with nothing outstanding on any target */
    bool all_direct;
    bool locks_inline; /* no threads, no UCX atomics, no promise against locks, and no trouble */
    uint16_t flushes;
    osc_win_stats stats;
    osc__job_gates *job_gates;

    osc__access access;
    osc__rank_set reachable; /* those locked one by one, or started */
    osc__rank_set admitted;  /* those on which an operation has passed the epoch's checks */

    osc__job *job;
    struct osc__member *members;
    struct osc__win_core *core;
    struct osc__win_sync *sync;
    struct osc__win_storage *storage;
} OSC__OWN_LINE;

OSC__INLINE osc__target *osc__target_of(osc_win *win, int rank)
{
    return (osc__target *)(void *)(win + 1) + (unsigned)rank;
}

OSC__INLINE bool osc__group_has(const osc__group *group, int rank)
{
    return (unsigned)rank < (unsigned)group->size;
}

/* No sum here can wrap. */
OSC__INLINE bool osc__fits(const osc__target *target, size_t offset, size_t bytes)
{
    return bytes <= target->bytes && offset <= target->bytes - bytes;
}

OSC__INLINE bool osc__is_member(const osc_win *win, int rank)
{
    return OSC__LIKELY(win != NULL && osc__group_has(&win->group, rank));
}

OSC__INLINE bool osc__in_range(const osc__target *target, size_t disp, size_t bytes, size_t *offset)
{
    size_t end;

    return OSC__LIKELY(!__builtin_mul_overflow(disp, target->disp_unit, offset) &&
                       !__builtin_add_overflow(*offset, bytes, &end) && end <= target->bytes);
}

OSC__INLINE void osc__target_shut(osc__target *target)
{
    OSC__POKE(target->direct, NULL);
    OSC__POKE(target->batch, NULL);
    OSC__POKE(target->rdma, NULL);
    OSC__POKE(target->settled, false);
}

#endif
