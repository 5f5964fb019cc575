/* mpi/signals.c: gives back the signals that UCX takes when it is loaded. It survives SIGHUP, and
 * keeps Open MPI from reporting a crash, which changes how a process ends. */
#define _GNU_SOURCE
#include "mpi/loader.h"

#include <signal.h>

#define DISABLE_SIGNAL "ucs_debug_disable_signal" /* from ucs/debug/debug.h */

static bool is_handled_beside(int number, any_function *neighbour)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
           are_in_one_library((any_function *)action.sa_handler, neighbour);
}

__attribute__((constructor)) static void give_signals_back(void)
{
    any_function *disable = find_next(DISABLE_SIGNAL);

    /* A host that is linked with UCX has those handlers without the bridge too. */
    if (disable == NULL || find_needed_by(find_next("PMPI_Init"), DISABLE_SIGNAL) != NULL)
        return;
    for (int number = 1; number < SIGRTMIN; number++)
        if (is_handled_beside(number, disable))
            ((void (*)(int))disable)(number);
}
