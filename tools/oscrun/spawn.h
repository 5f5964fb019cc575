/* tools/oscrun/spawn.h: starting one rank. */
#ifndef TOOLS_OSCRUN_SPAWN_H
#define TOOLS_OSCRUN_SPAWN_H

#include "tools/oscrun/options.h"

#include <signal.h>

/* Makes room for a socket per rank, or exits. Call it before opening anything. */
void prepare_descriptors(int ranks);

/* Starts `rank` with the signal mask `mask`, and gives its id and oscrun's end of its PMI socket.
 * Returns 0, or an errno value when the program did not start. */
int spawn_rank(const job_options *options, int rank, const sigset_t *mask, pid_t *pid, int *socket);

#endif
