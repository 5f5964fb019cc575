/* mpi/hints.h: a window's info. osc keeps every guarantee that a hint would waive, so only those
 * that place memory have an effect. The rest are remembered. */
#ifndef OSC_MPI_HINTS_H
#define OSC_MPI_HINTS_H

#include "mpi/host.h"

enum { HINT_COUNT = 8, LONGEST_HINT = 31 };
enum { USUAL_ALIGNMENT = 64 /* of osc's memory */ };

typedef struct window_hints {
    char values[HINT_COUNT][LONGEST_HINT + 1]; /* empty: the default */
} window_hints;

void hints_update(window_hints *hints, MPI_Info info);
int hints_to_info(const window_hints *hints, MPI_Info *info);

/* mpi_minimum_memory_alignment; 0 unless it is a power of two. */
size_t hinted_alignment(MPI_Info info);
bool hints_allow_gaps(MPI_Info info); /* alloc_shared_noncontig */

#endif
