/* mpi/entry.h: how the bridge takes over one of the host's calls.
 *
 *     ENTRY(Win_fence, (int, assertions), (MPI_Win, win)) { ... }
 *
 * The body becomes PMPI_Win_fence, which tools and Fortran bindings call. MPI_Win_fence leads to it
 * through any tool that the program is linked with, so the bridge always sits below the tools. */
#ifndef OSC_MPI_ENTRY_H
#define OSC_MPI_ENTRY_H

#include "mpi/host.h"
#include "mpi/loader.h"

/* clang-format off */
#define EACH_1(f, x) f x
#define EACH_2(f, x, ...) f x, EACH_1(f, __VA_ARGS__)
#define EACH_3(f, x, ...) f x, EACH_2(f, __VA_ARGS__)
#define EACH_4(f, x, ...) f x, EACH_3(f, __VA_ARGS__)
#define EACH_5(f, x, ...) f x, EACH_4(f, __VA_ARGS__)
#define EACH_6(f, x, ...) f x, EACH_5(f, __VA_ARGS__)
#define EACH_7(f, x, ...) f x, EACH_6(f, __VA_ARGS__)
#define EACH_8(f, x, ...) f x, EACH_7(f, __VA_ARGS__)
#define EACH_9(f, x, ...) f x, EACH_8(f, __VA_ARGS__)
#define EACH_10(f, x, ...) f x, EACH_9(f, __VA_ARGS__)
#define EACH_11(f, x, ...) f x, EACH_10(f, __VA_ARGS__)
#define EACH_12(f, x, ...) f x, EACH_11(f, __VA_ARGS__)
#define EACH_13(f, x, ...) f x, EACH_12(f, __VA_ARGS__)
#define EACH_OF(a, b, c, d, e, f, g, h, i, j, k, l, m, count, ...) EACH_##count
#define EACH(f, ...) \
    EACH_OF(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, __VA_ARGS__)
/* clang-format on */

#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name

/* The first line has the compiler check the parameters against mpi.h. The way from MPI_name is
 * found on its first call, as shells and `env` load the bridge too. */
#define ENTRY(name, ...)                                                                           \
    static __typeof__(MPI_##name) name, enter_##name, bind_##name, *bound_##name = bind_##name;    \
    __typeof__(name) PMPI_##name __attribute__((alias(#name)));                                    \
    __typeof__(name) MPI_##name __attribute__((alias("enter_" #name)));                            \
    static int enter_##name(EACH(PARAMETER, __VA_ARGS__))                                          \
    {                                                                                              \
        return __atomic_load_n(&bound_##name, __ATOMIC_RELAXED)(EACH(ARGUMENT, __VA_ARGS__));      \
    }                                                                                              \
    __attribute__((cold)) static int bind_##name(EACH(PARAMETER, __VA_ARGS__))                     \
    {                                                                                              \
        __typeof__(name) *next =                                                                   \
            (__typeof__(name) *)tool_or((any_function *)name, "MPI_" #name, "PMPI_" #name);        \
                                                                                                   \
        __atomic_store_n(&bound_##name, next, __ATOMIC_RELAXED);                                   \
        return next(EACH(ARGUMENT, __VA_ARGS__));                                                  \
    }                                                                                              \
    static int name(EACH(PARAMETER, __VA_ARGS__))

#endif
