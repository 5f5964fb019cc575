/* osc/base/options.h: how a program configures its job and its windows. */
#ifndef OSC_BASE_OPTIONS_H
#define OSC_BASE_OPTIONS_H

#include "osc/base/compiler.h"
#include "osc/base/status.h"

/* Lets a program that already has a runtime introduce the ranks to each other. Only osc_init calls
 * it. */
typedef struct osc_bootstrap {
    int rank, size;
    osc_status (*allgather)(void *context, const void *mine, void *all, size_t bytes_each);
    void *context;
} osc_bootstrap;

/* In the environment: auto, never or always, or the usual spellings of no and yes. */
typedef enum osc_use { OSC_AUTO = 0, OSC_NEVER, OSC_ALWAYS } osc_use;

/* In both option structs zero means the default, in every field, and NULL means all defaults. The
 * variable OSC_<FIELD> sets a field left at zero, except those marked as the program's promise. */
typedef struct osc_options {
    const osc_bootstrap *bootstrap; /* default: the launcher's, or one rank where there is none */
    bool threads;                   /* promise: when false, one thread calls at a time */
    osc_use progress_thread;        /* serves peers while the program computes; on by default */
    osc_use use_rdma;               /* by default, only where UCX finds hardware for it */
    double timeout;                 /* seconds until a blocked call gives up; default: never */
    size_t fragment_size;           /* bytes of operations that travel in one message */
    /* Callbacks run on the calling thread with no lock held, and may call only osc_progress.
     * on_error gets every failure of a call on the job, with a sentence that names the cause; the
     * default prints it. on_idle is called while a call blocks, to drive another runtime. */
    void (*on_error)(void *context, osc_status status, const char *message);
    void (*on_idle)(void *context);
    void *context;
    /* Asked whenever on_idle would be called. True makes the call give up, as after a timeout. */
    bool (*interrupted)(void *context);
    uint64_t reserved[8]; /* zero; later fields take its place, so the size never changes */
} osc_options;

/* Ranks must agree on the fields from notify_counters on; the others steer each origin's own
 * operations. */
typedef struct osc_win_options {
    osc_use use_mapping; /* OSC_ALWAYS: OSC_ERR_UNSUPPORTED unless every rank can be mapped */
    osc_use use_rdma;    /* default: as the job; OSC_ALWAYS needs a job that uses rdma */
    /* Packs small operations into one message. OSC_NEVER sends each at once; OSC_ALWAYS holds them
     * until the message is full or a synchronisation needs it; by default they also leave after a
     * short delay. */
    osc_use coalesce;
    size_t eager_limit;  /* larger transfers use the rendezvous protocol */
    int notify_counters; /* per rank; default 64 */
    bool no_locks;       /* promise: the window is never locked */
    /* Promise: accumulates use only naturally aligned elements of 4 or 8 bytes (others are
     * OSC_ERR_UNSUPPORTED), so that each can be a CPU or network atomic. */
    bool hardware_atomics;
    uint64_t reserved[4]; /* as in osc_options */
} osc_win_options;

#endif
