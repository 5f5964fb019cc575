/* osc/impl/runtime/process_exit.h: lets a rank exit without osc_finalize. */
#ifndef OSC_IMPL_RUNTIME_PROCESS_EXIT_H
#define OSC_IMPL_RUNTIME_PROCESS_EXIT_H

#include "osc/impl/runtime/storage.h"

static inline bool osc__is_forked_child(const osc__job *job)
{
    return getpid() != job->transport.liveness.mine.pid;
}

/* The progress thread must be out of UCX before UCX's destructors run. The job stays usable, as a
 * later handler may yet finalize it. Some launchers take an exit that they were not told of for a
 * failure, which is right only if the status says so. */
OSC__COLD void osc__on_exit(void *context, int status)
{
    osc__job *job = (osc__job *)context;

    if (osc__is_forked_child(job)) /* which has no thread */
        return;
    osc__thread_stop(job);
    if (status == 0 && !osc__launcher_is_lazy(&job->launcher))
        osc__launcher_close(&job->launcher);
}

static inline osc_status osc__prepare_for_exit(osc__job *job, osc__cause *cause)
{
    if (osc__add_exit_handler(osc__on_exit, job, job) != 0)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for an exit handler");
    return OSC_OK;
}

#endif
