/* mpi/memory.h: the memory of MPI_Alloc_mem. */
#ifndef OSC_MPI_MEMORY_H
#define OSC_MPI_MEMORY_H

#include "mpi/host.h"

/* Lets the windows of the team's job map it into the host's other ranks. */
void lend_memory_to(osc_team *borrower);

/* After the other jobs. A job has a thread, which would keep the process alive when the program's
 * last one leaves by pthread_exit. */
void end_heap_if_unused(void);

#endif
