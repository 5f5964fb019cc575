/* mpi/lifetime.c: the bridge runs while MPI does, by MPI_Init or by any session. Starting involves
 * no other process, since some may have no bridge. */
#define _GNU_SOURCE
#include "mpi/datatypes.h"
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/jobs.h"
#include "mpi/memory.h"
#include "mpi/progress.h"
#include "mpi/shadow.h"
#include "mpi/teams.h"

#include <pthread.h>
#include <stdio.h>

bridge_state bridge = {.self.comm = MPI_COMM_NULL};

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static foothold in_world = {.comm = MPI_COMM_NULL}, in_session = {.comm = MPI_COMM_NULL};
static int world_rank;

static void choose_foothold(void)
{
    bridge.has_world = in_world.comm != MPI_COMM_NULL;
    bridge.self = bridge.has_world ? in_world : in_session;
}

/* Its communicator has just been made. */
static int enter(foothold *place)
{
    const bool was_running = bridge.self.comm != MPI_COMM_NULL;

    PMPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, place->comm, &place->pending);
    PMPI_Comm_set_errhandler(place->comm, MPI_ERRORS_RETURN);
    choose_foothold();
    if (was_running)
        return MPI_SUCCESS;
    bridge.reports = osc_mpi_report_wanted();
    bridge.checks_races = osc_race_check_wanted();
    bridge.profiles = osc_profile_wanted();
    TRY(start_teams());
    return start_datatypes();
}

static void finish(void)
{
    if (bridge.reports)
        (void)fprintf(stderr, "osc-mpi: rank %d: %ld windows, %ld operations\n", world_rank,
                      bridge.windows_made, bridge.operations);
    stop_serving_in_host();
    end_jobs();
    end_heap_if_unused();
}

static int leave(foothold *place)
{
    if (in_world.comm == MPI_COMM_NULL || in_session.comm == MPI_COMM_NULL)
        finish();
    foothold left = *place;
    place->comm = MPI_COMM_NULL;
    choose_foothold();
    PMPI_Send(NULL, 0, MPI_BYTE, 0, 0, left.comm);
    host()->Wait(&left.pending, MPI_STATUS_IGNORE);
    return PMPI_Comm_free(&left.comm);
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, newest first. So this runs after
 * the callbacks in which libraries free their windows, while the host still works. */
static int leave_world(MPI_Comm comm, int keyval, void *value, void *context)
{
    (void)comm, (void)keyval, (void)value, (void)context;
    pthread_mutex_lock(&changing);
    const int error = leave(&in_world);
    pthread_mutex_unlock(&changing);
    return error;
}

/* Errors are fatal here, so the host's calls need no checks. */
static int enter_world(const char *call)
{
    int thread_level, keyval;

    PMPI_Query_thread(&thread_level);
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    pthread_mutex_lock(&changing);
    bridge.threads |= thread_level == MPI_THREAD_MULTIPLE;
    PMPI_Comm_dup(MPI_COMM_SELF, &in_world.comm);
    const int error = enter(&in_world);
    pthread_mutex_unlock(&changing);
    TRY(raise_on_comm(MPI_COMM_WORLD, call, error));
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_world, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    return PMPI_Comm_free_keyval(&keyval);
}

ENTRY(Init, (int *, argc), (char ***, argv))
{
    char *chosen = override_rma_choice();
    const int error = host()->Init(argc, argv);

    restore_rma_choice(chosen);
    return error == MPI_SUCCESS ? enter_world(__func__) : error;
}

ENTRY(Init_thread, (int *, argc), (char ***, argv), (int, required), (int *, provided))
{
    char *chosen = override_rma_choice();
    const int error = host()->Init_thread(argc, argv, required, provided);

    restore_rma_choice(chosen);
    return error == MPI_SUCCESS ? enter_world(__func__) : error;
}

/* The hook must go before the host starts to end. */
ENTRY(Finalize, (void, ))
{
    bridge.is_finalizing = true;
    stop_serving_in_host();
    const int error = host()->Finalize();
    bridge.is_finalizing = false;
    return error;
}

#if HAS_SESSIONS
/* The program may end its sessions in any order, so the bridge has its own while any is open. */
static MPI_Session own_session;
static long open_sessions;

/* Errors are fatal here too. */
static int enter_session(MPI_Info info)
{
    MPI_Group group;

    host()->Session_init(info, MPI_ERRORS_ARE_FATAL, &own_session);
    PMPI_Group_from_session_pset(own_session, "mpi://WORLD", &group);
    PMPI_Group_rank(group, &world_rank);
    PMPI_Group_free(&group);
    PMPI_Group_from_session_pset(own_session, "mpi://SELF", &group);
    char tag[sizeof "osc-mpi-2147483647"]; /* Open MPI wants one that no other process uses */
    (void)snprintf(tag, sizeof tag, "osc-mpi-%u", (unsigned)world_rank & INT32_MAX);
    PMPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &in_session.comm);
    PMPI_Group_free(&group);
    bridge.threads = true; /* a later session may ask for them */
    return enter(&in_session);
}

ENTRY(Session_init, (MPI_Info, info), (MPI_Errhandler, handler), (MPI_Session *, session))
{
    pthread_mutex_lock(&changing);
    char *chosen = override_rma_choice();
    int error = host()->Session_init(info, handler, session);
    restore_rma_choice(chosen);
    if (error == MPI_SUCCESS && open_sessions++ == 0)
        error = enter_session(info);
    pthread_mutex_unlock(&changing);
    return error;
}

ENTRY(Session_finalize, (MPI_Session *, session))
{
    pthread_mutex_lock(&changing);
    if (session != NULL && *session != MPI_SESSION_NULL && --open_sessions == 0) {
        (void)leave(&in_session);
        host()->Session_finalize(&own_session);
    }
    pthread_mutex_unlock(&changing);
    return host()->Session_finalize(session);
}
#endif
