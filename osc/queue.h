/* osc/queue.h: small messages that run a handler at their target, gathered into large ones.
 *
 * A rank holds a batch for each rank that it is writing to, and from each that writes to it at most
 * 2 MiB (256 KiB from a rank of its own host) beside the latest batch or long message. Two things
 * may pass that bound, since waiting could deadlock: what handlers send, and what arrives on one
 * queue while the rank is blocked on another. */
#ifndef OSC_QUEUE_H
#define OSC_QUEUE_H

#include "osc/impl/inline/queue.h"

/* Collective. One thread uses a queue at a time. The queue may outlive the team. */
OSC__API osc_status osc_queue_create(osc_team *team, osc_handler handler, void *context,
                                     osc_queue **queue)
{
    return OSC__TO_ENGINE(team, queue_create, team, handler, context, queue);
}

/* Copies a message of 0 bytes to 16 MiB for `rank`, which may be this one. Messages from one rank
 * to another are handled once each, in order. They leave when a batch is full, in the calls below,
 * or after a short delay. While the target has no room this runs handlers and waits, so a flood
 * takes bounded memory; inside a handler it never waits. A call that fails has sent nothing. */
OSC__API_INLINE osc_status osc_queue_send(osc_queue *queue, int rank, const void *data,
                                          size_t bytes)
{
    if (OSC__LIKELY(osc__try_send(queue, rank, data, bytes)))
        return OSC_OK;
    return osc__send_by_engine(__func__, queue, rank, data, bytes);
}

/* Sends what is gathered, and runs the handler on what has arrived. `handled` may be NULL. It waits
 * for nobody, so it reports a death only if it had messages for the dead rank. */
OSC__API osc_status osc_queue_poll(osc_queue *queue, size_t *handled)
{
    return OSC__TO_ENGINE(queue, queue_poll, queue, handled);
}

/* Collective. Returns once every message that any member sent before its call has been handled, and
 * so have those that handlers sent meanwhile. None that a member sends after its own return is
 * handled here before this returns. The queue can then be used again. After a timeout, repeat the
 * call before sending more. */
OSC__API osc_status osc_queue_quiesce(osc_queue *queue)
{
    return OSC__TO_ENGINE(queue, queue_quiesce, queue);
}

/* Collective. Quiesces, then frees. A member's death is reported, and the queue is freed all the
 * same; after a timeout it is not. */
OSC__API osc_status osc_queue_free(osc_queue *queue)
{
    return OSC__TO_ENGINE(queue, queue_free, queue);
}

#endif
