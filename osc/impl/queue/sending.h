/* osc/impl/queue/sending.h: osc_queue_send where its fast path does not do, and osc_queue_poll. */
#ifndef OSC_IMPL_QUEUE_SENDING_H
#define OSC_IMPL_QUEUE_SENDING_H

#include "osc/impl/queue/handling.h"
#include "osc/impl/stream/origin/completion.h"

/* After a death the other members may have freed the queue, so a send then waits for room for only
 * so many seconds. */
#define OSC__ROOM_PATIENCE 2.0

/* A change of size cuts a uniform batch short, so this many are framed before the next try. */
enum { OSC__FRAMED_BATCHES = 64 };

static inline bool osc__is_own_rank(const osc__queue_state *queue, int rank)
{
    return rank == queue->win->group.rank;
}

/* NULL if none is open. */
static inline osc__batch *osc__queue_batch(const osc__queue_state *queue, int rank)
{
    const osc__channel *channel = queue->win->members[rank].channel;

    return osc__is_own_rank(queue, rank) ? queue->own_batch
           : channel != NULL             ? channel->open
                                         : NULL;
}

static inline size_t osc__queue_capacity(const osc__queue_state *queue, int rank)
{
    const size_t capacity =
        osc__is_own_rank(queue, rank)
            ? osc__min(queue->win->job->settings.options.fragment_size, OSC__RING_FRAGMENT)
            : queue->win->members[rank].channel->capacity;

    return capacity - capacity % sizeof(osc__reply_slot);
}

static inline uint8_t osc__queue_flags(const osc__queue_state *queue, size_t words)
{
    return (uint8_t)(words << OSC__FORM_SHIFT | (queue->phase != 0 ? OSC__ODD_PHASE : 0));
}

/* False when memory has run out, as for the next two. */
static inline bool osc__send_to_self(osc__queue_state *queue, size_t form, const char *data,
                                     size_t bytes)
{
    osc__arrival *arrival = osc__arrival_make(queue->win->job, queue->win->group.rank, form, bytes);

    if (arrival == NULL)
        return false;
    osc__arrival_fill(arrival, data, bytes);
    osc__list_append(osc__queue_inbox(queue), &arrival->link);
    queue->own_fragments++;
    return true;
}

/* Sends the open batch, with or without credit, and gives its buffer back. */
OSC__ONE_COPY bool osc__queue_close_batch(osc__queue_state *queue, int rank)
{
    osc__batch *batch = osc__queue_batch(queue, rank);
    const size_t bytes = osc__batch_unshipped(batch);

    if (batch != NULL && osc__is_own_rank(queue, rank)) {
        if (!osc__send_to_self(queue, queue->queue.targets[rank].disp_unit, batch->shipped, bytes))
            return false;
        osc__shut_batch_gate(queue->win, rank);
        osc__pool_give(&queue->win->job->streams->batches, batch);
        queue->own_batch = NULL;
    } else if (batch != NULL) {
        if (bytes > 0)
            osc__channel_ship(queue->win->members[rank].channel, NULL, 0);
        osc__channel_close_batch(queue->win->members[rank].channel);
    }
    osc__rank_set_remove(&queue->gathering, rank);
    return true;
}

/* Opens a batch in the best form for a message of `bytes`. */
static inline bool osc__queue_open_batch(osc__queue_state *queue, int rank, size_t bytes)
{
    osc__queue_member *member = &queue->members[rank];
    const bool is_uniform = member->framed_batches == 0 && bytes % OSC__MESSAGE_WORD == 0 &&
                            bytes <= OSC__LONGEST_UNIFORM;
    const size_t form = is_uniform ? bytes : (size_t)OSC__FRAMED;
    osc__channel *channel = queue->win->members[rank].channel;

    if (osc__is_own_rank(queue, rank)) {
        queue->own_batch = (osc__batch *)osc__pool_take(&queue->win->job->streams->batches);
        if (queue->own_batch == NULL)
            return false;
        osc__batch_init(queue->own_batch, osc__queue_capacity(queue, rank), 0);
    } else {
        if (!osc__channel_make_room(channel, channel->capacity))
            return false;
        channel->flags = osc__queue_flags(queue, form / OSC__MESSAGE_WORD);
    }
    member->framed_batches -= member->framed_batches > 0;
    queue->queue.targets[rank].disp_unit = form;
    osc__rank_set_add(&queue->gathering, rank);
    return true;
}

/* All parts leave at once, so that no handler's message can come between them. */
static inline bool osc__send_long_message(osc__queue_state *queue, int rank, const char *data,
                                          size_t bytes)
{
    osc__channel *channel = queue->win->members[rank].channel;
    const uint32_t size = (uint32_t)bytes;

    if (osc__is_own_rank(queue, rank))
        return osc__send_to_self(queue, bytes, data, bytes);
    const size_t most = osc__peer_has_ring(channel->peer) ? 2 * (size_t)OSC__LARGEST_RING_PIECE
                                                          : (size_t)OSC__LENT_PIECE;
    channel->flags = osc__queue_flags(queue, OSC__LONG_PART);
    for (size_t done = 0; done < bytes; done += most) {
        const size_t part = osc__min(bytes - done, most);
        const osc__shipment shipment = osc__channel_load(channel, sizeof size + part, 0, 0);

        if (shipment.rest == NULL) /* the peer is lost, and later calls say so */
            break;
        memcpy(shipment.rest, &size, sizeof size);
        osc__copy(shipment.rest + sizeof size, data + done, part);
        osc__send_commit(channel->peer, shipment.bytes);
    }
    return true;
}

/* Adds the message to the open batch, if that takes it, and lets the next go inline. */
static inline bool osc__queue_gather(osc__queue_state *queue, int rank, const void *data,
                                     size_t bytes)
{
    osc__batch *batch = osc__queue_batch(queue, rank);

    if (batch == NULL ||
        !osc__batch_add_message(batch, queue->queue.targets[rank].disp_unit, data, bytes))
        return false;
    if (!queue->win->job->sees_every_call)
        OSC__POKE(queue->queue.targets[rank].batch, batch);
    return true;
}

static inline bool osc__is_long_message(const osc__queue_state *queue, int rank, size_t bytes)
{
    return osc__frame_bytes(bytes) > osc__queue_capacity(queue, rank);
}

/* Sends the open batch, and the message after it. */
static inline osc_status osc__send_after_batch(osc__call *call, osc__queue_state *queue, int rank,
                                               const void *data, size_t bytes)
{
    const size_t form = queue->queue.targets[rank].disp_unit;

    if (osc__queue_batch(queue, rank) != NULL && form != OSC__FRAMED && form != bytes)
        queue->members[rank].framed_batches = OSC__FRAMED_BATCHES;
    if (osc__queue_close_batch(queue, rank) &&
        (osc__is_long_message(queue, rank, bytes)
             ? osc__send_long_message(queue, rank, (const char *)data, bytes)
             : osc__queue_open_batch(queue, rank, bytes) &&
                   osc__queue_gather(queue, rank, data, bytes)))
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a message of %zu bytes", bytes);
}

static inline osc_status osc__await_room(osc__call *call, osc__queue_state *queue, int rank)
{
    const osc__channel *channel = queue->win->members[rank].channel;
    const double since = osc__now();

    while (!osc__channel_has_credit(channel)) {
        OSC__TRY(osc__check_alive(call, queue->win, rank));
        if (OSC__UNLIKELY(call->job->deaths > 0) && osc__now() - since > OSC__ROOM_PATIENCE)
            OSC__TRY(osc__check_members(call, &queue->win->group, 0));
        osc__peer_watch(channel->peer);
        (void)osc__handle_arrivals(call, queue);
        if (!osc__channel_has_credit(channel) && !osc__queue_pause(call, queue, since))
            return osc__give_up(call, rank,
                                "make room in its full queue, with osc_queue_poll or "
                                "osc_queue_quiesce");
    }
    return OSC_OK;
}

/* Handlers run first, and may reuse the program's buffer. So the message waits as a copy. */
static inline osc_status osc__send_when_room(osc__call *call, osc__queue_state *queue, int rank,
                                             const void *data, size_t bytes)
{
    char *copy = (char *)malloc(bytes + 1);

    if (copy == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a message of %zu bytes", bytes);
    if (bytes > 0)
        memcpy(copy, data, bytes);
    osc_status status = osc__await_room(call, queue, rank);
    if (status == OSC_OK)
        status = osc__send_after_batch(call, queue, rank, copy, bytes);
    free(copy);
    return status;
}

static inline osc_status osc__check_message(osc__call *call, osc__queue_state *queue, int rank,
                                            const void *data, size_t bytes)
{
    OSC__TRY(osc__check_rank(call, &queue->win->group, rank));
    if (bytes > OSC__LONGEST_MESSAGE)
        return OSC__REFUSE(call, OSC_ERR_LIMIT,
                           "a message of %zu bytes is over the limit of 16 MiB: send it in parts",
                           bytes);
    if (data == NULL && bytes > 0)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`data` is NULL, but `bytes` is %zu", bytes);
    OSC__TRY(osc__check_alive(call, queue->win, rank));
    if (queue->is_quiescing && !queue->is_handling)
        return OSC__REFUSE(call, OSC_ERR_SYNC,
                           "osc_queue_quiesce did not finish: repeat it before sending more");
    return OSC_OK;
}

/* Takes in what has reached this process. */
OSC__ONE_COPY void osc__queue_receive(osc__call *call)
{
    call->has_polled = true;
    for (int polls = 0; polls < OSC__CATCH_UP_POLLS && osc__job_poll(call->job); polls++)
        continue;
}

/* Whoever sends a batch also handles those that have come, while they are still in the cache. */
static inline osc_status osc__queue_send(osc__call *call, osc_queue *handle, int rank,
                                         const void *data, size_t bytes)
{
    osc__queue_state *queue = handle->state;
    osc__channel *channel = NULL;

    osc__hold(call);
    OSC__TRY(osc__check_message(call, queue, rank, data, bytes));
    if (!osc__is_own_rank(queue, rank))
        OSC__TRY(osc__channel_to(call, queue->win, rank, &channel));
    if (osc__queue_gather(queue, rank, data, bytes))
        return OSC_OK;
    if ((osc__queue_batch(queue, rank) == NULL && !osc__is_long_message(queue, rank, bytes)) ||
        osc__is_in_handler(call->job))
        return osc__send_after_batch(call, queue, rank, data, bytes);
    if (channel != NULL && !osc__channel_has_credit(channel))
        return osc__send_when_room(call, queue, rank, data, bytes);
    OSC__TRY(osc__send_after_batch(call, queue, rank, data, bytes));
    if (channel != NULL)
        osc__queue_receive(call);
    (void)osc__handle_arrivals(call, queue);
    return OSC_OK;
}

/* Sends the open batches: all of them, or those that have credit. */
OSC__ONE_COPY osc_status osc__queue_send_gathered(osc__call *call, osc__queue_state *queue,
                                                  bool needs_credit)
{
    osc_status status = OSC_OK;

    OSC__FOR_EACH_RANK (rank, &queue->gathering) {
        const osc__channel *channel = queue->win->members[rank].channel;

        if (osc__member_is_dead(queue->win, rank)) {
            if (osc__batch_unshipped(osc__queue_batch(queue, rank)) > 0)
                status = osc__check_alive(call, queue->win, rank);
        } else if (needs_credit && channel != NULL && !osc__channel_has_credit(channel)) {
            continue;
        }
        if (!osc__queue_close_batch(queue, rank))
            status = OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for this rank's own messages");
    }
    return status;
}

/* What the handlers send leaves at once too, as somebody may be waiting for an answer. */
static inline osc_status osc__queue_poll(osc__call *call, osc_queue *handle, size_t *handled)
{
    osc__queue_state *queue = handle->state;

    osc__hold(call);
    const osc_status status = osc__queue_send_gathered(call, queue, true);
    osc__poll_once(call);
    const size_t count = osc__handle_arrivals(call, queue);
    if (handled != NULL)
        *handled = count;
    return count > 0 ? osc__worse(status, osc__queue_send_gathered(call, queue, true)) : status;
}

#endif
