/* osc/impl/stream/target/burst.h: applies a run of records that differ only in offset and payload,
 * as a loop in the origin makes them. The first has passed every check, so the rest need only a
 * range check. Whatever does not fit the run is left to the general path. */
#ifndef OSC_IMPL_STREAM_TARGET_BURST_H
#define OSC_IMPL_STREAM_TARGET_BURST_H

#include "osc/impl/inline/operations.h"
#include "osc/impl/stream/target/stream.h"

/* Stamped out for a constant kind, and often a constant size. */
OSC__INLINE const char *osc__apply_run(osc__apply_context *context, osc__record like,
                                       const char *next, const char *end)
{
    osc_win *win = context->stream->win;
    const osc__target *self = osc__target_of(win, win->group.rank);
    const size_t step = OSC__RECORD_BYTES + osc__record_payload(like),
                 last = self->bytes - like.bytes;
    char *base = win->core->base, *reply = win->job->streams->reply + context->gathered;
    size_t count = (size_t)(end - next) / step;
    char pattern[OSC__RECORD_BYTES];

    if (like.kind == OSC__GET)
        count = osc__min(count, (osc__stream_longest_reply(context->stream) - context->gathered) /
                                    like.bytes);
    osc__record_write(pattern, like);
    for (; count > 0; count--, next += step) {
        memcpy(&like.offset, next, sizeof like.offset);
        if (memcmp(next + sizeof like.offset, pattern + sizeof like.offset, sizeof(uint32_t)) !=
                0 ||
            like.offset > last)
            break;
        if (like.kind == OSC__PUT) {
            memcpy(base + like.offset, next + OSC__RECORD_BYTES, like.bytes);
        } else if (like.kind == OSC__GET) {
            memcpy(reply, base + like.offset, like.bytes);
            reply += like.bytes;
        } else if (!osc__try_update(win, self, base + like.offset, like, next + OSC__RECORD_BYTES,
                                    NULL, NULL)) {
            break;
        }
    }
    context->gathered = (size_t)(reply - win->job->streams->reply);
    return next;
}

/* `first` is a put, a get or an accumulate that has just been dealt with. Returns the first record
 * that it has not applied. */
static inline const char *osc__apply_burst(osc__apply_context *context, osc__record first,
                                           const char *next, const char *end)
{
    const unsigned element = first.element, op = first.op;

    if (context->stream->refused_last || context->stream->win->core->flavour == OSC__DYNAMIC)
        return next;
    if (first.kind == OSC__ACCUMULATE)
        return first.bytes == osc__element_bytes(element) && osc__reduces_inline(element, op)
                   ? osc__apply_run(context,
                                    osc__make_record(OSC__ACCUMULATE, element, op, first.bytes, 0),
                                    next, end)
                   : next;
    if (first.bytes != sizeof(uint64_t))
        return next;
    if (first.kind == OSC__PUT)
        return osc__apply_run(context, osc__make_record(OSC__PUT, 0, 0, sizeof(uint64_t), 0), next,
                              end);
    return osc__apply_run(context, osc__make_record(OSC__GET, 0, 0, sizeof(uint64_t), 0), next,
                          end);
}

#endif
