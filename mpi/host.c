/* mpi/host.c: finds the host's calls, and checks that the host is the MPI that was built for.
 * Nothing happens at load time, since shells and `env` load the bridge too. */
#define _GNU_SOURCE
#include "mpi/host.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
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

static bool is_in_bridge(const void *address)
{
    Dl_info own, other;

    return dladdr(&calls, &own) != 0 && dladdr(address, &other) != 0 &&
           own.dli_fbase == other.dli_fbase;
}

/* RTLD_NEXT would miss a library that was loaded privately, as Python loads its modules. */
void *find_elsewhere(const char *name)
{
    void *program = dlopen(NULL, RTLD_LAZY), *found = NULL;
    struct link_map *object = NULL;

    if (program == NULL)
        return NULL;
    (void)dlinfo(program, RTLD_DI_LINKMAP, &object);
    for (; object != NULL && found == NULL; object = object->l_next) {
        void *library = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);

        if (library == NULL)
            continue;
        found = dlsym(library, name);
        if (found != NULL && is_in_bridge(found))
            found = NULL;
        dlclose(library);
    }
    dlclose(program);
    return found;
}

/* No error handler exists yet, and exit handlers might call the wrong MPI. */
static void give_up(const char *reason, const char *subject)
{
    (void)fprintf(stderr, "osc-mpi: this bridge is for " OWN_MPI ", but %s %s\n", reason, subject);
    _exit(1);
}

static void bind_call(void *field, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);

    if (address == NULL)
        give_up("no library after it defines", name);
    memcpy(field, &address, sizeof address);
}

static void bind_calls(void)
{
    if (find_elsewhere(OTHER_SYMBOL) != NULL)
        give_up("the program uses " OTHER_MPI ": preload", OTHER_BRIDGE);
#define BIND(name) bind_call(&calls.name, "PMPI_" #name);
    HOST_CALLS(BIND)
}

const host_calls *host(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, bind_calls);
    return &calls;
}
