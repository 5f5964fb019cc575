/* osc/impl/diagnosis/tools.h: switches on the tools that wrap the table of calls. */
#ifndef OSC_IMPL_DIAGNOSIS_TOOLS_H
#define OSC_IMPL_DIAGNOSIS_TOOLS_H

#include "osc/impl/diagnosis/memcheck.h"

/* OSC_MEMCHECK changes no struct, and has no effect on other files than the one that calls
 * osc_init. */
static inline void osc__add_tools(osc__job *job)
{
#ifdef OSC_MEMCHECK
    job->sees_every_call = true;
    osc__engine_add_memcheck(&job->engine);
#else
    (void)job;
#endif
}

#endif
