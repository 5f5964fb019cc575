/* osc/impl/diagnosis/tools.h: switches on the tools that wrap the table of calls. OSC_DIAGNOSIS and
 * OSC_MEMCHECK change no struct, and have no effect on other files than the one that calls
 * osc_init. */
#ifndef OSC_IMPL_DIAGNOSIS_TOOLS_H
#define OSC_IMPL_DIAGNOSIS_TOOLS_H

#include "osc/impl/core/job.h"

#ifdef OSC_MEMCHECK
#include "osc/impl/diagnosis/memcheck.h"
#endif
#ifdef OSC_DIAGNOSIS
#include "osc/impl/diagnosis/profile/calls.h"
#include "osc/impl/diagnosis/races/calls.h"
#endif

OSC__COLD void osc__warn_of_no_tool(const osc__job *job, bool is_wanted, const char *variable)
{
#ifdef OSC_DIAGNOSIS
    const char *why = "a rank had no memory for it";
#else
    const char *why =
        "compile the file that calls osc_init with -DOSC_DIAGNOSIS, or link the compiled library";
#endif

    if (is_wanted && job->transport.rank == 0)
        (void)fprintf(stderr, "osc: %s has no effect: %s\n", variable, why);
}

/* The race checker does what OSC_MEMCHECK does, and more. */
static inline void osc__add_tools(osc__job *job)
{
    const osc__job_settings *wanted = &job->settings;

#ifdef OSC_DIAGNOSIS
    if (wanted->check_races)
        job->sees_every_call |= osc__add_race_checker(job);
#endif
#ifdef OSC_MEMCHECK
    if (job->races == NULL)
        osc__engine_add_memcheck(&job->engine);
    job->sees_every_call = true;
#endif
#ifdef OSC_DIAGNOSIS
    if (wanted->profile || wanted->trace)
        job->sees_every_call |= osc__add_profiler(job);
#endif
    osc__warn_of_no_tool(job, wanted->check_races && job->races == NULL, "OSC_CHECK_RACES");
    osc__warn_of_no_tool(job, wanted->profile && job->profiler == NULL, "OSC_PROFILE");
    osc__warn_of_no_tool(job, wanted->trace && job->profiler == NULL, "OSC_TRACE");
}

#endif
