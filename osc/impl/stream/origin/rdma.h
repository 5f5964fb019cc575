/* osc/impl/stream/origin/rdma.h: the engine's side of a channel's rdma link: it reaps requests,
 * renews the allowance, and holds UCX's operations back until the target has given its lock or its
 * post. Nothing here blocks. */
#ifndef OSC_IMPL_STREAM_ORIGIN_RDMA_H
#define OSC_IMPL_STREAM_ORIGIN_RDMA_H

#include "osc/impl/stream/origin/pieces.h"

/* A local shortage is not the peer's failure. */
OSC__COLD void osc__rdma_fail(osc__channel *channel, ucs_status_t reason)
{
    if (reason == UCS_ERR_NO_MEMORY)
        osc__peer_disconnect_for_memory(channel->peer);
    else
        osc__peer_break(channel->peer, OSC__PEER_GONE);
}

/* True once the first `issued` requests are complete. */
OSC__ONE_COPY bool osc__rdma_reap(osc__channel *channel, uint64_t issued)
{
    osc__rdma_link *link = channel->rdma;

    for (; link->reaped < link->issued; link->reaped++) {
        void *handle = link->requests[link->reaped % OSC__RDMA_REQUESTS].handle;
        const ucs_status_t outcome = ucp_request_check_status(handle);

        if (outcome == UCS_INPROGRESS)
            break;
        ucp_request_free(handle);
        if (outcome != UCS_OK)
            osc__rdma_fail(channel, outcome);
    }
    OSC__FOR_EACH (waiting, &channel->in_ucx) {
        osc__transfer *transfer = OSC__ITEM(waiting, osc__transfer, link);

        if (transfer->issued > link->reaped)
            break;
        osc__transfer_end(channel, transfer);
    }
    return link->reaped >= issued && !channel->peer->broken;
}

OSC__ONE_COPY void osc__rdma_begin_flush(osc__channel *channel)
{
    if (!channel->peer->broken && !osc__rdma_flush(channel->rdma))
        osc__rdma_fail(channel, UCS_ERR_IO_ERROR);
}

/* True once all that UCX has been given for the target has taken effect there. */
static inline bool osc__rdma_is_flushed(osc__channel *channel)
{
    if (channel->rdma == NULL || channel->rdma->allowed == 0)
        return true;
    osc__rdma_begin_flush(channel);
    return osc__rdma_reap(channel, channel->rdma->issued_when_flushed);
}

/* The first allowance waits for its own flush, which connects the endpoint. Until then UCX would
 * put off registering a buffer, and a failure to do so would look like the peer's. */
static inline bool osc__rdma_renew(osc__channel *channel)
{
    osc__rdma_link *link = channel->rdma;

    if (link->spent == 0) {
        link->spent++;
        osc__rdma_begin_flush(channel);
        channel->allowance_end = link->issued;
    }
    if (!osc__rdma_reap(channel, channel->allowance_end))
        return false;
    osc__rdma_begin_flush(channel);
    channel->allowance_end = link->issued;
    link->allowed = link->spent + OSC__RDMA_ALLOWANCE;
    return !channel->peer->broken;
}

/* Whether UCX may be given an operation now. If not, this sets going what that needs. */
OSC__ONE_COPY bool osc__rdma_is_ready(osc__channel *channel)
{
    if (channel->is_held_back &&
        !(osc__channel_ask_for_answer(channel) && osc__channel_is_served(channel)))
        return false;
    channel->is_held_back = false;
    return !channel->peer->broken &&
           (channel->rdma->spent < channel->rdma->allowed || osc__rdma_renew(channel));
}

static inline bool osc__rdma_retry(osc__task *task)
{
    osc__channel *channel = OSC__ITEM(task, osc__channel, retry);
    const uint64_t reaped = channel->rdma->reaped;

    (void)osc__rdma_reap(channel, 0);
    return osc__channel_pump(channel) || channel->rdma->reaped != reaped;
}

/* Whether UCX has lately refused a buffer that overlaps this one. It would again, and say so each
 * time. */
static inline bool osc__was_refused(const osc__stream_layer *streams, uintptr_t start, size_t bytes)
{
    for (size_t i = 0; i < osc__min(streams->refusals, OSC__LENGTH(streams->refused)); i++)
        if (start < streams->refused[i].end && streams->refused[i].start < start + bytes)
            return true;
    return false;
}

/* A card cannot register memory that is read-only, or past the limit on locked memory. */
OSC__COLD void osc__note_refusal(osc__job *job, uintptr_t start, size_t bytes)
{
    osc__stream_layer *streams = job->streams;
    const osc__range range = {start, start + bytes};

    if (streams->refusals == 0 && job->settings.log >= OSC__LOG_WARN)
        (void)fprintf(
            stderr,
            "osc: rank %d: warning: UCX cannot use a buffer of %zu bytes, so such buffers go by "
            "message, which is slower. Unless it is read-only, raise ulimit -l\n",
            job->transport.rank, bytes);
    streams->refused[streams->refusals++ % OSC__LENGTH(streams->refused)] = range;
    job->gates.longest_copy = osc__min(job->gates.longest_copy, bytes - 1);
}

/* A put or a get. One that UCX cannot take goes by message instead, where a lost peer shows too. */
static inline bool osc__advance_copy(osc__channel *channel, osc__transfer *transfer)
{
    const osc__plan *plan = &transfer->plan;
    const uintptr_t local = plan->action == OSC__PUT ? plan->source.start : plan->result.start;
    osc__job *job = channel->win->job;
    const uint64_t issued = channel->rdma->issued;

    if (!osc__rdma_is_ready(channel))
        return false;
    if (osc__channel_is_locked_out(channel) || osc__was_refused(job->streams, local, plan->bytes))
        return osc__begin_pieces(channel, transfer);
    if (!osc__rdma_copy(channel->rdma, plan->action, plan->remote.start, (const void *)local,
                        (void *)local, plan->bytes)) {
        if (!channel->peer->broken)
            osc__note_refusal(job, local, plan->bytes);
        return osc__begin_pieces(channel, transfer);
    }
    transfer->issued = channel->rdma->issued != issued ? channel->rdma->issued : 0;
    return true;
}

/* A notification of its own, which follows whatever went round the stream. */
static inline bool osc__advance_notice(osc__channel *channel, osc__transfer *transfer)
{
    if (!osc__rdma_is_flushed(channel) || !osc__channel_has_credit(channel))
        return false;
    osc__channel_notify(channel, transfer->plan.counter, false);
    return true;
}

/* For a target that will never answer. UCX releases each request when it is done with it. */
static inline void osc__rdma_abandon(osc__channel *channel)
{
    osc__rdma_link *link = channel->rdma;

    channel->has_strays |= link->reaped < link->issued;
    while (link->reaped < link->issued)
        ucp_request_free(link->requests[link->reaped++ % OSC__RDMA_REQUESTS].handle);
    (void)osc__rdma_reap(channel, 0);
    osc__job_set_retry(channel->win->job, &channel->retry, false);
}

#endif
