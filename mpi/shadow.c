/* mpi/shadow.c: gets shadows from either family of host. */
#define _GNU_SOURCE
#include "mpi/shadow.h"

#include "mpi/errors.h"
#include "mpi/state.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#define RMA_CHOICE "OMPI_MCA_osc"

/* Only the component `sm` makes a window on one process at every thread level, with no network. */
char *override_rma_choice(void)
{
    const char *value = getenv(RMA_CHOICE);
    char *chosen = value != NULL ? strdup(value) : NULL;

    (void)setenv(RMA_CHOICE, "sm", true);
    return chosen;
}

void restore_rma_choice(char *chosen)
{
    (void)(chosen != NULL ? setenv(RMA_CHOICE, chosen, true) : unsetenv(RMA_CHOICE));
    free(chosen);
}

static int ask_host(MPI_Win *shadow)
{
    void *base;

    return host()->Win_allocate(0, 1, MPI_INFO_NULL, bridge.self.comm, &base, shadow);
}
#else
char *override_rma_choice(void)
{
    return NULL;
}

void restore_rma_choice(char *chosen)
{
    (void)chosen;
}

/* MPICH aborts when it cannot allocate a window, but only fails to create one. */
static int ask_host(MPI_Win *shadow)
{
    return host()->Win_create(NULL, 0, 1, MPI_INFO_NULL, bridge.self.comm, shadow);
}
#endif

int make_shadow(MPI_Win *shadow)
{
    static pthread_mutex_t one_collective = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&one_collective);
    const int error = ask_host(shadow);
    pthread_mutex_unlock(&one_collective);
    if (error == MPI_SUCCESS)
        return MPI_SUCCESS;
    return FAILURE(MPI_ERR_OTHER, "the host MPI gives no handle for another window: free some "
                                  "windows or communicators");
}
