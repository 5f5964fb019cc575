/* osc/impl/state/job.h: the state of a job in this process.
 *
 * One lock guards the transport and all that messages touch. Epochs belong to the program's
 * thread, so a call takes the lock only when it needs the transport; with `threads` it always
 * does. */
#ifndef OSC_IMPL_STATE_JOB_H
#define OSC_IMPL_STATE_JOB_H

#include "osc/impl/memory/arena.h"
#include "osc/impl/reduce/kernels.h"
#include "osc/impl/settings/settings.h"
#include "osc/impl/state/window.h"
#include "transports/launcher/launcher.h"
#include "transports/poll.h"

#include <pthread.h>

enum { OSC__MOST_WINDOWS = 16384, OSC__WINDOW_SLOTS = 2 * OSC__MOST_WINDOWS };

/* What is known of a world rank above the transport. */
typedef struct osc__contact {
    osc__list mail;               /* from it, in the order of arrival */
    osc__remote_region *segments; /* of its arena, as far as they are mapped here */
    bool is_announced;            /* word of its death has been passed on */
} osc__contact;

typedef struct osc__progress_thread {
    pthread_t handle;
    int alarm; /* an eventfd; -1 without a thread */
    bool is_running, must_stop;
    bool is_asleep; /* for longer than a tick, so it must be told of new work */
    unsigned seen_activity;
} osc__progress_thread;

struct osc__job {
    osc__engine engine;
    osc__job_settings settings;
    pthread_mutex_t lock;
    osc__launcher launcher;
    osc__transport transport;
    osc__contact *contacts;
    osc__kernels kernels;
    osc__arena arena;
    void *allocations; /* a search tree of the extents that osc_alloc has given out */

    osc_team *world;
    osc__list teams;
    uint32_t teams_named;
    osc__list windows;      /* the program's, oldest first */
    osc_win *own_window;    /* empty and over all ranks: closing it ends the job */
    osc_win **window_by_id; /* at the id modulo OSC__WINDOW_SLOTS */
    uint32_t next_window_id, window_count;

    osc__pool batches, transfers, requests;
    char *reply;              /* gathers the replies to one fragment */
    osc__list gathering;      /* channels with an open batch */
    osc__channel *lingering;  /* the one that keeps its batch though it has been flushed */
    osc__list deferred_locks; /* channels whose lock is not known to be held */
    osc__list stalled;        /* target streams with parked fragments */
    bool has_deferred_locks;  /* or had lately; may be read without the lock */
    int stalled_count;        /* likewise */
    int deaths;               /* likewise */
    bool is_ending;

    unsigned activity;  /* changes whenever the program polls or leaves work behind */
    int waiters;        /* calls that are blocked */
    int about_to_sleep; /* those of them that have begun to sleep */
    int sleepers;       /* those of them that are asleep now */
    int alarm;          /* an eventfd that wakes them */
    bool is_crowded;    /* other processes want this core */
    double next_yield, no_yield_before;
    osc__progress_thread thread;
};

static inline osc__peer *osc__group_peer(const osc__job *job, const osc__group *group, int rank)
{
    return &job->transport.peers[group->members[rank]];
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

static inline osc__header osc__header_for(const osc_win *win, int rank, osc__message_kind kind)
{
    const osc__header header = {(uint8_t)kind, 0, 0, win->members[rank].window,
                                (uint32_t)win->group.rank};
    return header;
}

#endif
