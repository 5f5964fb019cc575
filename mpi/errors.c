/* mpi/errors.c: error classes, causes and the calls to error handlers. */
#include "mpi/errors.h"

#include "mpi/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local saved_cause cause;

saved_cause save_cause(void)
{
    return cause;
}

void set_cause(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    cause.is_a_death = false;
}

void keep_osc_cause(void *context, osc_status status, const char *message)
{
    (void)context;
    set_cause("%s", message);
    cause.is_a_death = status == OSC_ERR_PEER_FAILED;
}

int class_of(osc_status status)
{
    switch (status) {
    case OSC_OK:
        return MPI_SUCCESS;
    case OSC_ERR_ARG:
        return MPI_ERR_ARG;
    case OSC_ERR_RANK:
        return MPI_ERR_RANK;
    case OSC_ERR_RANGE:
        return MPI_ERR_RMA_RANGE;
    case OSC_ERR_TYPE:
        return MPI_ERR_TYPE;
    case OSC_ERR_OP:
        return MPI_ERR_OP;
    case OSC_ERR_SYNC:
        return MPI_ERR_RMA_SYNC;
    case OSC_ERR_NO_MEMORY:
        return MPI_ERR_NO_MEM;
    case OSC_ERR_UNSUPPORTED:
        return MPI_ERR_UNSUPPORTED_OPERATION;
    default:
        return MPI_ERR_OTHER;
    }
}

/* Frees `handler`. */
static bool is_fatal(MPI_Errhandler handler)
{
    bool ends_job = handler == MPI_ERRORS_ARE_FATAL;

#if HAS_SESSIONS
    ends_job |= handler == MPI_ERRORS_ABORT;
#endif
    PMPI_Errhandler_free(&handler);
    return ends_job;
}

static bool is_fatal_on(MPI_Comm comm)
{
    MPI_Errhandler handler;

    return comm == MPI_COMM_NULL ||
           (PMPI_Comm_get_errhandler(comm, &handler) == MPI_SUCCESS && is_fatal(handler));
}

/* An error that has no communicator goes to MPI_COMM_WORLD, or since MPI 4 to MPI_COMM_SELF. A
 * program that uses only sessions has neither. */
static MPI_Comm answerable_for(MPI_Comm comm)
{
    if (comm != MPI_COMM_NULL || !bridge.has_world)
        return comm;
    return HAS_SESSIONS && is_fatal_on(MPI_COMM_WORLD) ? MPI_COMM_SELF : MPI_COMM_WORLD;
}

/* A program that handles errors itself may expect them, and gets no output. After a rank's death
 * the launcher has time to end the job, with that rank's status and not with this one's. */
static void explain(const char *call)
{
    enum { LAUNCHER_SECONDS = 5 };

    if (cause.is_a_death)
        (void)sleep(LAUNCHER_SECONDS);
    (void)fprintf(stderr, "osc-mpi: MPI_%s: %s\n", call, cause.text);
}

void explain_if_fatal(MPI_Comm comm, const char *call)
{
    if (is_fatal_on(answerable_for(comm)))
        explain(call);
}

int raise_on_comm(MPI_Comm comm, const char *call, int error)
{
    if (error == MPI_SUCCESS)
        return error;
    explain_if_fatal(comm, call);
    comm = answerable_for(comm);
    if (comm == MPI_COMM_NULL)
        _Exit(EXIT_FAILURE);
    PMPI_Comm_call_errhandler(comm, error);
    return error;
}

int raise_on_window(MPI_Win win, const char *call, int error)
{
    MPI_Errhandler handler;

    if (error == MPI_SUCCESS)
        return error;
    if (PMPI_Win_get_errhandler(win, &handler) == MPI_SUCCESS && is_fatal(handler))
        explain(call);
    PMPI_Win_call_errhandler(win, error);
    return error;
}

int raise_status(MPI_Win win, const char *call, osc_status status)
{
    return raise_on_window(win, call, class_of(status));
}

int raise_no_window(const char *call)
{
    return raise_on_comm(MPI_COMM_NULL, call,
                         FAILURE(MPI_ERR_WIN, "the window is null, freed, or not a window"));
}
