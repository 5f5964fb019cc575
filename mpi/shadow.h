/* mpi/shadow.h: the program's handle for a window is a shadow: an empty window of the host, on this
 * process alone. The host thus provides names, keyvals, error handlers and Fortran handles, and
 * never moves any data. */
#ifndef OSC_MPI_SHADOW_H
#define OSC_MPI_SHADOW_H

#include "mpi/host.h"

int make_shadow(MPI_Win *shadow);

/* These go round the start of the host, so that it can make shadows whichever implementation of RMA
 * the site has chosen. The first gives what the second needs. */
char *override_rma_choice(void);
void restore_rma_choice(char *chosen);

#endif
