/* mpi/progress.h: whichever of osc and the host a call waits in, it keeps the other moving. */
#ifndef OSC_MPI_PROGRESS_H
#define OSC_MPI_PROGRESS_H

#include "mpi/host.h"

/* Keeps the program's own messages moving. */
__attribute__((cold)) void drive_host(void);

INTERNAL _Thread_local unsigned polls __attribute__((tls_model("initial-exec")));

/* A program may wait by repeating calls that never block, so every so many drive the host. */
INLINE void count_poll(void)
{
    enum { POLLS_PER_TURN = 1024 };

    if (!LIKELY(++polls % POLLS_PER_TURN != 0))
        drive_host();
}

/* From now on the host's progress loop serves osc's peers, if the host has a way to. osc's progress
 * thread serves them too, but must first be woken, and then share a core with a host that spins. */
void serve_in_host(void);
void stop_serving_in_host(void);

#endif
