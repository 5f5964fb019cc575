/* mpi/progress.c: a hook in each host's progress loop. The host's blocking calls thus stay its own.
 */
#define _GNU_SOURCE
#include "mpi/progress.h"

#include "mpi/jobs.h"
#include "mpi/loader.h"

#include <time.h>

_Thread_local unsigned polls;

static bool is_serving;

/* A probe would not do: MPICH answers one on a single process without a turn of its loop. */
void drive_host(void)
{
    int is_done;

    if (bridge.self.comm != MPI_COMM_NULL)
        host()->Request_get_status(bridge.self.pending, &is_done, MPI_STATUS_IGNORE);
}

static int64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static bool is_served_here(const job *candidate)
{
    return !count_is_zero(&candidate->served_windows) && candidate->threads == bridge.threads;
}

/* How the host's turns and osc's alternate in a thread. */
typedef struct pace {
    int host_turns, host_turns_left;
    int64_t host_began;
} pace;

/* Each one's turn delays the other's next message. So a host that only looks at shared memory gets
 * several turns for one of osc's, and a host that makes system calls gets one. */
static void serve_peers(void)
{
    enum { QUICK_TURNS = 4, SLOW_TURN_NANOSECONDS = 300 };
    static _Thread_local pace own __attribute__((tls_model("initial-exec")));
    job *each = job_at(&jobs);

    if (--own.host_turns_left > 0)
        return;
    own.host_turns_left = QUICK_TURNS;
    while (each != NULL && !is_served_here(each))
        each = job_at(&each->next);
    if (each == NULL)
        return;
    const bool is_slow = nanoseconds() - own.host_began > own.host_turns * SLOW_TURN_NANOSECONDS;
    for (; each != NULL; each = job_at(&each->next))
        if (is_served_here(each))
            (void)osc_progress(each->world);
    own.host_turns_left = own.host_turns = is_slow ? 1 : QUICK_TURNS;
    own.host_began = nanoseconds();
}

#if defined(OPEN_MPI)
/* From opal/runtime/opal_progress.h, which few sites install. A hook returns a count of events. */
typedef int opal_hook(void);
typedef int opal_registrar(opal_hook *hook);

static int hook(void)
{
    serve_peers();
    return 0;
}

static void set_hook(bool is_on)
{
    opal_registrar *registrar =
        (opal_registrar *)find_next(is_on ? "opal_progress_register" : "opal_progress_unregister");

    if (registrar != NULL)
        (void)registrar(hook);
}
#elif MPICH_NUMVERSION >= 40300000
/* MPI_Finalize starts by polling until every hook is done. */
static int hook(MPIX_Async_thing thing)
{
    (void)thing;
    if (!__atomic_load_n(&is_serving, __ATOMIC_RELAXED))
        return MPIX_ASYNC_DONE;
    serve_peers();
    return MPIX_ASYNC_NOPROGRESS;
}

static void set_hook(bool is_on)
{
    if (is_on)
        (void)PMPIX_Async_start(hook, NULL, MPIX_STREAM_NULL);
}
#else
/* Older MPICHs offer no hook, but those that run on UCX call this in their loop. osc and the
 * program call it too, so the host's worker is known by being the one that drive_host moves. */
static ucp_worker_h host_worker;
static _Thread_local bool is_looking __attribute__((tls_model("initial-exec")));

EXPORTED unsigned ucp_worker_progress(ucp_worker_h worker)
{
    static __typeof__(ucp_worker_progress) *bound;
    __typeof__(bound) next = __atomic_load_n(&bound, __ATOMIC_RELAXED);

    if (!LIKELY(next != NULL)) {
        next = (__typeof__(bound))find_next("ucp_worker_progress");
        __atomic_store_n(&bound, next, __ATOMIC_RELAXED);
    }
    const unsigned events = next(worker);
    if (is_looking)
        __atomic_store_n(&host_worker, worker, __ATOMIC_RELAXED);
    else if (events == 0 && worker == __atomic_load_n(&host_worker, __ATOMIC_RELAXED))
        serve_peers();
    return events;
}

static void set_hook(bool is_on)
{
    __atomic_store_n(&host_worker, NULL, __ATOMIC_RELAXED);
    is_looking = is_on;
    drive_host();
    is_looking = false;
}
#endif

static void set_serving(bool is_on)
{
    if (__atomic_exchange_n(&is_serving, is_on, __ATOMIC_RELAXED) != is_on)
        set_hook(is_on);
}

void serve_in_host(void)
{
    if (!bridge.is_finalizing)
        set_serving(true);
}

void stop_serving_in_host(void)
{
    set_serving(false);
}
