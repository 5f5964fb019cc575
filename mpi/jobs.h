/* mpi/jobs.h: the osc jobs that run beside the host's.
 *
 * A window's communicator is the first proof that its processes all have the bridge. So a job
 * starts over the first such communicator, and serves every later one that lies within it. */
#ifndef OSC_MPI_JOBS_H
#define OSC_MPI_JOBS_H

#include "mpi/state.h"

/* Never freed, so any thread may walk the list. */
typedef struct job {
    struct job *next;
    uint64_t id;     /* random, never 0, and the same on every member */
    osc_team *world; /* NULL once it has ended */
    MPI_Group group; /* null once MPI has ended: the job takes no new window */
    bool threads;
    long open_windows, served_windows; /* the latter: those that a peer may reach by message */
} job;

/* In order of id. */
INTERNAL job *jobs;

INLINE job *job_at(job **link)
{
    return __atomic_load_n(link, __ATOMIC_ACQUIRE);
}

/* Collective. The job's ranks are the communicator's. */
int start_job(MPI_Comm comm, uint64_t id, job **out);

/* Collective over the members of each. */
void end_jobs(void);

#endif
