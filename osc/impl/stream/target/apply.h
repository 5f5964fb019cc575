/* osc/impl/stream/target/apply.h: applies a fragment's records at the target. It trusts none of
 * them: each is checked before it touches memory. */
#ifndef OSC_IMPL_STREAM_TARGET_APPLY_H
#define OSC_IMPL_STREAM_TARGET_APPLY_H

#include "osc/impl/stream/target/burst.h"
#include "osc/impl/stream/target/pieces.h"

static inline osc__outcome osc__apply_update(osc__apply_context *context, osc__record record,
                                             char *at, const char *payload, char *old)
{
    osc__target_stream *stream = context->stream;

    if (!osc__update_is_sound(stream->win, record) ||
        (stream->guard.stripes == NULL && (uintptr_t)at % osc__element_bytes(record.element) != 0))
        return OSC__MALFORMED;
    size_t done = osc__resume_update(stream, old);

    done += record.kind == OSC__COMPARE_SWAP
                ? osc__compare_swap(&stream->guard, at, payload, payload + record.bytes, old,
                                    record.bytes)
                : osc__combine_bytes(&stream->guard, record.element, record.op, at + done,
                                     payload + done, old != NULL ? old + done : NULL,
                                     record.bytes - done);
    return OSC__LIKELY(done == record.bytes)
               ? OSC__APPLIED
               : osc__suspend_update(context, old, done, record.bytes);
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
