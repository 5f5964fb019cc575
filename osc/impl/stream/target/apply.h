/* osc/impl/stream/target/apply.h: applies a fragment's records at the target. It trusts none of
 * them: each is checked before it touches memory. */
#ifndef OSC_IMPL_STREAM_TARGET_APPLY_H
#define OSC_IMPL_STREAM_TARGET_APPLY_H

#include "osc/impl/core/bounds.h"
#include "osc/impl/stream/target/burst.h"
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

static inline osc__outcome osc__apply_update(osc__apply_context *context, osc__record record,
                                             char *at, const char *payload, char *old)
{
    const osc__target_stream *stream = context->stream;

    if (!osc__update_is_sound(stream->win, record) ||
        (stream->guard.stripes == NULL && (uintptr_t)at % osc__element_bytes(record.element) != 0))
        return OSC__MALFORMED;
    if (record.kind == OSC__COMPARE_SWAP)
        osc__compare_swap(&stream->guard, at, payload, payload + record.bytes, old, record.bytes);
    else
        osc__combine_bytes(&stream->guard, record.element, record.op, at, payload, old,
                           record.bytes);
    return OSC__APPLIED;
}

OSC__INLINE osc__outcome osc__apply_plain(osc__apply_context *context, osc__record record,
                                          const char *payload)
{
    osc__target_stream *stream = context->stream;
    osc_win *win = stream->win;
    char *at = (char *)((uintptr_t)win->core->base + record.offset), *old = NULL;

    if (OSC__UNLIKELY(record.bytes == 0))
        return OSC__MALFORMED;
    if (OSC__UNLIKELY(stream->is_locked_out ||
                      !osc__win_owns_bytes(win, record.offset, record.bytes))) {
        const osc_status status = stream->is_locked_out ? OSC_ERR_PEER_FAILED : OSC_ERR_RANGE;

        osc__reply_refuse(context, osc__make_refusal(status, record.offset, record.bytes),
                          osc__record_reply(record));
        return OSC__APPLIED;
    }
    stream->refused_last = false;
    if (osc__action_fetches(record.kind) &&
        (old = osc__reply_gather(context, record.bytes)) == NULL)
        return OSC__MALFORMED;
    if (record.kind == OSC__PUT)
        osc__copy(at, payload, record.bytes);
    else if (record.kind == OSC__GET)
        osc__copy(old, at, record.bytes);
    else
        return osc__apply_update(context, record, at, payload, old);
    return OSC__APPLIED;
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

static inline osc_status osc__stream_open_transfer(osc__target_stream *stream, unsigned slot)
{
    const uintptr_t start = (uintptr_t)stream->win->core->base + stream->verdict.offset;

    if (stream->is_locked_out)
        return OSC_ERR_PEER_FAILED;
    if (slot != OSC__NO_SLOT && osc__received_type_status(&stream->types[slot]) != OSC_OK)
        return osc__received_type_status(&stream->types[slot]);
    stream->layout = slot != OSC__NO_SLOT ? &stream->types[slot].layout : NULL;
    if (!osc__stream_transfer_fits(stream))
        return OSC_ERR_RANGE;
    if (stream->layout != NULL)
        osc__cursor_open(&stream->cursor, stream->layout, start);
    else
        osc__cursor_open_bytes(&stream->cursor, (const void *)start);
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

/* `reply` is NULL unless the piece fetches. */
static inline void osc__move_piece(osc__target_stream *stream, osc__record piece,
                                   const char *payload, char *reply)
{
    osc__cursor source, old;

    if (piece.offset == OSC__PUT) {
        osc__cursor_unpack(&stream->cursor, payload, piece.bytes);
    } else if (piece.offset == OSC__GET) {
        osc__cursor_pack(&stream->cursor, reply, piece.bytes);
    } else {
        osc__cursor_open_bytes(&source, payload);
        osc__cursor_open_bytes(&old, reply);
        osc__combine(&stream->guard, piece.element, piece.op, &stream->cursor, &source,
                     reply != NULL ? &old : NULL, piece.bytes);
    }
}

/* Answers without the detour through the job's buffer. */
static inline void osc__answer_with_piece(osc__apply_context *context, osc__record piece,
                                          const char *payload, bool is_last)
{
    osc__target_stream *stream = context->stream;
    const char *loan =
        piece.offset == OSC__GET ? osc__borrow(stream->peer, &stream->cursor, piece.bytes) : NULL;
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
    osc__move_piece(stream, piece, payload, message + sizeof reply);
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
    else if (reply >= OSC__SMALLEST_RING_PIECE || (reply > 0 && is_last && context->gathered == 0))
        osc__answer_with_piece(context, piece, payload, is_last);
    else
        osc__move_piece(stream, piece, payload,
                        reply > 0 ? osc__reply_gather(context, reply) : NULL);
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

static inline void osc__report_lock_out(osc__apply_context *context)
{
    if (context->stream->is_locked_out && (context->header.flags & OSC__WITHDRAW) == 0)
        osc__reply_refuse(context, osc__make_refusal(OSC_ERR_PEER_FAILED, 0, 0), 0);
}

/* While a reply is reading the window, nothing may write there, or let another rank do so. */
static inline bool osc__may_pass_a_loan(osc__record record)
{
    return osc__record_action(record) == OSC__GET || record.kind == OSC__DESCRIBE ||
           record.kind == OSC__BEGIN;
}

/* Applies the records from *next on, and leaves *next at the first that it has not. */
static inline osc__outcome osc__apply_records(osc__apply_context *context, const char **next)
{
    const osc__applier *appliers = context->stream->win->job->streams->appliers;
    osc__outcome outcome = OSC__APPLIED;
    const char *at = *next, *end = context->end;

    while (at != end) {
        if (OSC__UNLIKELY(end - at < OSC__RECORD_BYTES))
            return OSC__MALFORMED;
        const osc__record record = osc__record_read(at);
        const char *payload = at + OSC__RECORD_BYTES;
        const size_t bytes = osc__record_payload(record), left = (size_t)(end - payload);

        if (OSC__UNLIKELY(bytes > left))
            return OSC__MALFORMED;
        if (OSC__UNLIKELY(context->stream->lent.pending > 0) && !osc__may_pass_a_loan(record))
            outcome = OSC__MUST_WAIT;
        else if (record.kind <= OSC__COMPARE_SWAP)
            outcome = osc__apply_plain(context, record, payload);
        else if (record.kind < OSC__KIND_END)
            outcome = appliers[record.kind](context, record, payload);
        else
            return OSC__MALFORMED;
        if (OSC__UNLIKELY(outcome != OSC__APPLIED))
            break;
        at = payload + bytes;
        if (at != end && record.kind <= OSC__ACCUMULATE)
            at = osc__apply_burst(context, record, at, end);
    }
    *next = at;
    return outcome;
}

/* Applies what it can of a fragment, as osc__apply_records does, and sends the replies. */
OSC__ONE_COPY osc__outcome osc__apply_fragment(osc__target_stream *stream, osc__header header,
                                               const char **next, const char *end)
{
    osc__apply_context context = {stream, header, 0, false, false, end};
    const osc__outcome outcome = osc__apply_records(&context, next);

    if (outcome == OSC__MUST_WAIT)
        osc__reply_send_gathered(&context);
    if (outcome != OSC__APPLIED)
        return outcome;
    if ((header.flags & OSC__WITHDRAW) != 0)
        stream->withdrawals--;
    if (context.is_counted)
        return outcome;
    osc__report_lock_out(&context);
    stream->served += header.weight;
    if ((header.flags & OSC__ANSWER) != 0 || context.gathered > 0)
        osc__reply_answer(&context);
    return outcome;
}

#endif
