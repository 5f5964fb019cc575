/* osc/base/handles.h: the handles and small values that the calls take and give. */
#ifndef OSC_BASE_HANDLES_H
#define OSC_BASE_HANDLES_H

#include "osc/base/compiler.h"
#include "osc/base/elements.h"

/* Opaque: an ordered set of ranks, and memory that those ranks have opened to each other. */
typedef struct osc_team osc_team;
typedef struct osc_win osc_win;

/* A request completes when the local buffers are free. `request` may be NULL (none wanted), and
 * *request == NULL means complete already. Any other must be waited for or tested to the end, even
 * after a flush; that sets the handle to NULL. */
typedef struct osc_request osc_request;

/* Opaque: a stream of small messages between the members of a team. */
typedef struct osc_queue osc_queue;

/* Runs on the thread that is in osc_queue_send, _poll, _quiesce or _free on this queue, never
 * inside another of its handlers, and with no lock of osc's held. It may send on any queue, and
 * make one-sided calls. `data` is aligned to 8 bytes, and lasts until the handler returns. */
typedef void (*osc_handler)(void *context, osc_queue *queue, int source, const void *data,
                            size_t bytes);

/* How a rank reaches another's part of a window. */
typedef enum osc_route {
    OSC_ROUTE_SELF,   /* this process's own memory */
    OSC_ROUTE_MAPPED, /* loads, stores and CPU atomics on the target's memory */
    OSC_ROUTE_RDMA,   /* UCX put, get and atomics */
    OSC_ROUTE_MESSAGE /* active messages that the target applies */
} osc_route;

/* What osc_win_query gives. */
typedef struct osc_win_info {
    size_t bytes, disp_unit;
    void *pointer; /* for direct loads and stores, or NULL */
    osc_route route;
} osc_win_info;

/* What this rank has sent on the window as an origin, off the self and mapped routes. `bytes`
 * includes osc's headers. */
typedef struct osc_win_stats {
    uint64_t rdma_operations, eager_operations, rendezvous_operations, messages, bytes;
} osc_win_stats;

/* Promises that a synchronising call may carry, as in MPI. 0 is always right. */
enum {
    OSC_MODE_NOCHECK = 1, /* no other rank holds or wants a conflicting lock; or, all have posted */
    OSC_MODE_NOSTORE = 2, /* no local store to the window since the last synchronisation */
    OSC_MODE_NOPUT = 4,   /* no put or accumulate will reach this rank in the epoch */
    OSC_MODE_NOPRECEDE = 8, /* the fence ends no epoch; given by all ranks or none */
    OSC_MODE_NOSUCCEED = 16 /* the fence starts no epoch; given by all ranks or none */
};

/* Any number of ranks may hold a shared lock at once; an exclusive one has a single holder. */
typedef enum osc_lock_kind { OSC_LOCK_SHARED, OSC_LOCK_EXCLUSIVE } osc_lock_kind;

/* The origin's side of a typed operation, from osc_local. */
typedef struct osc_local_buffer {
    void *base;
    size_t count;
    osc_type type;
} osc_local_buffer;

/* The target's side of a typed operation, from osc_remote. */
typedef struct osc_remote_buffer {
    int rank;
    int notify; /* 0: none; set by osc_notifying */
    size_t disp, count;
    osc_type type;
} osc_remote_buffer;

/* For the operations on lists: element i lies at disps[i] in the window of ranks[i]. */
typedef struct osc_places {
    size_t count;
    const int *ranks;
    const size_t *disps;
} osc_places;

/* For osc_wait_until, with the window's integer on the left. */
typedef enum osc_compare { OSC_EQ, OSC_NE, OSC_LT, OSC_LE, OSC_GT, OSC_GE } osc_compare;

/* As a number of seconds to wait. */
#define OSC_FOREVER (-1.0)

#endif
