/* osc/impl/message/crossing.h: a long contiguous put or get between neighbours, in a single copy.
 *
 * Origin and target each copy half, at the same time. The origin may touch the window only while
 * the target has applied all that it was sent, for then the lock is held, or the post made, and
 * nothing can be overtaken. If the kernel refuses either rank, the transfer starts again in
 * pieces. */
#ifndef OSC_IMPL_MESSAGE_CROSSING_H
#define OSC_IMPL_MESSAGE_CROSSING_H

#include "osc/impl/message/channel.h"
#include "osc/impl/state/plan.h"
#include "transports/cross_copy.h"

enum {
    OSC__SHORTEST_CROSSING = 128 << 10, /* below this, the ring is quicker */
    OSC__CROSSING_ROUND = 4 << 20       /* bounds how long either rank is deaf to the others */
};

typedef struct osc__crossing {
    size_t copied;
    bool ours_went;
    uint8_t theirs_went; /* the target's reply */
} osc__crossing;

typedef enum osc__crossing_state {
    OSC__CROSSING_WAITS,
    OSC__CROSSING_DONE,
    OSC__CROSSING_FAILED
} osc__crossing_state;

/* Only the target knows what is attached to a dynamic window. */
static inline bool osc__crossing_suits(const osc__channel *channel, const osc__plan *plan)
{
    return plan->bytes >= OSC__SHORTEST_CROSSING && plan->action <= OSC__GET &&
           osc__plan_is_plain(plan) && channel->win->flavour != OSC__DYNAMIC &&
           osc__peer_may_cross_copy(channel->peer);
}

static inline bool osc__crossing_ask(osc__channel *channel, const osc__plan *plan,
                                     osc__crossing *crossing, osc__cross_order order)
{
    const osc__record record = osc__make_record(OSC__CROSS_COPY, 0, plan->action, sizeof order,
                                                plan->remote.start + crossing->copied);

    if (!osc__channel_make_room(channel, osc__record_room(record) + sizeof(osc__landing) + 1))
        return false;
    osc__batch_expect(channel->open, &crossing->theirs_went, 1);
    osc__batch_append(channel->open, record, &order, NULL, NULL);
    osc__channel_ship(channel, NULL, OSC__ANSWER);
    return true;
}

/* A target that is computing is left in peace. */
static inline void osc__crossing_round(osc__channel *channel, const osc__plan *plan,
                                       osc__crossing *crossing)
{
    const bool is_put = plan->action == OSC__PUT;
    const uintptr_t local = (is_put ? plan->source.start : plan->result.start) + crossing->copied;
    const uint64_t remote =
        channel->win->members[plan->rank].address + plan->remote.start + crossing->copied;
    const size_t bytes = osc__min(plan->bytes - crossing->copied, OSC__CROSSING_ROUND);
    const osc__cross_order order = {local, bytes / 2 / 4096 * 4096};
    const bool shares = order.bytes > 0 && !osc__peer_is_computing(channel->peer) &&
                        osc__crossing_ask(channel, plan, crossing, order);
    const size_t theirs = shares ? order.bytes : 0;

    crossing->ours_went =
        osc__cross_copy(channel->peer, is_put, local + theirs, remote + theirs, bytes - theirs);
    crossing->copied += bytes;
    channel->win->stats.bytes += is_put ? bytes : 0;
}

/* Goes as far as it can. */
static inline osc__crossing_state
osc__crossing_advance(osc__channel *channel, const osc__plan *plan, osc__crossing *crossing)
{
    for (;;) {
        if (osc__batch_unshipped(channel->open) > 0 ||
            (channel->served != channel->sent && channel->asked != channel->sent))
            osc__channel_ship(channel, NULL, OSC__ANSWER);
        if (channel->served != channel->sent || channel->peer->broken)
            return OSC__CROSSING_WAITS;
        if (channel->was_locked_out)
            return OSC__CROSSING_FAILED;
        if (!crossing->ours_went || crossing->theirs_went == 0) {
            channel->peer->bars_cross_copy = true;
            return OSC__CROSSING_FAILED;
        }
        if (crossing->copied == plan->bytes)
            return OSC__CROSSING_DONE;
        osc__crossing_round(channel, plan, crossing);
    }
}

#endif
