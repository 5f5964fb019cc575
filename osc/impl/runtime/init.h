/* osc/impl/runtime/init.h: starts the job, on every rank or on none. */
#ifndef OSC_IMPL_RUNTIME_INIT_H
#define OSC_IMPL_RUNTIME_INIT_H

#include "osc/impl/runtime/dispatch.h"
#include "osc/impl/runtime/entries.h"
#include "osc/impl/runtime/process_exit.h"

static inline osc_status osc__job_join(osc__job *job, osc__cause *cause)
{
    const osc__transport_options options = {job->settings.options.use_rdma,
                                            job->settings.silence_limit,
                                            {osc__on_message, osc__on_death, job},
                                            osc__on_doubt};

    OSC__TRY(osc__agree(&job->launcher, OSC_OK, cause));
    OSC__TRY(osc__transport_open(&job->transport, &job->launcher, &options, cause));
    osc_status status = osc__job_open_layers(job, cause);
    if (status == OSC_OK)
        status = osc__transport_reach_out(&job->transport, cause);
    if (status == OSC_OK)
        status = osc__prepare_for_exit(job, cause);
    /* The thread may need the launcher too, for an address. */
    pthread_mutex_lock(&job->lock);
    if (status == OSC_OK && job->settings.options.progress_thread != OSC_NEVER)
        status = osc__thread_start(job, cause);
    status =
        osc__agree_on_largest(&job->launcher, status, &job->transport.liveness.first_dials, cause);
    pthread_mutex_unlock(&job->lock);
    return status;
}

OSC__COLD void osc__log_start(const osc__job *job)
{
    const osc__transport *transport = &job->transport;

    if (job->settings.log >= OSC__LOG_WARN && transport->rank == 0)
        osc__warn_of_unknown_variables(stderr);
    if (job->settings.log >= OSC__LOG_INFO)
        (void)fprintf(stderr,
                      "osc: rank %d: one of %d, %d on this host; launcher %s; UCX %s with %s\n",
                      transport->rank, transport->size, transport->neighbours, job->launcher.name,
                      ucp_get_version_string(), transport->resources.names);
}

/* A rank that cannot even begin still meets the others, which would wait for it. */
OSC__COLD void osc__decline_to_start(const osc_options *options, osc_status status, int *rank,
                                     const osc__cause *cause)
{
    osc__launcher launcher;
    osc__cause told = *cause;

    if (osc__launcher_open(&launcher, options->bootstrap, 0, &told) == OSC_OK) {
        *rank = launcher.rank;
        (void)osc__agree(&launcher, status, &told);
    }
    osc__launcher_close(&launcher);
}

static inline osc_status osc__job_start(osc__job *job, int *rank, osc__cause *cause)
{
    const osc_options *options = &job->settings.options;

    OSC__TRY(osc__launcher_open(&job->launcher, options->bootstrap, options->timeout, cause));
    *rank = job->launcher.rank;
    osc__engine_init(&job->engine);
    return osc__job_join(job, cause);
}

/* `add_tools` may wrap the table of calls. */
OSC__COLD osc_status osc__init(const osc_options *options, void (*add_tools)(osc__job *),
                               osc_team **world)
{
    osc__job_settings settings;
    osc__cause cause;
    osc_status status = osc__read_job_settings(options, &settings, &cause);
    osc__job *job = world != NULL ? osc__job_new(&settings) : NULL;
    int rank = -1;

    if (world == NULL)
        status = OSC__FAIL(&cause, OSC_ERR_ARG, "`world` is NULL: pass the address of a handle");
    else if (job == NULL)
        status = OSC__FAIL(&cause, OSC_ERR_NO_MEMORY, "no memory for the job");
    if (status == OSC_OK)
        status = osc__job_start(job, &rank, &cause);
    else
        osc__decline_to_start(&settings.options, status, &rank, &cause);
    if (status == OSC_OK) {
        add_tools(job);
        osc__log_start(job);
        *world = job->teams->world;
        return OSC_OK;
    }
    if (job != NULL)
        osc__job_delete(job);
    osc__report(&settings.options, rank, "osc_init", status, &cause);
    return status;
}

#endif
