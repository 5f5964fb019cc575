/* osc/impl/stream/origin/completion.h: waits until the operations on a channel are complete, and
 * tracks which channels have any that are not. */
#ifndef OSC_IMPL_STREAM_ORIGIN_COMPLETION_H
#define OSC_IMPL_STREAM_ORIGIN_COMPLETION_H

#include "osc/impl/stream/origin/submit.h"

static inline bool osc__channel_is_idle(const osc__channel *channel)
{
    const osc__rdma_link *link = channel->rdma;

    return osc__channel_is_served(channel) && osc__list_alone(&channel->outgoing) &&
           (link == NULL ||
            (link->spent == link->spent_when_flushed && link->reaped == link->issued));
}

/* Other threads may have added operations since the caller's were complete. */
static inline void osc__mark_idle_if_so(osc__channel *channel)
{
    if (!channel->peer->dead && !osc__channel_is_idle(channel))
        return;
    osc__channel_trim(channel);
    osc__list_remove(&channel->deferred_link);
    channel->is_held_back = false;
    osc__target_set_idle(channel->win, channel->rank);
}

/* One channel of the job keeps its batch, if it has used it since its last flush. */
static inline bool osc__keep_batch(osc__channel *channel)
{
    osc__stream_layer *streams = channel->win->job->streams;
    osc__batch *batch = OSC__PEEK(osc__target_of(channel->win, channel->rank)->batch);

    if (batch == NULL || batch->shipped == (char *)(batch + 1))
        return false;
    osc__batch_init(batch, channel->capacity, batch->eager_limit);
    if (streams->lingering != NULL && streams->lingering != channel)
        osc__mark_idle_if_so(streams->lingering);
    streams->lingering = channel;
    return true;
}

static inline bool osc__keep_link(osc__channel *channel)
{
    const osc__rdma_link *link = OSC__PEEK(osc__target_of(channel->win, channel->rank)->rdma);

    if (link == NULL || link->spent == channel->spent_when_kept)
        return false;
    channel->spent_when_kept = link->spent;
    osc__channel_trim(channel);
    return true;
}

/* Programs alternate operations with flushes. So a channel that has been flushed keeps its gates
 * open and stays busy, until a flush finds nothing new in it. */
static inline bool osc__linger(osc__channel *channel)
{
    if (!osc__channel_is_idle(channel) || !(osc__keep_batch(channel) || osc__keep_link(channel)))
        return false;
    osc__list_remove(&channel->deferred_link);
    channel->is_held_back = false;
    channel->operations_when_idle = osc__operations_so_far(channel->win);
    if (channel->rdma != NULL)
        osc__channel_open_gates(channel);
    return true;
}

/* Waits until what goes round the stream has taken effect. For a lost peer, that is until it has
 * been declared dead. */
static inline osc_status osc__finish_rdma(osc__call *call, osc__channel *channel)
{
    while (channel->rdma != NULL &&
           !(osc__list_alone(&channel->outgoing) && osc__rdma_is_flushed(channel)))
        OSC__TRY(osc__pause_on_channel(call, channel));
    return OSC_OK;
}

/* Sets going all that completion needs, if it can without waiting. */
static inline bool osc__hasten(osc__channel *channel, osc__flush_kind how)
{
    if (how == OSC__LOCALLY && osc__channel_is_done_locally(channel))
        return true;
    if (!osc__list_alone(&channel->outgoing))
        return false;
    if (how == OSC__LOCALLY) {
        osc__channel_ship_gathered(channel);
        return osc__batch_unshipped(channel->open) == 0;
    }
    if (channel->rdma != NULL)
        osc__rdma_begin_flush(channel);
    return osc__channel_ask_for_answer(channel);
}

/* `sent` and `issued` are the counts of when the wait began. */
static inline bool osc__is_complete(osc__channel *channel, osc__flush_kind how, uint32_t sent,
                                    uint64_t issued)
{
    const bool is_served = !osc__is_behind(channel->served, sent);

    if (channel->rdma != NULL && !osc__rdma_reap(channel, issued))
        return false;
    if (how != OSC__LOCALLY)
        return is_served;
    /* The second way ends the wait even if other threads keep adding operations. */
    return !channel->peer->broken && (osc__channel_is_done_locally(channel) ||
                                      (is_served && osc__batch_unshipped(channel->open) == 0));
}

static inline osc_status osc__await_completion(osc__call *call, osc__channel *channel,
                                               osc__flush_kind how)
{
    osc_status status = osc__check_alive(call, channel->win, channel->rank);

    while (status == OSC_OK && !osc__hasten(channel, how))
        status = osc__pause_on_channel(call, channel);
    const uint32_t sent = channel->sent;
    const uint64_t issued = channel->rdma != NULL ? channel->rdma->issued : 0;
    while (status == OSC_OK && !osc__is_complete(channel, how, sent, issued))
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
