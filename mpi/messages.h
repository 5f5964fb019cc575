/* mpi/messages.h: tells OSC_CHECK_RACES of the order that the host's own calls make. */
#ifndef OSC_MPI_MESSAGES_H
#define OSC_MPI_MESSAGES_H

#include "mpi/jobs.h"

/* Call whenever a window has been made. Does nothing unless the checker is on. */
void follow_messages(job *checked);

#endif
