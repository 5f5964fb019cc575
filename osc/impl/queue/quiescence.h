/* osc/impl/queue/quiescence.h: finds the moment when a queue is at rest on every member.
 *
 * This is Mattern's method of four counters. In each round the members sum the fragments that they
 * have sent and those that they have handled, and each joins a round only when it has nothing to
 * do. Suppose that as many had been handled by one round as had been sent by the next. The counts
 * only grow, so between the two rounds all that had been sent had been handled; and as every member
 * was in this call by then, none could send again. */
#ifndef OSC_IMPL_QUEUE_QUIESCENCE_H
#define OSC_IMPL_QUEUE_QUIESCENCE_H

#include "osc/impl/queue/sending.h"
#include "osc/impl/team/reductions.h"
#include "osc/impl/team/teams.h"

/* Returns once this rank has nothing to send or handle. A call that gets on does not time out. */
OSC__ONE_COPY osc_status osc__queue_work_off(osc__call *call, osc__queue_state *queue)
{
    OSC__TRY(osc__queue_send_gathered(call, queue, false));
    while (!osc__list_alone(osc__queue_inbox(queue))) {
        (void)osc__handle_arrivals(call, queue);
        OSC__TRY(osc__queue_send_gathered(call, queue, false));
        OSC__TRY(osc__check_members(call, &queue->win->group, 0));
        osc__queue_receive(call);
        call->began = 0;
    }
    return OSC_OK;
}

static inline osc_status osc__begin_round(osc__call *call, osc__queue_state *queue)
{
    queue->counts[OSC__SENT] = queue->win->stats.messages + queue->own_fragments;
    queue->counts[OSC__HANDLED] = queue->handled_fragments;
    return osc__iallreduce(call, queue->team, queue->counts, queue->counts, OSC__QUEUE_COUNTS,
                           OSC_UINT64, OSC_SUM, &queue->round);
}

/* Goes on with the round that a timeout has cut short, if there is one. */
static inline osc_status osc__run_round(osc__call *call, osc__queue_state *queue, double since)
{
    OSC__TRY(osc__queue_work_off(call, queue));
    if (queue->round == NULL)
        OSC__TRY(osc__begin_round(call, queue));
    while (queue->round->completion.pending > 0) {
        if (!osc__queue_pause(call, queue, since))
            return osc__collective_request_give_up(call, queue->round);
        OSC__TRY(osc__queue_work_off(call, queue));
    }
    return osc__collective_request_end(call, &queue->round);
}

/* For one that a failure has cut short. */
OSC__COLD void osc__abandon_round(osc__queue_state *queue)
{
    osc__collective *round = osc__collective_of(queue->round);

    if (queue->round->completion.pending > 0)
        osc__team_abandon_calls(queue->team->state);
    osc__list_remove(&round->link);
    osc__collective_free(round);
}

static inline osc_status osc__queue_quiesce(osc__call *call, osc_queue *handle)
{
    osc__queue_state *queue = handle->state;
    const double since = osc__now();

    osc__hold(call);
    if (queue->is_handling)
        return OSC__REFUSE(call, OSC_ERR_SYNC, "a handler cannot wait for its own queue");
    if (!queue->is_quiescing)
        queue->handled_before = UINT64_MAX;
    for (queue->is_quiescing = true;; queue->handled_before = queue->counts[OSC__HANDLED]) {
        osc_status status = osc__run_round(call, queue, since);

        if (status == OSC_ERR_NO_MEMORY && handle->size > 1)
            status = osc__leave_job(call, osc__group_next_peer(call->job, &queue->team->group));
        if (status == OSC_ERR_PEER_FAILED)
            queue->is_quiescing = false; /* the survivors may go on sending to each other */
        OSC__TRY(status);
        if (queue->counts[OSC__SENT] == queue->handled_before)
            break;
        call->began = 0; /* every member has been heard from */
    }
    queue->is_quiescing = false;
    queue->phase ^= 1; /* to the inbox with what faster members have sent since their return */
    return OSC_OK;
}

#endif
