/* osc/impl/job/storage.h: what a job holds in this process besides its transport. */
#ifndef OSC_IMPL_JOB_STORAGE_H
#define OSC_IMPL_JOB_STORAGE_H

#include "osc/impl/job/thread.h"
#include "osc/impl/team/teams.h"
#include "osc/impl/window/storage.h"
#include "transports/startup.h"

enum { OSC__SPARE_BATCHES = 64, OSC__SPARE_TRANSFERS = 256, OSC__SPARE_REQUESTS = 4096 };

/* NULL when memory has run out. */
static inline osc__job *osc__job_new(const osc__job_settings *settings)
{
    osc__job *job = (osc__job *)calloc(1, sizeof *job);

    if (job == NULL)
        return NULL;
    job->settings = *settings;
    job->alarm = job->thread.alarm = -1;
    pthread_mutex_init(&job->lock, NULL);
    osc__list_init(&job->teams);
    osc__list_init(&job->windows);
    osc__list_init(&job->gathering);
    osc__list_init(&job->deferred_locks);
    osc__list_init(&job->stalled);
    osc__pool_init(&job->batches, sizeof(osc__batch) + settings->options.fragment_size,
                   OSC__SPARE_BATCHES);
    osc__pool_init(&job->transfers, sizeof(osc__transfer), OSC__SPARE_TRANSFERS);
    osc__pool_init(&job->requests, sizeof(osc_request), OSC__SPARE_REQUESTS);
    osc__kernels_init(&job->kernels);
    return job;
}

static inline osc_status osc__job_make_tables(osc__job *job, osc__cause *cause)
{
    const int size = job->transport.size;

    job->contacts = (osc__contact *)calloc((size_t)size, sizeof(osc__contact));
    for (int rank = 0; rank < size && job->contacts != NULL; rank++)
        osc__list_init(&job->contacts[rank].mail);
    job->window_by_id = (osc_win **)calloc(OSC__WINDOW_SLOTS, sizeof(osc_win *));
    job->reply = (char *)malloc(OSC__NETWORK_MESSAGE);
    job->world = osc__team_new(job, (size_t)size);
    if (job->contacts == NULL || job->window_by_id == NULL || job->reply == NULL ||
        job->world == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for a job of %d ranks", size);
    for (int rank = 0; rank < size; rank++)
        osc__team_enrol(job->world, rank);
    return OSC_OK;
}

/* Call once the transport is open. The job's own window needs no exchange: its id is 0 everywhere,
 * and it is empty. */
static inline osc_status osc__job_open_layers(osc__job *job, osc__cause *cause)
{
    osc_win_options options;

    memset(&options, 0, sizeof options);
    osc__arena_init(&job->arena, &job->transport.worker, job->transport.resources.rdma_hardware);
    job->alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    job->thread.alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (job->alarm < 0 || job->thread.alarm < 0)
        return OSC__FAIL(cause, OSC_ERR_LIMIT, "cannot open a descriptor (%s): raise ulimit -n",
                         strerror(errno));
    OSC__TRY(osc__job_make_tables(job, cause));
    OSC__TRY(
        osc__win_new(job, &job->world->group, OSC__CREATED, &options, &job->own_window, cause));
    return osc__win_add_control(job->own_window, NULL, cause);
}

static inline void osc__contact_clear(osc__contact *contact)
{
    for (osc__list *link; (link = osc__list_pop(&contact->mail)) != NULL;)
        free(OSC__ITEM(link, osc__collective_message, link));
    for (size_t i = 0; i < OSC__MOST_SEGMENTS && contact->segments != NULL; i++)
        osc__remote_region_close(&contact->segments[i]);
    free(contact->segments);
}

/* Undoes as much as was done. Of the program's windows, only orphans are left. */
OSC__ONE_COPY void osc__job_delete(osc__job *job)
{
    osc__thread_stop(job);
    OSC__FOR_EACH (link, &job->windows)
        osc__win_delete(OSC__ITEM(link, osc_win, link));
    osc__win_delete(job->own_window);
    for (osc__list *link; (link = osc__list_pop(&job->teams)) != NULL;)
        free(OSC__ITEM(link, osc_team, link));
    for (int rank = 0; rank < job->transport.size && job->contacts != NULL; rank++)
        osc__contact_clear(&job->contacts[rank]);
    while (osc__tree_pop(&job->allocations) != NULL)
        continue;
    osc__arena_close(&job->arena);
    osc__transport_close(&job->transport);
    osc__launcher_close(&job->launcher);
    osc__pool_close(&job->batches);
    osc__pool_close(&job->transfers);
    osc__pool_close(&job->requests);
    if (job->alarm >= 0)
        (void)close(job->alarm);
    if (job->thread.alarm >= 0)
        (void)close(job->thread.alarm);
    pthread_mutex_destroy(&job->lock);
    free(job->contacts);
    free(job->window_by_id);
    free(job->reply);
    free(job);
}

#endif
