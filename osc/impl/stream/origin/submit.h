/* osc/impl/stream/origin/submit.h: how a call hands work to a channel, and when it must wait for
 * room. */
#ifndef OSC_IMPL_STREAM_ORIGIN_SUBMIT_H
#define OSC_IMPL_STREAM_ORIGIN_SUBMIT_H

#include "osc/impl/core/memory/directory.h"
#include "osc/impl/core/wait.h"
#include "osc/impl/stream/origin/storage.h"

/* Transfers that a channel holds, at a few KiB each. So many operations after a flush never wait.
 */
enum { OSC__MOST_TRANSFERS = 1024 };

/* Takes the job's lock. */
OSC__ONE_COPY osc_status osc__channel_to(osc__call *call, osc_win *win, int rank,
                                         osc__channel **channel)
{
    osc__hold(call);
    if (OSC__UNLIKELY(win->members[rank].channel == NULL)) {
        OSC__TRY(osc__member_open(call, win, rank));
        win->members[rank].channel = osc__channel_make(win, rank);
    }
    *channel = win->members[rank].channel;
    if (*channel == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a channel to rank %d", rank);
    return OSC_OK;
}

/* A target also sits on fragments while it has not granted their lock, or posted. */
OSC__ONE_COPY osc_status osc__pause_on_channel(osc__call *call, const osc__channel *channel)
{
    const char *deed = !osc__list_alone(&channel->deferred_link) ? "grant its lock"
                       : channel->win->access == OSC__STARTED
                           ? "call osc_post, or to apply this rank's operations"
                           : "apply this rank's operations";

    if (channel->rdma != NULL && channel->rdma->reaped != channel->rdma->issued)
        osc__transport_poll_ucx_next(channel->peer->transport);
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

static inline uint64_t osc__operations_so_far(const osc_win *win)
{
    return win->stats.eager_operations + win->stats.rendezvous_operations +
           win->stats.rdma_operations;
}

/* In a flood, an operation that cannot leave waits instead of queueing, so that the next can go
 * inline. */
static inline bool osc__channel_is_flooded(const osc__channel *channel)
{
    return osc__operations_so_far(channel->win) - channel->operations_when_idle >=
           OSC__MOST_TRANSFERS;
}

/* Call before work is handed to the channel. The self and mapped routes never leave any
 * outstanding. */
static inline void osc__mark_busy(osc__channel *channel)
{
    osc_win *win = channel->win;

    if (osc__target_of(win, channel->rank)->control != NULL)
        return;
    if (!osc__rank_set_has(&win->core->busy, channel->rank))
        channel->operations_when_idle = osc__operations_so_far(win);
    if (channel->rdma != NULL)
        channel->rdma->is_alone = false;
    osc__target_set_busy(win, channel->rank);
}

/* Lets the next operations on a busy target that has been admitted go inline, if they would
 * overtake nothing. */
static inline void osc__channel_open_gates(osc__channel *channel)
{
    const bool uses_ucx = osc__target_of(channel->win, channel->rank)->route == OSC_ROUTE_RDMA &&
                          !channel->is_held_back && !osc__channel_is_locked_out(channel);

    if (!osc__list_alone(&channel->outgoing) || channel->peer->broken)
        return;
    if (uses_ucx)
        channel->rdma->is_alone = channel->open == NULL && channel->served == channel->sent &&
                                  channel->refusal.status == OSC_OK;
    if (!osc__lists_regions(channel->win, channel->rank)) /* or they would never be mapped again */
        osc__open_route_gates(channel->win, channel->rank, channel->open,
                              uses_ucx ? channel->rdma : NULL);
}

OSC__COLD osc_status osc__refuse_fragment(osc__call *call, const osc__channel *channel)
{
    return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a fragment of %zu bytes",
                       channel->capacity);
}

/* Queues a transfer, and lets it go as far as it can. `request`, if given, stays raised while local
 * buffers are in use. */
OSC__ONE_COPY osc_status osc__submit(osc__call *call, osc__channel *channel, const osc__plan *plan,
                                     osc__advance advance, osc_request *request)
{
    osc_win *win = channel->win;

    while (channel->transfers >= OSC__MOST_TRANSFERS || channel->peer->broken)
        OSC__TRY(osc__pause_on_channel(call, channel));
    osc__shut_route_gates(win, channel->rank);
    osc__transfer *transfer = osc__transfer_make(channel, plan, advance, request);

    if (transfer == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory to keep track of a transfer");
    transfer->awaits_flush = (win->access == OSC__LOCKS || win->access == OSC__LOCKED_ALL) &&
                             channel->served == channel->sent;
    osc__mark_busy(channel);
    (void)osc__channel_pump(channel);
    return OSC_OK;
}

/* For a plan that is one record. */
static inline osc_status osc__submit_record(osc__call *call, osc__channel *channel,
                                            const osc__plan *plan, osc_request *request)
{
    while (OSC__UNLIKELY(!osc__channel_is_ready(channel))) {
        if (!osc__channel_is_flooded(channel))
            return osc__submit(call, channel, plan, osc__advance_record, request);
        OSC__TRY(osc__pause_on_channel(call, channel));
    }
    if (!osc__channel_gather(channel, plan))
        return osc__refuse_fragment(call, channel);
    osc__mark_busy(channel);
    return OSC_OK;
}

/* The plan of a record that moves no data. */
static inline osc__plan osc__plan_signal(int rank, unsigned kind, int counter)
{
    const osc__plan plan = {rank, counter, kind, 0, 0, 0, 0, {0, NULL}, {0, NULL}, {0, NULL}, NULL};

    return plan;
}

/* Gathers a record that holds back those after it, until the target lets it pass. */
static inline osc_status osc__gather_barrier(osc__call *call, osc_win *win, int rank,
                                             osc__record record, osc__channel **channel)
{
    OSC__TRY(osc__await_channel(call, win, rank, channel));
    if (!osc__channel_make_room(*channel, osc__record_room(record)))
        return osc__refuse_fragment(call, *channel);
    OSC__RELEASE((*channel)->open->tail, osc__record_write((*channel)->open->tail, record));
    (*channel)->is_held_back = true;
    osc__mark_busy(*channel);
    return OSC_OK;
}

#endif
