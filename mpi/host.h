/* mpi/host.h: the MPI library under the bridge. */
#ifndef OSC_MPI_HOST_H
#define OSC_MPI_HOST_H

#include "mpi/compiler.h"

/* Whatever the bridge defines of mpi.h, it exports. */
#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

#include <osc/osc.h>

#if !defined(MPICH) && !defined(OPEN_MPI)
#error "the bridge needs an MPI of the MPICH or the Open MPI family"
#endif

/* Open MPI 5 has sessions, though it calls itself MPI 3.1. */
#ifdef MPI_SESSION_NULL
#define HAS_SESSIONS 1
#define SESSION_CALLS(X) X(Session_init) X(Session_finalize)
#else
#define HAS_SESSIONS 0
#define SESSION_CALLS(X)
#endif

#define HAS_MPI_4_1 (MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1))
#if HAS_MPI_4_1
#define MPI_4_1_CALLS(X)                                                                           \
    X(Request_get_status_all) X(Request_get_status_any) X(Request_get_status_some)
#else
#define MPI_4_1_CALLS(X)
#endif

/* The calls that the bridge both takes over and needs. It reaches the rest by their PMPI_ names. */
/* clang-format off */
#define HOST_CALLS(X) \
    X(Init) X(Init_thread) X(Finalize) X(Alloc_mem) X(Free_mem) \
    X(Type_create_f90_real) X(Type_create_f90_complex) \
    X(Win_allocate) X(Win_create) X(Win_free) X(Win_get_attr) X(Win_set_name) \
    X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome) \
    X(Request_get_status) X(Request_free) SESSION_CALLS(X) MPI_4_1_CALLS(X)
/* clang-format on */

typedef struct host_calls {
#define HOST_FIELD(name) __typeof__(PMPI_##name) *name;
    HOST_CALLS(HOST_FIELD)
#undef HOST_FIELD
} host_calls;

INTERNAL const host_calls *bound_host;
__attribute__((cold)) const host_calls *bind_host(void);

/* The host's own versions. The first use ends the process if the program runs on another MPI. */
INLINE const host_calls *host(void)
{
    const host_calls *calls = __atomic_load_n(&bound_host, __ATOMIC_ACQUIRE);

    return LIKELY(calls != NULL) ? calls : bind_host();
}

#endif
