/* mpi/job.h: the osc job that runs beside the host's, and what it has carried. */
#ifndef OSC_MPI_JOB_H
#define OSC_MPI_JOB_H

#include "mpi/host.h"

typedef struct bridge_job {
    osc_team *world; /* NULL while osc is not running */
    MPI_Comm self;   /* a private copy of MPI_COMM_SELF, whose errors return */
    bool threads, reports;
    long windows_made, operations;
    long open_windows, served_windows; /* the latter: those that some peer reaches by message */
    long allocations;                  /* from MPI_Alloc_mem, and not freed */
    long pending_requests;
} bridge_job;

INTERNAL bridge_job job;

INLINE void count_add(long *count, long change)
{
    if (job.threads)
        __atomic_fetch_add(count, change, __ATOMIC_RELAXED);
    else
        *count += change;
}

INLINE bool count_is_zero(const long *count)
{
    return __atomic_load_n(count, __ATOMIC_RELAXED) == 0;
}

INLINE void count_operation(void)
{
    if (!LIKELY(!job.reports))
        count_add(&job.operations, 1);
}

/* Keeps the program's own messages moving. */
__attribute__((cold)) void drive_host(void);

INTERNAL _Thread_local unsigned polls __attribute__((tls_model("initial-exec")));

/* A program may wait by repeating calls that never block, so every so many drive the host. */
INLINE void count_poll(void)
{
    enum { POLLS_PER_TURN = 1024 };

    if (!LIKELY(++polls % POLLS_PER_TURN != 0))
        drive_host();
}

#endif
