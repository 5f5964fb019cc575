/* mpi/host.c: finds the host's calls, and checks that the host is the MPI that was built for. */
#include "mpi/host.h"

#include "mpi/loader.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* A symbol that only the other MPI defines. */
#ifdef OPEN_MPI
#define OWN_MPI "Open MPI"
#define OTHER_MPI "MPICH"
#define OTHER_SYMBOL "MPII_Win_get_attr"
#define OTHER_BRIDGE "libosc_mpich.so"
#else
#define OWN_MPI "MPICH"
#define OTHER_MPI "Open MPI"
#define OTHER_SYMBOL "ompi_mpi_comm_world"
#define OTHER_BRIDGE "libosc_openmpi.so"
#endif

static host_calls calls;
const host_calls *bound_host;

/* No error handler exists yet, and exit handlers might call the wrong MPI. */
static void give_up(const char *reason, const char *subject)
{
    (void)fprintf(stderr, "osc-mpi: this bridge is for " OWN_MPI ", but %s %s\n", reason, subject);
    _exit(1);
}

static any_function *hosts_own(const char *name)
{
    any_function *found = find_next(name);

    if (found == NULL)
        give_up("no library after it defines", name);
    return found;
}

static void bind_calls(void)
{
    if (find_elsewhere(OTHER_SYMBOL) != NULL)
        give_up("the program uses " OTHER_MPI ": preload", OTHER_BRIDGE);
#define BIND(name) calls.name = (__typeof__(calls.name))hosts_own("PMPI_" #name);
    HOST_CALLS(BIND)
    __atomic_store_n(&bound_host, &calls, __ATOMIC_RELEASE);
}

const host_calls *bind_host(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, bind_calls);
    return &calls;
}
