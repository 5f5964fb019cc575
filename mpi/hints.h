/* mpi/hints.h: a window's info. osc keeps every guarantee that a hint would waive, so the standard
 * hints are only remembered. */
#ifndef OSC_MPI_HINTS_H
#define OSC_MPI_HINTS_H

#include "mpi/host.h"

enum { HINT_COUNT = 6, LONGEST_HINT = 31 };

typedef struct window_hints {
    char values[HINT_COUNT][LONGEST_HINT + 1]; /* empty: the default */
} window_hints;

void hints_update(window_hints *hints, MPI_Info info);
int hints_to_info(const window_hints *hints, MPI_Info *info);

#endif
