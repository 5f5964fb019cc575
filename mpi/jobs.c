/* mpi/jobs.c: starts and ends osc's jobs. */
#define _GNU_SOURCE
#include "mpi/jobs.h"

#include "mpi/engine.h"
#include "mpi/errors.h"
#include "mpi/progress.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

job *jobs;

/* The bootstrap outlives the call that starts the job, but may use its communicator only there. */
typedef struct introduction {
    osc_bootstrap bootstrap;
    MPI_Comm comm;
} introduction;

typedef struct job_storage {
    job job;
    introduction introduction;
} job_storage;

static osc_status allgather_on_host(void *context, const void *mine, void *all, size_t bytes_each)
{
    const MPI_Comm comm = ((const introduction *)context)->comm;
    const int bytes = (int)bytes_each;

    if (bytes_each > INT_MAX || comm == MPI_COMM_NULL ||
        PMPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm) != MPI_SUCCESS)
        return OSC_ERR_BOOTSTRAP;
    return OSC_OK;
}

static void on_idle(void *context)
{
    (void)context;
    drive_host();
}

/* With `world` NULL it fails, and so do the other members, who would otherwise wait. */
static int join(MPI_Comm comm, introduction *how, osc_team **world)
{
    /* Only the progress thread serves peers while the program computes, or sleeps in the host. */
    const osc_options options = {.bootstrap = &how->bootstrap,
                                 .threads = bridge.threads,
                                 .progress_thread = OSC_ALWAYS,
                                 .on_error = keep_osc_cause,
                                 .on_idle = on_idle};

    *how = (introduction){{.allgather = allgather_on_host, .context = how}, comm};
    PMPI_Comm_rank(comm, &how->bootstrap.rank);
    PMPI_Comm_size(comm, &how->bootstrap.size);
    const osc_status status = start_engine(&options, world);
    how->comm = MPI_COMM_NULL;
    return class_of(status);
}

static void enlist(job *new_job)
{
    static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
    job **place = &jobs;

    pthread_mutex_lock(&writing);
    while (*place != NULL && (*place)->id < new_job->id)
        place = &(*place)->next;
    new_job->next = *place;
    __atomic_store_n(place, new_job, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&writing);
}

int start_job(MPI_Comm comm, uint64_t id, job **out)
{
    job_storage *storage = calloc(1, sizeof *storage);

    if (storage == NULL) {
        (void)join(comm, &(introduction){0}, NULL);
        return NO_MEMORY("a job");
    }
    const int error = join(comm, &storage->introduction, &storage->job.world);
    if (error != MPI_SUCCESS) {
        free(storage);
        return error;
    }
    *out = &storage->job;
    (*out)->id = id;
    (*out)->threads = bridge.threads;
    PMPI_Comm_group(comm, &(*out)->group);
    enlist(*out);
    return MPI_SUCCESS;
}

/* Programs read windows that they never freed after MPI_Finalize, and osc_finalize would unmap
 * them. Such a job is left as it is, and the process exits without a word to the others. */
static void end_job(job *ending)
{
    bool keeps_memory = ending->open_windows > 0 && !bridge.checks_races && !bridge.profiles;
    osc_team *world = ending->world;

    PMPI_Group_free(&ending->group);
    if (osc_allreduce(world, &keeps_memory, &keeps_memory, 1, OSC_BOOL, OSC_LOR) != OSC_OK ||
        keeps_memory)
        return;
    ending->world = NULL;
    (void)osc_finalize(world);
}

/* MPICH 4.0 on UCX's TCP hangs if a rank starts to close while another still polls. */
static void let_host_settle(void)
{
#ifdef MPICH
    nanosleep(&(struct timespec){.tv_nsec = 20 * 1000 * 1000}, NULL);
#endif
}

/* All take the jobs in the same order, so none waits for another in a circle. */
void end_jobs(void)
{
    bool has_met_others = false;

    for (job *each = job_at(&jobs); each != NULL; each = job_at(&each->next)) {
        if (each->group == MPI_GROUP_NULL)
            continue;
        has_met_others |= osc_size(each->world) > 1;
        end_job(each);
    }
    if (has_met_others)
        let_host_settle();
}
