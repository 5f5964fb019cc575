/* mpi/host.h: the MPI library under the bridge, and how the bridge takes over one of its calls. */
#ifndef OSC_MPI_HOST_H
#define OSC_MPI_HOST_H

/* The calls that mpi.h declares are all that the bridge exports. */
#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

#include <osc/osc.h>

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LENGTH(array) (sizeof(array) / sizeof *(array))
/* For a variable that several files share, so that they address it directly. */
#define INTERNAL extern __attribute__((visibility("hidden")))

/* Starts the definition of MPI_name, and of PMPI_name, which the Fortran bindings call. The first
 * line has the compiler check the parameters against mpi.h. */
#define ENTRY(name, ...)                                                                           \
    static __typeof__(MPI_##name) name;                                                            \
    __typeof__(name) MPI_##name __attribute__((alias(#name)));                                     \
    __typeof__(name) PMPI_##name __attribute__((alias(#name)));                                    \
    static int name(__VA_ARGS__)

/* The calls that the bridge both takes over and needs. It reaches the rest by their PMPI_ names. */
/* clang-format off */
#define HOST_CALLS(X) \
    X(Init) X(Init_thread) X(Alloc_mem) X(Free_mem) X(Barrier) X(Recv) \
    X(Win_allocate) X(Win_create) X(Win_free) X(Win_get_attr) \
    X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome) \
    X(Request_get_status) X(Request_free)
/* clang-format on */

typedef struct host_calls {
#define HOST_FIELD(name) __typeof__(PMPI_##name) *name;
    HOST_CALLS(HOST_FIELD)
#undef HOST_FIELD
} host_calls;

/* The host's own versions. The first use ends the process if the program runs on another MPI. */
const host_calls *host(void);

/* A loaded library's definition of `name`, other than the bridge's; or NULL. */
void *find_elsewhere(const char *name);

#endif
