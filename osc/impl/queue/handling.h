/* osc/impl/queue/handling.h: runs a queue's handler on what has arrived. */
#ifndef OSC_IMPL_QUEUE_HANDLING_H
#define OSC_IMPL_QUEUE_HANDLING_H

#include "osc/impl/core/failures.h"
#include "osc/impl/queue/arrivals.h"

/* Seconds for which a call is blocked on one queue before it makes room in the others. */
#define OSC__QUEUE_STALL 1e-3

static inline bool osc__is_handling_here(const osc__queue_state *queue)
{
    return queue->is_handling && pthread_equal(queue->handling_thread, pthread_self());
}

/* Whether the calling thread is inside the handler of any queue. */
static inline bool osc__is_in_handler(osc__job *job)
{
    OSC__FOR_EACH (link, &job->queues)
        if (osc__is_handling_here(osc__queue_at(link)))
            return true;
    return false;
}

/* Returns the number of messages. */
static inline size_t osc__handle_uniform(osc__queue_state *queue, osc__arrival *arrival)
{
    const osc_handler handler = queue->handler;
    void *context = queue->context;
    const size_t each = arrival->form;
    const int source = arrival->source;

    for (const char *at = osc__arrival_data(arrival), *end = at + arrival->bytes; at != end;
         at += each)
        handler(context, &queue->queue, source, at, each);
    return arrival->bytes / each;
}

/* The same, up to the first that runs past the end; then it sets *is_malformed. */
static inline size_t osc__handle_framed(osc__queue_state *queue, osc__arrival *arrival,
                                        bool *is_malformed)
{
    const char *at = osc__arrival_data(arrival), *end = at + arrival->bytes;
    size_t count = 0;

    for (uint32_t bytes; at != end; at += osc__frame_bytes(bytes), count++) {
        memcpy(&bytes, at, sizeof bytes);
        if (OSC__UNLIKELY(osc__frame_bytes(bytes) > (size_t)(end - at)))
            break;
        queue->handler(queue->context, &queue->queue, arrival->source, at + sizeof bytes, bytes);
    }
    *is_malformed = at != end;
    return count;
}

static inline size_t osc__handle_arrival(osc__call *call, osc__queue_state *queue,
                                         osc__arrival *arrival)
{
    osc__queue_member *member = &queue->members[arrival->source];

    if (member->is_cut_off)
        return 0;
    osc__sign_off(call);
    const size_t count = arrival->form == OSC__FRAMED
                             ? osc__handle_framed(queue, arrival, &member->is_cut_off)
                             : osc__handle_uniform(queue, arrival);
    osc__hold(call);
    if (member->is_cut_off)
        osc__disconnect_as_malformed(osc__win_peer(queue->win, arrival->source));
    queue->handled_fragments += arrival->fragments;
    osc__return_credit(queue, arrival);
    return count;
}

/* Handles what is in the inbox now, and returns the number of messages. It holds the job's lock
 * before and after, but not meanwhile. */
OSC__ONE_COPY size_t osc__handle_arrivals(osc__call *call, osc__queue_state *queue)
{
    osc__list *inbox = osc__queue_inbox(queue);
    const osc__list *last = inbox->previous;
    size_t count = 0;

    if (queue->is_handling)
        return 0;
    queue->is_handling = true;
    queue->handling_thread = pthread_self();
    for (bool is_done = last == inbox; !is_done;) {
        osc__arrival *arrival = OSC__ITEM(osc__list_pop(inbox), osc__arrival, link);

        is_done = &arrival->link == last;
        count += osc__handle_arrival(call, queue, arrival);
        osc__arrival_free(call->job, arrival);
    }
    queue->is_handling = false;
    return count;
}

/* The rank that a call waits for may itself be waiting for room in another of this rank's queues,
 * whose handler cannot run now, unless another thread is running it. */
static inline void osc__make_room_in_others(osc__job *job, const osc__queue_state *queue)
{
    OSC__FOR_EACH (link, &job->queues) {
        osc__queue_state *other = osc__queue_at(link);

        if (other != queue && (!other->is_handling || osc__is_handling_here(other)))
            osc__advance_credit(other);
    }
}

/* One turn of a wait on a queue, which began at `since`. False when the call
 * has waited too long. */
static inline bool osc__queue_pause(osc__call *call, osc__queue_state *queue, double since)
{
    osc__job *job = call->job;

    if (job->queues.next != job->queues.previous && osc__now() - since > OSC__QUEUE_STALL)
        osc__make_room_in_others(job, queue);
    return osc__pause(call);
}

#endif
