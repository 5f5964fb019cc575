/* osc/impl/rma/message.h: an operation on the message route: one record, or a transfer. */
#ifndef OSC_IMPL_RMA_MESSAGE_H
#define OSC_IMPL_RMA_MESSAGE_H

#include "osc/impl/stream/origin/completion.h"

/* A transfer is a few KiB at the origin, however little credit it takes. */
enum { OSC__MOST_TRANSFERS = 1024 };

static inline osc_status osc__send_record(osc__call *call, osc__channel *channel,
                                          const osc__plan *plan, osc__record record)
{
    const void *source = (const void *)plan->source.start;

    OSC__TRY(osc__make_room_for(call, channel, record));
    osc__batch_append(channel->open, record,
                      plan->action == OSC__COMPARE_SWAP ? plan->expected : source, source,
                      (void *)plan->result.start);
    osc__channel_end_operation(channel, plan->counter);
    osc__open_batch_gate(channel->win, channel->rank, channel->open);
    return OSC_OK;
}

static inline osc_status osc__send_transfer(osc__call *call, osc__channel *channel,
                                            const osc__plan *plan, osc_request *request)
{
    osc_win *win = channel->win;
    const bool is_passive = win->access == OSC__LOCKS || win->access == OSC__LOCKED_ALL;

    osc__shut_batch_gate(win, plan->rank);
    if (osc__transfer_start(channel, plan, request, is_passive && channel->served == channel->sent))
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory to keep track of a transfer");
}

/* `request`, if given, stays raised while local buffers are in use. */
static inline osc_status osc__message_operation(osc__call *call, osc__channel *channel,
                                                const osc__plan *plan, osc_request *request)
{
    osc_win *win = channel->win;
    const osc__record record =
        osc__make_record(plan->action, plan->element, plan->op, plan->bytes, plan->remote.start);
    const bool is_eager =
        plan->bytes <= win->core->options.eager_limit || plan->action == OSC__COMPARE_SWAP;
    const bool is_record = is_eager && osc__plan_is_plain(plan) &&
                           plan->bytes <= channel->capacity &&
                           osc__record_room(record) <= channel->capacity &&
                           (request == NULL || !osc__action_fetches(plan->action));

    while (
        OSC__UNLIKELY(!osc__channel_is_ready(channel) || channel->transfers >= OSC__MOST_TRANSFERS))
        OSC__TRY(osc__pause_on_channel(call, channel));
    OSC__TRY(is_record ? osc__send_record(call, channel, plan, record)
                       : osc__send_transfer(call, channel, plan, request));
    osc__mark_busy(channel);
    if (is_eager)
        win->stats.eager_operations++;
    else
        win->stats.rendezvous_operations++;
    return OSC_OK;
}

#endif
