/* mpi/job.c: starts osc in MPI_Init, and ends it in MPI_Finalize. */
#define _GNU_SOURCE
#include "mpi/job.h"

#include "mpi/datatypes.h"
#include "mpi/engine.h"
#include "mpi/errors.h"
#include "mpi/teams.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

bridge_job job;
_Thread_local unsigned polls;

static MPI_Comm private_world = MPI_COMM_NULL;
static pid_t ends_at_exit; /* the process that still has to end osc; a forked child does not */

static osc_status allgather_on_host(void *context, const void *mine, void *all, size_t bytes_each)
{
    const int bytes = (int)bytes_each;

    (void)context;
    if (bytes_each > INT_MAX || private_world == MPI_COMM_NULL ||
        PMPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, private_world) != MPI_SUCCESS)
        return OSC_ERR_BOOTSTRAP;
    return OSC_OK;
}

/* The probe never matches. */
void drive_host(void)
{
    int found;

    if (private_world != MPI_COMM_NULL)
        PMPI_Iprobe(MPI_ANY_SOURCE, 0, private_world, &found, MPI_STATUS_IGNORE);
}

static void on_idle(void *context)
{
    (void)context;
    drive_host();
}

static void end_osc(void)
{
    osc_team *world = job.world;

    job.world = NULL;
    (void)osc_finalize(world);
}

__attribute__((destructor)) static void end_osc_at_exit(void)
{
    if (ends_at_exit != 0 && ends_at_exit == getpid())
        end_osc();
}

/* MPICH 4.0 on UCX's TCP hangs if a rank starts to close while another is still in a collective. */
static void let_host_settle(void)
{
#ifdef MPICH
    const struct timespec pause = {.tv_nsec = 20 * 1000 * 1000};

    host()->Barrier(private_world);
    nanosleep(&pause, NULL);
#endif
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, newest first. So this runs after
 * the callbacks in which libraries free their windows, while the host still works. */
static int finish(MPI_Comm comm, int keyval, void *value, void *context)
{
    /* Programs read memory that they never freed after MPI_Finalize, and osc would unmap it. */
    int keeps_memory = job.open_windows > 0 || job.allocations > 0;

    (void)comm, (void)keyval, (void)value, (void)context;
    if (job.reports)
        (void)fprintf(stderr, "osc-mpi: rank %d: %ld windows, %ld operations\n",
                      osc_rank(job.world), job.windows_made, job.operations);
    PMPI_Allreduce(MPI_IN_PLACE, &keeps_memory, 1, MPI_INT, MPI_LOR, private_world);
    if (keeps_memory)
        ends_at_exit = getpid();
    else
        end_osc();
    let_host_settle();
    PMPI_Comm_free(&job.self);
    return PMPI_Comm_free(&private_world);
}

static int start_osc(void)
{
    static osc_bootstrap bootstrap = {.allgather = allgather_on_host};
    /* Only the progress thread serves peers while the program blocks in most of the host's calls.
     */
    const osc_options options = {.bootstrap = &bootstrap,
                                 .threads = job.threads,
                                 .progress_thread = OSC_ALWAYS,
                                 .on_error = keep_osc_cause,
                                 .on_idle = on_idle};

    PMPI_Comm_rank(private_world, &bootstrap.rank);
    PMPI_Comm_size(private_world, &bootstrap.size);
    return class_of(start_engine(&options, &job.world));
}

/* Errors are fatal here, so the host's calls need no checks. */
static int start(const char *call)
{
    int thread_level, keyval;

    PMPI_Query_thread(&thread_level);
    job.threads = thread_level == MPI_THREAD_MULTIPLE;
    job.reports = osc_mpi_report_wanted();
    PMPI_Comm_dup(MPI_COMM_WORLD, &private_world);
    PMPI_Comm_dup(MPI_COMM_SELF, &job.self);
    PMPI_Comm_set_errhandler(job.self, MPI_ERRORS_RETURN);
    start_teams();
    TRY(raise_on_comm(MPI_COMM_WORLD, call, start_datatypes()));
    TRY(raise_on_comm(MPI_COMM_WORLD, call, start_osc()));
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    return PMPI_Comm_free_keyval(&keyval);
}

ENTRY(Init, int *argc, char ***argv)
{
    TRY(host()->Init(argc, argv));
    return start(__func__);
}

ENTRY(Init_thread, int *argc, char ***argv, int required, int *provided)
{
    TRY(host()->Init_thread(argc, argv, required, provided));
    return start(__func__);
}
