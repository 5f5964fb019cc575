/* osc/impl/queue/queues.h: makes and frees queues. */
#ifndef OSC_IMPL_QUEUE_QUEUES_H
#define OSC_IMPL_QUEUE_QUEUES_H

#include "osc/impl/queue/quiescence.h"
#include "osc/impl/window/storage.h"

static inline void osc__inbox_discard(osc__job *job, osc__list *inbox)
{
    for (osc__list *link; (link = osc__list_pop(inbox)) != NULL;)
        osc__arrival_free(job, OSC__ITEM(link, osc__arrival, link));
}

/* Needs no other member: none touches this rank's memory, and late fragments are dropped. */
OSC__ONE_COPY void osc__queue_delete(osc__queue_state *queue)
{
    osc__job *job = queue->queue.job;

    for (int rank = 0; rank < queue->queue.size; rank++)
        osc__arrival_free(job, queue->members[rank].partial);
    osc__inbox_discard(job, &queue->inboxes[0]);
    osc__inbox_discard(job, &queue->inboxes[1]);
    if (queue->own_batch != NULL)
        osc__pool_give(&job->streams->batches, queue->own_batch);
    if (queue->round != NULL)
        osc__abandon_round(queue);
    osc__win_delete(queue->win);
    osc__team_release(queue->team);
    osc__list_remove(&queue->link);
    free(queue);
}

/* One block holds the state and its arrays. NULL when memory has run out. */
static inline osc__queue_state *osc__queue_block(osc__job *job, int size)
{
    osc__queue_state *queue =
        (osc__queue_state *)calloc(1, sizeof *queue + (size_t)size * sizeof(osc__queue_member) +
                                          osc__rank_set_words(size) * sizeof(uint64_t));

    if (queue == NULL)
        return NULL;
    queue->queue.engine = &job->engine;
    queue->queue.job = job;
    queue->queue.size = queue->gathering.size = size;
    queue->queue.state = queue;
    queue->members = (osc__queue_member *)(void *)(queue + 1);
    queue->gathering.words = (uint64_t *)(void *)(queue->members + size);
    osc__list_init(&queue->link);
    osc__list_init(&queue->inboxes[0]);
    osc__list_init(&queue->inboxes[1]);
    return queue;
}

/* This rank's part. It leaves what it has made in *out, even when it fails. */
static inline osc_status osc__queue_new(osc__call *call, osc_team *parent, osc__queue_state **out)
{
    osc__job *job = call->job;
    osc_team *team = osc__team_duplicate(parent);
    osc__queue_state *queue = team != NULL ? osc__queue_block(job, team->group.size) : NULL;
    osc_win_options options;

    *out = queue;
    if (queue == NULL) {
        osc__team_release(team);
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a queue of %d ranks",
                           parent->group.size);
    }
    queue->team = team;
    memset(&options, 0, sizeof options);
    OSC__TRY(osc__win_new(job, &team->group, OSC__CREATED, &options, &queue->win, &call->cause));
    queue->win->core->queue = queue;
    queue->queue.targets = osc__target_of(queue->win, 0);
    osc__list_append(&job->queues, &queue->link);
    return OSC_OK;
}

/* Collective: the members learn each other's ids for the window, unless one of them has failed. */
static inline osc_status osc__queue_join(osc__call *call, osc_team *team, osc__queue_state *queue,
                                         osc_status status)
{
    uint32_t *ids = (uint32_t *)calloc((size_t)team->group.size, sizeof *ids);

    if (status == OSC_OK && ids == NULL)
        status = OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a queue of %d ranks",
                             team->group.size);
    const osc_status verdict = osc__team_agree(call, team, status);
    status = osc__worse(status, verdict);
    if (status == OSC_OK)
        status = osc__allgather(call, team, &queue->win->core->id, ids, sizeof *ids);
    for (int rank = 0; rank < team->group.size && status == OSC_OK; rank++)
        queue->win->members[rank].window = ids[rank];
    free(ids);
    return status;
}

OSC__COLD osc_status osc__queue_create(osc__call *call, osc_team *team, osc_handler handler,
                                       void *context, osc_queue **out)
{
    osc__queue_state *queue;

    osc__hold(call);
    osc_status status = osc__queue_new(call, team, &queue);
    if (handler == NULL)
        status = OSC__REFUSE(call, OSC_ERR_ARG, "`handler` is NULL");
    if (out == NULL)
        status = OSC__REFUSE(call, OSC_ERR_ARG, "`queue` is NULL: pass the address of a handle");
    const osc_status joined = osc__queue_join(call, team, queue, status);
    status = osc__worse(status, joined);
    if (status == OSC_OK) {
        queue->handler = handler;
        queue->context = context;
        *out = &queue->queue;
    } else if (queue != NULL) {
        osc__queue_delete(queue);
    }
    return status;
}

static inline osc_status osc__queue_free(osc__call *call, osc_queue *handle)
{
    const osc_status status = osc__queue_quiesce(call, handle);

    if (status == OSC_OK || status == OSC_ERR_PEER_FAILED)
        osc__queue_delete(handle->state);
    return status;
}

/* Drops the queues that the program has left open, with their messages. */
OSC__COLD void osc__queues_close(osc__job *job)
{
    OSC__FOR_EACH (link, &job->queues) {
        if (job->settings.log >= OSC__LOG_WARN)
            (void)fprintf(stderr,
                          "osc: rank %d: osc_finalize: warning: a queue was left open, and may "
                          "have lost messages; free it with osc_queue_free\n",
                          job->transport.rank);
        osc__queue_delete(osc__queue_at(link));
    }
}

#endif
