/* osc/impl/stream/origin/completion.h: waits until the operations on a channel are complete, and
 * tracks which channels have any that are not. */
#ifndef OSC_IMPL_STREAM_ORIGIN_COMPLETION_H
#define OSC_IMPL_STREAM_ORIGIN_COMPLETION_H

#include "osc/impl/core/wait.h"
#include "osc/impl/stream/origin/replies.h"
#include "transports/rdma.h"

/* Takes the job's lock. */
static inline osc_status osc__channel_to(osc__call *call, osc_win *win, int rank,
                                         osc__channel **channel)
{

    osc__hold(call);
    if (OSC__UNLIKELY(win->members[rank].channel == NULL))
        win->members[rank].channel = osc__channel_make(win, rank);
    *channel = win->members[rank].channel;
    if (*channel == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a channel to rank %d", rank);
    return OSC_OK;
}

/* A target also sits on fragments while it has not granted their lock, or posted. */
static inline osc_status osc__pause_on_channel(osc__call *call, const osc__channel *channel)
{
    const char *deed = !osc__list_alone(&channel->deferred_link) ? "grant its lock"
                       : channel->win->access == OSC__STARTED
                           ? "call osc_post, or to apply this rank's operations"
                           : "apply this rank's operations";

    return osc__pause_on(call, channel->win, channel->rank, deed);
}

/* The channel to `rank`, once it may send. */
OSC__ONE_COPY osc_status osc__await_channel(osc__call *call, osc_win *win, int rank,
                                            osc__channel **channel)
{
    OSC__TRY(osc__channel_to(call, win, rank, channel));
    while (OSC__UNLIKELY(!osc__channel_is_ready(*channel)))
        OSC__TRY(osc__pause_on_channel(call, *channel));
    return OSC_OK;
}

/* The channel is ready. */
static inline osc_status osc__make_room_for(osc__call *call, osc__channel *channel,
                                            osc__record record)
{
    if (osc__channel_make_room(channel, osc__record_room(record)))
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a fragment of %zu bytes",
                       channel->capacity);
}

static inline void osc__mark_busy(const osc__channel *channel)
{
    osc__target_set_busy(channel->win, channel->rank);
}

/* Gathers a record that holds back those after it, until the target lets it pass. */
static inline osc_status osc__gather_barrier(osc__call *call, osc_win *win, int rank,
                                             osc__record record, osc__channel **channel)
{
    OSC__TRY(osc__await_channel(call, win, rank, channel));
    OSC__TRY(osc__make_room_for(call, *channel, record));
    OSC__RELEASE((*channel)->open->tail, osc__record_write((*channel)->open->tail, record));
    osc__mark_busy(*channel);
    return OSC_OK;
}

static inline bool osc__channel_is_idle(const osc__channel *channel)
{
    return channel->served == channel->sent && channel->outgoing == NULL &&
           osc__batch_unshipped(channel->open) == 0 && !channel->rdma_unflushed &&
           channel->flushing.pending == 0;
}

/* Other threads may have added operations since the caller's were complete. */
static inline void osc__mark_idle_if_so(osc__channel *channel)
{
    if (!channel->peer->dead && !osc__channel_is_idle(channel))
        return;
    osc__channel_trim(channel);
    osc__list_remove(&channel->deferred_link);
    osc__target_set_idle(channel->win, channel->rank);
}

/* Programs alternate operations with flushes. So the channel that was flushed last keeps its gate
 * open and stays busy, until a flush finds nothing new in it. */
static inline bool osc__linger(osc__channel *channel)
{
    osc__job *job = channel->win->job;
    osc__batch *batch = OSC__PEEK(osc__target_of(channel->win, channel->rank)->batch);

    if (batch == NULL || batch->shipped == (char *)(batch + 1) || !osc__channel_is_idle(channel))
        return false;
    osc__batch_init(batch, channel->capacity, batch->eager_limit);
    osc__list_remove(&channel->deferred_link);
    if (job->streams->lingering != NULL && job->streams->lingering != channel)
        osc__mark_idle_if_so(job->streams->lingering);
    job->streams->lingering = channel;
    return true;
}

static inline void osc__begin_rdma_flush(osc__channel *channel)
{
    if (channel->rdma_unflushed)
        osc__rdma_flush(channel->peer, &channel->flushing);
    channel->rdma_unflushed = false;
    channel->posted_op = OSC_NO_OP;
}

/* A lost peer lowers the completion counters too, so these waits go on until it has been declared
 * dead. */
static inline osc_status osc__finish_rdma(osc__call *call, osc__channel *channel)
{
    osc__begin_rdma_flush(channel);
    while (channel->flushing.pending > 0 || channel->peer->broken)
        OSC__TRY(osc__pause_on_channel(call, channel));
    return OSC_OK;
}

/* Sets going all that completion needs, if it can without waiting. */
static inline bool osc__hasten(osc__channel *channel, osc__flush_kind how)
{
    const bool remotely = how != OSC__LOCALLY;

    if (!remotely && osc__channel_is_done_locally(channel))
        return true;
    if (remotely)
        osc__begin_rdma_flush(channel);
    if (channel->outgoing != NULL)
        return false;
    if (osc__batch_unshipped(channel->open) == 0 &&
        !(remotely && channel->asked != channel->sent && channel->served != channel->sent))
        return true;
    if (!osc__channel_has_credit(channel))
        return false;
    osc__channel_ship(channel, NULL, remotely ? OSC__ANSWER : 0);
    return true;
}

/* `goal` is what had been sent when the wait began. */
static inline bool osc__is_complete(const osc__channel *channel, osc__flush_kind how, uint32_t goal)
{
    const bool is_served = !osc__is_behind(channel->served, goal);
    const bool has_rdma = channel->win->members[channel->rank].has_rdma;

    if (how != OSC__LOCALLY)
        return is_served && !(has_rdma && (channel->flushing.pending > 0 || channel->peer->broken));
    /* The second way ends the wait even if other threads keep adding operations. */
    return !channel->peer->broken &&
           (osc__channel_is_done_locally(channel) ||
            (is_served && !has_rdma && osc__batch_unshipped(channel->open) == 0));
}

static inline osc_status osc__await_completion(osc__call *call, osc__channel *channel,
                                               osc__flush_kind how)
{
    osc_status status = osc__check_alive(call, channel->win, channel->rank);

    while (status == OSC_OK && !osc__hasten(channel, how))
        status = osc__pause_on_channel(call, channel);
    const uint32_t goal = channel->sent;
    while (status == OSC_OK && !osc__is_complete(channel, how, goal))
        status = osc__pause_on_channel(call, channel);
    /* Only remote completion leaves nothing on its way that could yet be refused. */
    if (status == OSC_ERR_PEER_FAILED ||
        (status == OSC_OK && how != OSC__LOCALLY && !osc__linger(channel)))
        osc__mark_idle_if_so(channel);
    return status;
}

OSC__COLD osc_status osc__explain_refusal(osc__call *call, const osc__verdict *refusal, int rank)
{
    const osc_status status = refusal->status;

    if (status == OSC_ERR_PEER_FAILED)
        return OSC__REFUSE(call, status,
                           "the rank that held rank %d's lock exclusively has died, so the data "
                           "there may be half written",
                           rank);
    if (status == OSC_ERR_RANGE)
        return OSC__REFUSE(call, status,
                           "an operation on %llu bytes at address %#llx was dropped, as they are "
                           "not all attached to rank %d's window",
                           (unsigned long long)refusal->bytes, (unsigned long long)refusal->offset,
                           rank);
    return OSC__REFUSE(call, status, "rank %d dropped an operation with a long datatype: %s", rank,
                       osc_status_string(status));
}

static inline osc_status osc__report_refusal(osc__call *call, osc__channel *channel)
{
    if (OSC__LIKELY(channel->refusal.status == OSC_OK))
        return OSC_OK;
    const bool is_stale = channel->has_withdrawn && channel->refusal.status == OSC_ERR_PEER_FAILED;
    const osc_status status =
        is_stale ? OSC_OK : osc__explain_refusal(call, &channel->refusal, channel->rank);
    channel->refusal.status = OSC_OK;
    return status;
}

/* Completes this rank's operations on one target. */
static inline osc_status osc__finish(osc__call *call, osc_win *win, int rank, osc__flush_kind how)
{
    osc__channel *channel = win->members[rank].channel;

    if (channel == NULL || (!osc__rank_set_has(&win->core->busy, rank) && !call->holds_lock))
        return osc__check_alive(call, win, rank);
    osc__hold(call);
    if (osc__rank_set_has(&win->core->busy, rank))
        OSC__TRY(osc__await_completion(call, channel, how));
    else
        OSC__TRY(osc__check_alive(call, win, rank));
    return osc__report_refusal(call, channel);
}

/* Completes them on every target, and reports one that died after this epoch had used it. */
OSC__ONE_COPY osc_status osc__finish_all(osc__call *call, osc_win *win, osc__flush_kind how)
{
    osc_status status = OSC_OK;

    if (win->core->busy.count > 0)
        osc__hold(call);
    if (win->core->busy.count > 1) {
        OSC__FOR_EACH_RANK (rank, &win->core->busy)
            (void)osc__hasten(win->members[rank].channel, how);
    }
    OSC__FOR_EACH_RANK (rank, &win->core->busy) {
        status = osc__worse(status, osc__finish(call, win, rank, how));
        if (status == OSC_ERR_TIMEOUT)
            return status;
    }
    if (OSC__UNLIKELY(OSC__PEEK(win->core->has_failed_peer))) {
        OSC__FOR_EACH_RANK (rank, &win->admitted)
            status = osc__worse(status, osc__check_alive(call, win, rank));
    }
    return status;
}

/* Whether an epoch on `rank` can end with its last message unanswered: nothing can overtake that
 * message, and the target has nothing to refuse. */
static inline bool osc__needs_no_answer(const osc_win *win, int rank)
{
    return win->core->flavour != OSC__DYNAMIC && !win->members[rank].has_rdma;
}

#endif
