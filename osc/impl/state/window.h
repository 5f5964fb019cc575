/* osc/impl/state/window.h: the state of a window, and of each of its targets. */
#ifndef OSC_IMPL_STATE_WINDOW_H
#define OSC_IMPL_STATE_WINDOW_H

#include "osc/base/rank_set.h"
#include "osc/impl/message/batch.h"
#include "osc/impl/state/control.h"
#include "osc/impl/state/team.h"
#include "transports/region.h"

/* An engine built with OSC_MEMCHECK must see every operation and flush, so it opens no gate. The
 * macro changes no struct, and has no effect on other files than the one that calls osc_init. */
#ifdef OSC_MEMCHECK
#define OSC__CHECKS_MEMORY true
#else
#define OSC__CHECKS_MEMORY false
#endif

typedef struct osc__channel osc__channel;
typedef struct osc__target_stream osc__target_stream;
typedef struct osc__extent osc__extent;

/* All that a fast path needs to know of a target, in one cache line. `direct`, `batch` and
 * `settled` are its gates: the engine opens them once an operation has passed the epoch's checks,
 * and shuts them when the epoch ends or the target dies. */
typedef struct osc__target {
    char *direct;            /* the target's memory, while it may be touched */
    size_t bytes, disp_unit; /* a dynamic window has SIZE_MAX and 1 */
    osc__batch *batch;       /* while records may be appended to it without a lock */
    osc__control *control;   /* on the self and mapped routes */
    char *base;              /* likewise */
    osc__channel *channel;   /* on the others, from the first use */
    uint16_t flushes;        /* counts those that skip the engine */
    bool settled;            /* in an epoch, with nothing outstanding */
    bool claimed;            /* this rank has asked for the target's lock */
    uint8_t route;
} OSC__OWN_LINE osc__target;

/* The rest of what is known of a member. */
typedef struct osc__member {
    uint32_t window;          /* its id for this window */
    bool has_rdma;            /* some operations on it go round the ordered stream of messages */
    bool is_closing;          /* it has sent a close notice */
    const char *route_reason; /* for people */
    uint64_t address;
    uint64_t starts; /* epochs that this rank has started on it */
    osc__remote_region memory;
    osc__target_stream *stream; /* applies its fragments, from the first */
    osc__list poisoned_results; /* only with OSC_MEMCHECK */
} osc__member;

typedef enum osc__access {
    OSC__NO_ACCESS,
    OSC__FENCED, /* which is an epoch only once a target has been admitted */
    OSC__LOCKS,
    OSC__LOCKED_ALL,
    OSC__STARTED
} osc__access;

/* The one mechanism that makes a window's accumulates atomic. */
typedef enum osc__atomicity { OSC__BY_STRIPES, OSC__BY_CPU, OSC__BY_UCX } osc__atomicity;

/* Its targets follow it. */
struct osc_win {
    osc__group group;
    uint8_t atomicity;
    bool settled; /* in an access epoch, with nothing outstanding on any target */
    bool all_direct;
    bool locks_inline; /* no threads, no UCX atomics, no promise against locks, and no trouble */
    uint16_t flushes;
    osc_win_stats stats;
    const osc__engine *engine;
    osc__job *job;

    uint32_t id;
    osc__flavour flavour;
    osc_win_options options;
    osc__member *members;
    osc__list link;

    osc__access access;
    osc__rank_set reachable; /* those locked one by one, or started */
    osc__rank_set admitted;  /* those on which an operation has passed the epoch's checks */
    osc__rank_set busy;      /* those with operations that are not known to have taken effect */
    bool exposed;
    osc__rank_set posted;
    uint64_t fences;
    bool out_of_step; /* a fence has timed out */
    bool is_closing, has_close_notices;
    bool has_failed_peer; /* a member has died */
    bool is_orphan;       /* its making failed here, but perhaps not on every member */

    char *base;
    osc__control *control;
    bool control_is_mapped; /* by some other rank, perhaps */
    osc__extent *memory_extent, *control_extent;
    void *shared_block;
    osc__region registration;
    void *regions; /* of a dynamic window: a search tree */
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

static inline void osc__target_shut(osc__target *target)
{
    OSC__POKE(target->direct, NULL);
    OSC__POKE(target->batch, NULL);
    OSC__POKE(target->settled, false);
}

/* Call after a change to the access epoch, or to the busy targets. */
static inline void osc__win_update_gate(osc_win *win)
{
    OSC__RELEASE(win->settled, !OSC__CHECKS_MEMORY && win->access != OSC__NO_ACCESS &&
                                   win->busy.count == 0 && !OSC__PEEK(win->has_failed_peer));
}

/* After this the window can only be freed. */
static inline void osc__win_fall_out_of_step(osc_win *win)
{
    win->out_of_step = true;
    OSC__POKE(win->locks_inline, false);
}

static inline const char *osc__route_name(unsigned route)
{
    static const char *const names[] = {"self", "mapped", "rdma", "message"};
    return names[route];
}

#endif
