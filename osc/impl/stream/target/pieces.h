/* osc/impl/stream/target/pieces.h: applies a transfer at its target: the datatype's description,
 * the beginning, and the pieces. Each is checked before it touches memory. */
#ifndef OSC_IMPL_STREAM_TARGET_PIECES_H
#define OSC_IMPL_STREAM_TARGET_PIECES_H

#include "osc/impl/core/bounds.h"
#include "osc/impl/stream/target/stream.h"
#include "transports/cma.h"

/* Whether an origin that follows the rules could have sent this accumulate of any kind. */
static inline bool osc__update_is_sound(const osc_win *win, osc__record record)
{
    const size_t size = osc__element_bytes(record.element);

    if (record.kind == OSC__COMPARE_SWAP
            ? !osc__element_compares(record.element) || record.bytes != size
            : !osc__op_applies(record.element, record.op))
        return false;
    if (record.bytes != size && record.bytes % size != 0)
        return false;
    return win->atomicity == OSC__BY_STRIPES ||
           (win->atomicity == OSC__BY_CPU && (size == 4 || size == 8));
}

static inline osc__outcome osc__apply_describe(osc__apply_context *context, osc__record record,
                                               const char *payload)
{
    osc__target_stream *stream = context->stream;

    /* The cursor of a transfer under way points into its description. */
    if (record.element >= OSC__TYPE_SLOTS || stream->left > 0 ||
        !osc__received_type_add(&stream->types[record.element], record.offset, payload,
                                record.bytes))
        return OSC__MALFORMED;
    return OSC__APPLIED;
}

static inline bool osc__stream_transfer_fits(const osc__target_stream *stream)
{
    const size_t offset = stream->verdict.offset, bytes = stream->verdict.bytes;

    return stream->layout != NULL ? osc__win_owns_layout(stream->win, stream->layout, offset, bytes)
                                  : osc__win_owns_bytes(stream->win, offset, bytes);
}

static inline void osc__stream_open_cursor(osc__target_stream *stream)
{
    const uintptr_t start = (uintptr_t)stream->win->core->base + stream->verdict.offset;

    if (stream->layout != NULL)
        osc__cursor_open(&stream->cursor, stream->layout, start);
    else
        osc__cursor_open_bytes(&stream->cursor, (const void *)start);
}

static inline osc_status osc__stream_open_transfer(osc__target_stream *stream, unsigned slot)
{
    if (stream->is_locked_out)
        return OSC_ERR_PEER_FAILED;
    if (slot != OSC__NO_SLOT && osc__received_type_status(&stream->types[slot]) != OSC_OK)
        return osc__received_type_status(&stream->types[slot]);
    stream->layout = slot != OSC__NO_SLOT ? &stream->types[slot].layout : NULL;
    if (!osc__stream_transfer_fits(stream))
        return OSC_ERR_RANGE;
    osc__stream_open_cursor(stream);
    return OSC_OK;
}

static inline osc__outcome osc__apply_begin(osc__apply_context *context, osc__record record,
                                            const char *payload)
{
    osc__target_stream *stream = context->stream;
    uint64_t bytes;

    if (record.bytes != sizeof bytes || stream->left > 0 ||
        (record.element >= OSC__TYPE_SLOTS && record.element != OSC__NO_SLOT))
        return OSC__MALFORMED;
    memcpy(&bytes, payload, sizeof bytes);
    if (bytes == 0)
        return OSC__MALFORMED;
    stream->left = bytes;
    stream->verdict = osc__make_refusal(OSC_OK, record.offset, bytes);
    stream->verdict.status = osc__stream_open_transfer(stream, record.element);
    stream->refused_last = false;
    return OSC__APPLIED;
}

static inline osc__outcome osc__combine_piece(osc__apply_context *context, osc__record piece,
                                              const char *payload)
{
    osc__target_stream *stream = context->stream;
    char *reply = piece.offset == OSC__FETCH ? osc__reply_gather(context, piece.bytes) : NULL;
    size_t done = osc__resume_update(stream, reply);
    osc__cursor source, old;

    osc__cursor_open_bytes(&source, payload + (osc__record_payload(piece) > 0 ? done : 0));
    osc__cursor_open_bytes(&old, reply != NULL ? reply + done : NULL);
    done += osc__combine(&stream->guard, piece.element, piece.op, &stream->cursor, &source,
                         reply != NULL ? &old : NULL, piece.bytes - done);
    if (OSC__LIKELY(done == piece.bytes))
        return OSC__APPLIED;
    stream->left += piece.bytes;
    osc__stream_open_cursor(stream);
    osc__cursor_skip(&stream->cursor, stream->verdict.bytes - stream->left + done);
    return osc__suspend_update(context, reply, done, piece.bytes);
}

/* Answers a get without the detour through the job's buffer. */
static inline void osc__answer_with_piece(osc__apply_context *context, osc__record piece,
                                          bool is_last)
{
    osc__target_stream *stream = context->stream;
    const char *loan = osc__borrow(stream->peer, &stream->cursor, piece.bytes);
    const size_t bytes = sizeof(osc__reply) + (loan != NULL ? 0 : piece.bytes);

    osc__reply_send_gathered(context);
    stream->served += is_last ? context->header.weight : 0;
    context->is_counted = is_last;
    const osc__reply reply = osc__stream_reply(stream);
    char *message = osc__send_reserve(stream->peer, bytes);
    if (message == NULL)
        return;
    memcpy(message, &reply, sizeof reply);
    if (loan != NULL) {
        osc__send_commit_lending(stream->peer, loan, piece.bytes, &stream->lent);
        return;
    }
    osc__cursor_pack(&stream->cursor, message + sizeof reply, piece.bytes);
    osc__send_commit(stream->peer, bytes);
}

/* Also checks the alignment that CPU atomics need, unless the transfer has been refused. */
static inline bool osc__update_piece_is_sound(const osc__target_stream *stream, osc__record piece)
{
    if (!osc__update_is_sound(stream->win, piece))
        return false;
    if (stream->guard.stripes != NULL || stream->verdict.status != OSC_OK)
        return true;
    osc__cursor ahead = stream->cursor;
    return osc__cursor_is_aligned(&ahead, piece.bytes, osc__element_bytes(piece.element));
}

static inline osc__outcome osc__apply_piece(osc__apply_context *context, osc__record piece,
                                            const char *payload)
{
    osc__target_stream *stream = context->stream;
    const bool is_last = payload + osc__record_payload(piece) == context->end;
    const size_t reply = osc__record_reply(piece);

    if (piece.offset > OSC__FETCH || piece.bytes == 0 || piece.bytes > stream->left ||
        reply > osc__stream_longest_reply(stream) ||
        (piece.offset >= OSC__ACCUMULATE && !osc__update_piece_is_sound(stream, piece)))
        return OSC__MALFORMED;
    stream->left -= piece.bytes;
    if (stream->verdict.status != OSC_OK)
        osc__reply_refuse(context, stream->verdict, reply);
    else if (piece.offset >= OSC__ACCUMULATE)
        return osc__combine_piece(context, piece, payload);
    else if (piece.offset == OSC__PUT)
        osc__cursor_unpack(&stream->cursor, payload, piece.bytes);
    else if (reply >= OSC__SMALLEST_RING_PIECE || (is_last && context->gathered == 0))
        osc__answer_with_piece(context, piece, is_last);
    else
        osc__cursor_pack(&stream->cursor, osc__reply_gather(context, reply), reply);
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_cma_copy(osc__apply_context *context, osc__record record,
                                               const char *payload)
{
    const osc__target_stream *stream = context->stream;
    osc__cma_order order;

    if (record.bytes != sizeof order || record.op > OSC__GET)
        return OSC__MALFORMED;
    memcpy(&order, payload, sizeof order);
    const bool went = order.bytes <= OSC__CMA_ROUND && !stream->is_locked_out &&
                      osc__win_owns_bytes(stream->win, record.offset, order.bytes) &&
                      osc__peer_cma(stream->peer, record.op == OSC__GET,
                                    (uintptr_t)stream->win->core->base + record.offset,
                                    order.address, order.bytes);
    *osc__reply_gather(context, 1) = (char)went;
    return OSC__APPLIED;
}

#endif
