/* tools/oscrun/spawn.h: starting one rank. */
#ifndef TOOLS_OSCRUN_SPAWN_H
#define TOOLS_OSCRUN_SPAWN_H

#include "tools/oscrun/options.h"

#include <signal.h>

/* Makes room for a socket and two pipes per rank, or exits. Call it before opening anything. */
void prepare_descriptors(int ranks);

typedef struct rank_setup {
    int rank;
    const sigset_t *mask; /* of signals */
    int streams[2]; /* its standard output and error, which spawn_rank closes; -1 for oscrun's */
} rank_setup;

/* Starts a rank, and gives its id and oscrun's end of its PMI socket.
 * Returns 0, or an errno value when the program did not start. */
int spawn_rank(const job_options *options, rank_setup setup, pid_t *pid, int *socket);

#endif
