/* osc/impl/runtime/storage.h: what a job holds in this process besides its transport. */
#ifndef OSC_IMPL_RUNTIME_STORAGE_H
#define OSC_IMPL_RUNTIME_STORAGE_H

#include "osc/impl/queue/queues.h"
#include "osc/impl/runtime/thread.h"
#include "osc/impl/sync/target.h"
#include "osc/impl/team/teams.h"
#include "osc/impl/window/layer.h"
#include "transports/startup.h"

enum { OSC__SPARE_REQUESTS = 4096 };

/* NULL when memory has run out. */
static inline osc__job *osc__job_new(const osc__job_settings *settings)
{
    osc__job *job = (osc__job *)calloc(1, sizeof *job);

    if (job == NULL)
        return NULL;
    job->settings = *settings;
    job->waiting.alarm = job->thread.alarm = -1;
    pthread_mutex_init(&job->lock, NULL);
    osc__list_init(&job->windows.open);
    osc__list_init(&job->queues);
    osc__list_init(&job->gathering);
    osc__list_init(&job->retries);
    osc__pool_init(&job->requests, sizeof(osc_request), OSC__SPARE_REQUESTS);
    osc__kernels_init(&job->kernels);
    return job;
}

#define OSC__SET_APPLIER(kind, carries, fetches, applier)                                          \
    job->streams->appliers[kind] = osc__apply_##applier;

static inline osc_status osc__job_make_tables(osc__job *job, osc__cause *cause)
{
    if (!osc__team_layer_open(job) || !osc__stream_layer_open(job) || !osc__window_layer_open(job))
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for a job of %d ranks",
                         job->transport.size);
    OSC__RECORD_KINDS(OSC__SET_APPLIER)
    return OSC_OK;
}

/* Call once the transport is open. The job's own window needs no exchange: its id is 0 everywhere,
 * and it is empty. */
static inline osc_status osc__job_open_layers(osc__job *job, osc__cause *cause)
{
    osc_win_options options;

    memset(&options, 0, sizeof options);
    osc__arena_init(&job->arena, &job->transport.worker, job->transport.resources.rdma_hardware);
    job->waiting.alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    job->thread.alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (job->waiting.alarm < 0 || job->thread.alarm < 0)
        return OSC__FAIL(cause, OSC_ERR_LIMIT, "cannot open a descriptor (%s): raise ulimit -n",
                         strerror(errno));
    OSC__TRY(osc__job_make_tables(job, cause));
    OSC__TRY(osc__win_new(job, &job->teams->world->group, OSC__CREATED, &options, &job->windows.own,
                          cause));
    return osc__win_add_control(job->windows.own, NULL, cause);
}

/* Undoes as much as was done. */
OSC__ONE_COPY void osc__job_delete(osc__job *job)
{
    osc__run_exit_handlers(job);
    osc__thread_stop(job);
    osc__queues_close(job);
    osc__window_layer_close(job);
    osc__team_layer_close(job);
    osc__arena_close(&job->arena);
    osc__transport_close(&job->transport);
    osc__launcher_close(&job->launcher);
    osc__stream_layer_close(job);
    osc__pool_close(&job->requests);
    if (job->waiting.alarm >= 0)
        (void)close(job->waiting.alarm);
    if (job->thread.alarm >= 0)
        (void)close(job->thread.alarm);
    pthread_mutex_destroy(&job->lock);
    free(job);
}

#endif
