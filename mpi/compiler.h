/* mpi/compiler.h: what the bridge asks of the compiler. */
#ifndef OSC_MPI_COMPILER_H
#define OSC_MPI_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LENGTH(array) (sizeof(array) / sizeof *(array))
/* For a variable that several files share, so that they address it directly. */
#define INTERNAL extern __attribute__((visibility("hidden")))
#define EXPORTED __attribute__((visibility("default")))

#endif
