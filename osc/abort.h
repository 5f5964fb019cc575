/* osc/abort.h: ending the whole job from one rank. */
#ifndef OSC_ABORT_H
#define OSC_ABORT_H

#include "osc/impl/inline/calls.h"

#include <stdlib.h>

/* Not collective. Flushes this rank's stdio, and ends every rank of the job under every launcher,
 * with `status` as the job's exit status where the launcher passes it on. Does not return, and runs
 * no exit handlers. With a NULL `team` it ends this rank alone. */
__attribute__((noreturn)) OSC__API void osc_abort(osc_team *team, int status)
{
    (void)fflush(NULL);
    (void)OSC__TO_ENGINE(team, abort_job, team, status);
    _Exit(status);
}

#endif
