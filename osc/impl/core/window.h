/* osc/impl/core/window.h: what every layer of the engine knows of a window and of its members. */
#ifndef OSC_IMPL_CORE_WINDOW_H
#define OSC_IMPL_CORE_WINDOW_H

#include "osc/impl/core/job.h"

typedef struct osc__channel osc__channel;
typedef struct osc__target_stream osc__target_stream;

typedef struct osc__member {
    /* Fixed once the window has been made. */
    uint32_t window; /* its id for this window */
    uint64_t address;

    /* These may change once more, when its memory is first used. */
    bool has_rdma;            /* some operations on it go round the ordered stream of messages */
    const char *route_reason; /* for people */
    ucp_rkey_h key;           /* to its memory, for UCX's operations */

    /* Under the job's lock. */
    osc__channel *channel;      /* takes this rank's operations to it, from the first */
    osc__target_stream *stream; /* applies its fragments, from the first */
    bool is_closing;            /* it has sent a close notice */
    osc__list poisoned_results; /* only with OSC_MEMCHECK */

    /* The program's thread's. */
    uint64_t awaited_fence; /* or 0: it may not yet have applied others' operations of that one */
    uint64_t starts;        /* epochs that this rank has started on it */
} osc__member;

typedef struct osc__win_core {
    /* Fixed once the window has been made. */
    osc_win *win;
    uint32_t id;
    osc__flavour flavour;
    osc_win_options options;
    char *base;
    osc__control *control;
    struct osc__queue_state *queue; /* for which it only carries messages; or NULL */
    bool is_unagreed;               /* a member may use it before another has finished making it */
    bool control_is_mapped;         /* by some other rank, perhaps */

    /* Under the job's lock. */
    osc__list link; /* in the job's open windows */
    void *regions;  /* of a dynamic window: a search tree */
    char name[64];
    bool is_closing;
    bool has_failed_peer; /* may be read without the lock */

    /* The program's thread's. */
    osc__rank_set busy; /* targets with operations that are not known to have taken effect */

    /* The tools', if they are on. */
    struct osc__win_races *races;
    struct osc__win_profile *profile;
} osc__win_core;

static inline osc_win *osc__win_at(osc__list *link)
{
    return OSC__ITEM(link, osc__win_core, link)->win;
}

/* NULL for an id whose window has been freed. */
static inline osc_win *osc__win_with_id(const osc__job *job, uint32_t id)
{
    osc_win *win = job->windows.by_id[id % OSC__WINDOW_SLOTS];

    return win != NULL && win->core->id == id ? win : NULL;
}

/* What people are told a window is: `window 3`, or `window "grid"`. */
typedef struct osc__label {
    char text[80];
} osc__label;

OSC__COLD osc__label osc__win_label(const osc_win *win)
{
    osc__label label;

    if (win->core->name[0] != '\0')
        (void)snprintf(label.text, sizeof label.text, "window \"%s\"", win->core->name);
    else
        (void)snprintf(label.text, sizeof label.text, "window %u", win->core->id);
    return label;
}

static inline osc__peer *osc__win_peer(const osc_win *win, int rank)
{
    return osc__group_peer(win->job, &win->group, rank);
}

static inline bool osc__member_is_dead(const osc_win *win, int rank)
{
    return OSC__UNLIKELY(OSC__PEEK(win->job->deaths) > 0) &&
           osc__peer_is_dead(osc__win_peer(win, rank));
}

static inline const char *osc__route_name(unsigned route)
{
    static const char *const names[] = {"self", "mapped", "rdma", "message"};
    return names[route];
}

#endif
