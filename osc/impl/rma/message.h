/* osc/impl/rma/message.h: an operation on the message route: one record, or a transfer in pieces.
 */
#ifndef OSC_IMPL_RMA_MESSAGE_H
#define OSC_IMPL_RMA_MESSAGE_H

#include "osc/impl/stream/origin/completion.h"

/* `request`, if given, stays raised while local buffers are in use. */
static inline osc_status osc__message_operation(osc__call *call, osc__channel *channel,
                                                const osc__plan *plan, osc_request *request)
{
    osc_win *win = channel->win;
    const bool is_eager =
        plan->bytes <= win->core->options.eager_limit || plan->action == OSC__COMPARE_SWAP;
    const bool is_record = is_eager && osc__plan_is_plain(plan) &&
                           plan->bytes <= channel->capacity &&
                           osc__record_room(osc__record_of(plan)) <= channel->capacity &&
                           (request == NULL || !osc__action_fetches(plan->action));

    OSC__TRY(is_record ? osc__submit_record(call, channel, plan, request)
                       : osc__submit(call, channel, plan, osc__begin_pieces, request));
    if (is_record)
        osc__channel_open_gates(channel);
    if (is_eager)
        win->stats.eager_operations++;
    else
        win->stats.rendezvous_operations++;
    return OSC_OK;
}

#endif
