/* osc/impl/stream/origin/pieces.h: sends an operation that one record cannot carry: first the
 * target's datatype, then where it begins, then pieces of whole elements, as fast as credit comes
 * back.
 *
 * An eager transfer gathers its pieces with the other records. A rendezvous packs each straight
 * into a message of its own, or lends the program's buffer to it. */
#ifndef OSC_IMPL_STREAM_ORIGIN_PIECES_H
#define OSC_IMPL_STREAM_ORIGIN_PIECES_H

#include "osc/impl/stream/origin/transfer.h"

static inline bool osc__transfer_describe(osc__channel *channel, osc__transfer *transfer)
{
    const osc__layout *layout = osc__layout_of(transfer->plan.remote.type);
    const size_t total = layout->description_bytes;

    if (!osc__channel_make_room(channel, (size_t)OSC__RECORD_BYTES + OSC__SMALLEST_PART))
        return false;
    const size_t bytes =
        osc__min(transfer->undescribed, osc__batch_room(channel->open) - OSC__RECORD_BYTES);
    osc__batch_append(
        channel->open, osc__make_record(OSC__DESCRIBE, transfer->slot, 0, bytes, total),
        (const char *)layout->description + total - transfer->undescribed, NULL, NULL);
    transfer->undescribed -= bytes;
    return true;
}

static inline bool osc__transfer_begin(osc__channel *channel, osc__transfer *transfer)
{
    const uint64_t bytes = transfer->plan.bytes;
    const osc__record record =
        osc__make_record(OSC__BEGIN, transfer->slot, 0, sizeof bytes, transfer->plan.remote.start);

    if (!osc__channel_make_room(channel, osc__record_room(record) + sizeof(osc__reply_slot)))
        return false;
    if (transfer->unreceived > 0)
        osc__batch_expect(channel->open, transfer, 0);
    osc__batch_append(channel->open, record, &bytes, NULL, NULL);
    transfer->has_begun = true;
    return true;
}

/* The next piece, of at most `most` bytes. */
static inline osc__record osc__transfer_piece(const osc__transfer *transfer, size_t most)
{
    const osc__plan *plan = &transfer->plan;
    const size_t end = transfer->sent < plan->source_bytes ? plan->source_bytes : plan->bytes;
    size_t bytes = end - transfer->sent;

    if (bytes > most)
        bytes = plan->element != 0 ? osc__whole_elements(most, osc__element_bytes(plan->element))
                                   : most;
    return osc__make_record(OSC__PIECE, plan->element, osc__plan_op_at(plan, transfer->sent), bytes,
                            plan->action);
}

static inline bool osc__transfer_gather_piece(osc__channel *channel, osc__transfer *transfer)
{
    if (!osc__channel_make_room(channel, OSC__RECORD_BYTES + 2 * OSC__SMALLEST_PART))
        return false;
    osc__batch *batch = channel->open;
    const size_t room = osc__batch_room(batch) - OSC__RECORD_BYTES;
    const bool goes_both_ways =
        transfer->plan.action == OSC__FETCH && transfer->sent < transfer->plan.source_bytes;
    const osc__record piece = osc__transfer_piece(transfer, goes_both_ways ? room / 2 : room);
    char *payload = osc__record_write(batch->tail, piece);

    if (osc__record_payload(piece) > 0)
        osc__transfer_pack(channel, transfer, payload, piece.bytes);
    osc__batch_charge(batch, osc__record_reply(piece));
    OSC__RELEASE(batch->tail, payload + osc__record_payload(piece));
    transfer->sent += piece.bytes;
    return true;
}

static inline size_t osc__transfer_piece_limit(const osc__channel *channel, const osc__plan *plan)
{
    if (channel->peer->may_have_ring) /* several pieces, so that both ranks copy at once */
        return osc__min(osc__max(osc__round_up(plan->bytes / 4, 1024), OSC__SMALLEST_RING_PIECE),
                        OSC__LARGEST_RING_PIECE);
    return osc__plan_is_plain(plan) && plan->action != OSC__FETCH ? OSC__LENT_PIECE
                                                                  : OSC__PACKED_PIECE;
}

static inline void osc__transfer_send_piece(osc__channel *channel, osc__transfer *transfer)
{
    const osc__record piece =
        osc__transfer_piece(transfer, osc__transfer_piece_limit(channel, &transfer->plan));
    const size_t payload = osc__record_payload(piece), reply = osc__record_reply(piece);
    const char *loan = osc__plan_is_scaled(&transfer->plan)
                           ? NULL
                           : osc__borrow(channel->peer, &transfer->source, payload);
    const size_t lent = loan != NULL ? payload : 0;

    transfer->sent += piece.bytes;
    const bool wants_answer =
        reply > 0 || (transfer->awaits_flush && transfer->sent == transfer->plan.bytes);
    const osc__shipment shipment = osc__channel_load(channel, OSC__RECORD_BYTES + payload - lent,
                                                     lent + reply, wants_answer ? OSC__ANSWER : 0);
    if (shipment.rest == NULL)
        return;
    char *rest = osc__record_write(shipment.rest, piece);
    if (loan != NULL) {
        channel->win->stats.bytes += lent;
        osc__send_commit_lending(channel->peer, loan, lent, transfer->completion);
        return;
    }
    if (payload > 0)
        osc__transfer_pack(channel, transfer, rest, payload);
    osc__send_commit(channel->peer, shipment.bytes);
}

/* The pieces of a get carry nothing, so one message asks for several. */
static inline void osc__transfer_ask_for_pieces(osc__channel *channel, osc__transfer *transfer)
{
    const size_t most = osc__transfer_piece_limit(channel, &transfer->plan);
    const size_t left = transfer->plan.bytes - transfer->sent;
    const size_t count =
        osc__min((left - 1) / most + 1, (size_t)channel->credit / 2 * OSC__WEIGHT_UNIT / most + 1);
    const osc__shipment shipment = osc__channel_load(channel, count * OSC__RECORD_BYTES,
                                                     osc__min(left, count * most), OSC__ANSWER);
    char *next = shipment.rest;

    if (next == NULL)
        return;
    for (size_t i = 0; i < count; i++) {
        const osc__record piece = osc__transfer_piece(transfer, most);

        next = osc__record_write(next, piece);
        transfer->sent += piece.bytes;
    }
    osc__send_commit(channel->peer, shipment.bytes);
}

/* False when memory has run out. */
static inline bool osc__transfer_step(osc__channel *channel, osc__transfer *transfer)
{
    if (transfer->undescribed > 0)
        return osc__transfer_describe(channel, transfer);
    if (!transfer->has_begun)
        return osc__transfer_begin(channel, transfer);
    if (transfer->is_eager)
        return osc__transfer_gather_piece(channel, transfer);
    if (osc__batch_unshipped(channel->open) > OSC__MOST_RIDING)
        osc__channel_ship(channel, NULL, 0);
    if (transfer->plan.action == OSC__GET)
        osc__transfer_ask_for_pieces(channel, transfer);
    else
        osc__transfer_send_piece(channel, transfer);
    return true;
}

/* False while it waits for the target. */
static inline bool osc__transfer_by_cma(osc__channel *channel, osc__transfer *transfer)
{
    const osc__cma_state state = osc__cma_advance(channel, &transfer->plan, &transfer->cma);

    transfer->uses_cma = state == OSC__CMA_WAITS;
    if (state == OSC__CMA_DONE) {
        transfer->sent = transfer->plan.bytes;
        transfer->unreceived = 0;
    }
    return !transfer->uses_cma;
}

static inline bool osc__advance_pieces(osc__channel *channel, osc__transfer *transfer)
{
    while (transfer->sent < transfer->plan.bytes) {
        if (!osc__channel_has_credit(channel))
            return false;
        if (transfer->uses_cma) {
            if (!osc__transfer_by_cma(channel, transfer))
                return false;
        } else if (!osc__transfer_step(channel, transfer)) {
            osc__peer_disconnect_for_memory(channel->peer);
        }
    }
    if (channel->peer->broken)
        return false;
    osc__channel_end_operation(channel, transfer->plan.counter);
    return true;
}

/* Readies a transfer whose turn has come. */
static inline bool osc__begin_pieces(osc__channel *channel, osc__transfer *transfer)
{
    const osc__plan *plan = &transfer->plan;
    bool is_known = true;

    transfer->is_eager = plan->bytes <= channel->win->core->options.eager_limit;
    transfer->uses_cma = !transfer->is_eager && osc__cma_suits(channel, plan);
    transfer->cma.copied = 0;
    transfer->cma.ours_went = true;
    transfer->cma.theirs_went = 1;
    transfer->slot = plan->remote.type == NULL
                         ? (unsigned)OSC__NO_SLOT
                         : osc__sent_types_place(&channel->types, plan->remote.type, &is_known);
    transfer->undescribed = is_known ? 0 : osc__layout_of(plan->remote.type)->description_bytes;
    transfer->unreceived = osc__action_fetches(plan->action) ? plan->bytes : 0;
    transfer->advance = osc__advance_pieces;
    return osc__advance_pieces(channel, transfer);
}

#endif
