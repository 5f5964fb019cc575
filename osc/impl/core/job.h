/* osc/impl/core/job.h: the state of a job in this process.
 *
 * One lock guards the transport and all that messages touch, which is everything here unless it
 * says otherwise. Epochs belong to the program's thread, so a call takes the lock only when it
 * needs the transport; with `threads` it always does. */
#ifndef OSC_IMPL_CORE_JOB_H
#define OSC_IMPL_CORE_JOB_H

#include "osc/impl/core/arena.h"
#include "osc/impl/inline/handles.h"
#include "osc/impl/reduce/kernels.h"
#include "osc/impl/settings/settings.h"
#include "transports/launcher/launcher.h"
#include "transports/poll.h"

#include <pthread.h>

enum { OSC__MOST_WINDOWS = 16384, OSC__WINDOW_SLOTS = 2 * OSC__MOST_WINDOWS };

/* The first byte of every message, which says what layer it is for. */
typedef enum osc__message_kind {
    OSC__FRAGMENT,
    OSC__REPLY,
    OSC__REFUSAL,
    OSC__OPEN_NOTICE,
    OSC__CLOSE_NOTICE,
    OSC__COLLECTIVE_MESSAGE,
    OSC__FAILURE_NOTICE
} osc__message_kind;

/* Work that a higher layer leaves for whichever thread polls. `run` must not block, may take its
 * own task off its list but no other, and returns true if it got anywhere. */
typedef struct osc__task {
    osc__list link;
    bool (*run)(struct osc__task *task);
} osc__task;

typedef struct osc__window_table {
    osc__list open;  /* the program's, oldest first */
    osc_win *own;    /* empty and over all ranks: closing it ends the job */
    osc_win **by_id; /* at the id modulo OSC__WINDOW_SLOTS */
    uint32_t next_id, count;
} osc__window_table;

/* The calls that are blocked. */
typedef struct osc__waiting {
    unsigned activity; /* changes when the program polls or leaves work; read without the lock */
    int waiters;
    int about_to_sleep; /* those of them that have asked to be woken */
    int sleepers;       /* those of them that are asleep now */
    int alarm;          /* an eventfd that wakes them */
    bool is_crowded;    /* other processes want this core; may be read without the lock */
    double next_yield, no_yield_before;
} osc__waiting;

typedef struct osc__progress_thread {
    pthread_t handle;
    int alarm; /* an eventfd that wakes it */
    bool is_running, must_stop;
    bool can_reclaim; /* the worker, so that it may be lent */
    bool is_asleep;   /* for longer than a tick, so it must be told of new work */
    unsigned seen_activity;
} osc__progress_thread;

struct osc__job {
    /* Fixed once the job has started. */
    osc__engine engine;
    osc__job_settings settings;
    osc__kernels kernels;
    bool sees_every_call; /* for a tool that wraps the table of calls, so no gate opens */

    pthread_mutex_t lock;
    osc__launcher launcher;
    osc__transport transport;
    osc__arena arena;
    osc__window_table windows;
    osc__list queues; /* whose windows are not among the open ones */
    osc__pool requests;
    osc__waiting waiting;
    osc__progress_thread thread;
    osc__list retries;   /* tasks that every poll runs */
    osc__list gathering; /* tasks that send what the program has gathered */
    bool is_ending;

    /* These may be read without the lock. */
    osc__job_gates gates;
    int retry_count, deaths;

    /* Each of the higher layers has its own part. */
    struct osc__team_layer *teams;
    struct osc__stream_layer *streams;
    struct osc__window_layer *window_layer;
    struct osc__races *races; /* or NULL, like the next */
    struct osc__profiler *profiler;
};

static inline osc__peer *osc__group_peer(const osc__job *job, const osc__group *group, int rank)
{
    return &job->transport.peers[group->members[rank]];
}

/* `sum` lies within `count` of 0..count-1. */
static inline int osc__wrap(long long sum, int count)
{
    return (int)(sum < 0 ? sum + count : sum >= count ? sum - count : sum);
}

static inline osc__peer *osc__group_next_peer(const osc__job *job, const osc__group *group)
{
    return osc__group_peer(job, group, osc__wrap(group->rank + 1, group->size));
}

/* The first member that is on another host, or -1. */
static inline int osc__member_off_host(const osc__job *job, const osc__group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        if (osc__group_peer(job, group, rank)->neighbour_index < 0)
            return rank;
    return -1;
}

#endif
