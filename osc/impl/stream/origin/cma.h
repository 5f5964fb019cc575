/* osc/impl/stream/origin/cma.h: a long contiguous put or get between neighbours, in a single copy.
 *
 * Origin and target each copy half, at the same time. The origin may touch the window only while
 * the target has applied all that it was sent, for then the lock is held, or the post made, and
 * nothing can be overtaken. If the kernel refuses either rank, the transfer starts again in
 * pieces. */
#ifndef OSC_IMPL_STREAM_ORIGIN_CMA_H
#define OSC_IMPL_STREAM_ORIGIN_CMA_H

#include "osc/impl/stream/origin/channel.h"
#include "transports/cma.h"

enum { OSC__SHORTEST_CMA_COPY = 128 << 10 }; /* below this, the ring is quicker */

typedef struct osc__cma_copy {
    size_t copied;
    bool ours_went;
    uint8_t theirs_went; /* the target's reply */
} osc__cma_copy;

typedef enum osc__cma_state { OSC__CMA_WAITS, OSC__CMA_DONE, OSC__CMA_FAILED } osc__cma_state;

/* Only the target knows what is attached to a dynamic window. */
static inline bool osc__cma_suits(const osc__channel *channel, const osc__plan *plan)
{
    return plan->bytes >= OSC__SHORTEST_CMA_COPY && plan->action <= OSC__GET &&
           osc__plan_is_plain(plan) && channel->win->core->flavour != OSC__DYNAMIC &&
           osc__peer_allows_cma(channel->peer);
}

static inline bool osc__cma_ask(osc__channel *channel, const osc__plan *plan, osc__cma_copy *cma,
                                osc__cma_order order)
{
    const osc__record record = osc__make_record(OSC__CMA_COPY, 0, plan->action, sizeof order,
                                                plan->remote.start + cma->copied);

    if (!osc__channel_make_room(channel, osc__record_room(record) + sizeof(osc__reply_slot) + 1))
        return false;
    osc__batch_expect(channel->open, &cma->theirs_went, 1);
    osc__batch_append(channel->open, record, &order, NULL, NULL);
    osc__channel_ship(channel, NULL, OSC__ANSWER);
    return true;
}

/* A target that is computing is left in peace. */
static inline void osc__cma_round(osc__channel *channel, const osc__plan *plan, osc__cma_copy *cma)
{
    const bool is_put = plan->action == OSC__PUT;
    const uintptr_t local = (is_put ? plan->source.start : plan->result.start) + cma->copied;
    const uint64_t remote =
        channel->win->members[plan->rank].address + plan->remote.start + cma->copied;
    const size_t bytes = osc__min(plan->bytes - cma->copied, OSC__CMA_ROUND);
    const osc__cma_order order = {local, bytes / 2 / 4096 * 4096};
    const bool shares = order.bytes > 0 && !osc__peer_is_computing(channel->peer) &&
                        osc__cma_ask(channel, plan, cma, order);
    const size_t theirs = shares ? order.bytes : 0;

    cma->ours_went =
        osc__peer_cma(channel->peer, is_put, local + theirs, remote + theirs, bytes - theirs);
    cma->copied += bytes;
    channel->win->stats.bytes += is_put ? bytes : 0;
}

/* Goes as far as it can. */
static inline osc__cma_state osc__cma_advance(osc__channel *channel, const osc__plan *plan,
                                              osc__cma_copy *cma)
{
    for (;;) {
        if (!osc__channel_ask_for_answer(channel) || !osc__channel_is_served(channel) ||
            channel->peer->broken)
            return OSC__CMA_WAITS;
        if (osc__channel_is_locked_out(channel))
            return OSC__CMA_FAILED;
        if (!cma->ours_went || cma->theirs_went == 0) {
            channel->peer->refuses_cma = true;
            return OSC__CMA_FAILED;
        }
        if (cma->copied == plan->bytes)
            return OSC__CMA_DONE;
        osc__cma_round(channel, plan, cma);
    }
}

#endif
