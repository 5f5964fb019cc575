/* osc/impl/stream/target/stream.h: a target's end of one origin's stream on one window, and the
 * replies that it sends. Nothing here blocks, and all of it needs the job's lock. */
#ifndef OSC_IMPL_STREAM_TARGET_STREAM_H
#define OSC_IMPL_STREAM_TARGET_STREAM_H

#include "osc/impl/core/guard.h"
#include "osc/impl/core/progress.h"
#include "osc/impl/stream/state.h"
#include "osc/impl/stream/type_cache.h"

struct osc__target_stream {
    osc_win *win;
    int rank;
    osc__peer *peer;
    osc__guard guard;
    uint32_t served;
    osc__completion lent; /* replies that are still reading the window */

    osc__list parked; /* fragments that wait, behind a record that must */
    osc__task retry;  /* listed in the job while there are any */

    bool has_claim;
    bool is_locked_out;   /* its lock was poisoned, so all is refused until it unlocks */
    unsigned withdrawals; /* that have arrived, and whose fragments have not been applied */
    bool refused_last;    /* the latest operation */

    /* Of a record that waits for a stripe: how much has been applied, and what that has fetched. */
    size_t applied;
    char *fetched;

    /* The transfer under way. */
    size_t left;
    osc__refusal verdict;      /* its place and size; the status is 0 if it may go ahead */
    const osc__layout *layout; /* NULL: plain bytes */
    osc__cursor cursor;
    osc__received_type types[OSC__TYPE_SLOTS];
};

/* One run through (part of) a fragment. */
struct osc__apply_context {
    osc__target_stream *stream;
    osc__header header;
    size_t gathered; /* bytes of reply in the job's buffer */
    bool is_counted; /* the fragment's weight has been added, and an answer has gone with data */
    bool has_refused;
    const char *end; /* of the fragment */
};

static inline osc__reply osc__stream_reply(const osc__target_stream *stream)
{
    const osc__reply reply = {osc__header_for(stream->win, stream->rank, OSC__REPLY),
                              stream->served};
    return reply;
}

static inline size_t osc__stream_longest_reply(const osc__target_stream *stream)
{
    return (stream->peer->may_have_ring ? (size_t)OSC__RING_MESSAGE
                                        : (size_t)OSC__NETWORK_MESSAGE) -
           sizeof(osc__reply);
}

OSC__ONE_COPY void osc__reply_answer(osc__apply_context *context)
{
    const osc__target_stream *stream = context->stream;
    const osc__reply reply = osc__stream_reply(stream);

    osc__send(stream->peer, &reply, sizeof reply, stream->win->job->streams->reply,
              context->gathered);
    context->gathered = 0;
}

/* Call before any other reply, as the origin expects its data in order. */
OSC__ONE_COPY void osc__reply_send_gathered(osc__apply_context *context)
{
    if (context->gathered > 0)
        osc__reply_answer(context);
}

/* Where the next `bytes` of reply go; NULL if no origin would ask for so many in one record. */
OSC__INLINE char *osc__reply_gather(osc__apply_context *context, size_t bytes)
{
    const size_t most = osc__stream_longest_reply(context->stream);

    if (OSC__UNLIKELY(bytes > most - context->gathered)) {
        if (bytes > most)
            return NULL;
        osc__reply_answer(context);
    }
    context->gathered += bytes;
    return context->stream->win->job->streams->reply + context->gathered - bytes;
}

/* An accumulate has stopped at a stripe, after `done` of its `bytes`. Its part of the reply is put
 * aside. */
OSC__COLD osc__outcome osc__suspend_update(osc__apply_context *context, const char *old,
                                           size_t done, size_t bytes)
{
    osc__target_stream *stream = context->stream;

    stream->applied = done;
    if (old == NULL)
        return OSC__MUST_WAIT;
    context->gathered -= bytes;
    if (stream->fetched == NULL)
        stream->fetched = (char *)malloc(bytes);
    if (stream->fetched != NULL)
        memcpy(stream->fetched, old, done);
    else
        osc__peer_disconnect_for_memory(stream->peer);
    return OSC__MUST_WAIT;
}

/* Returns how much of the accumulate was applied before it was suspended, and puts back its reply.
 */
OSC__INLINE size_t osc__resume_update(osc__target_stream *stream, char *old)
{
    const size_t applied = stream->applied;

    stream->applied = 0;
    if (OSC__UNLIKELY(stream->fetched != NULL)) {
        if (old != NULL)
            memcpy(old, stream->fetched, applied);
        free(stream->fetched);
        stream->fetched = NULL;
    }
    return applied;
}

static inline osc__refusal osc__make_refusal(osc_status status, uint64_t offset, uint64_t bytes)
{
    const osc__refusal refusal = {{0, 0, 0, 0, 0}, (uint32_t)status, 0, offset, bytes};
    return refusal;
}

/* One refusal in a fragment is enough, except where the origin would wait for data. */
OSC__COLD void osc__reply_refuse(osc__apply_context *context, osc__refusal refusal, size_t withheld)
{
    osc__target_stream *stream = context->stream;

    stream->refused_last = true;
    (void)osc__resume_update(stream, NULL); /* a region may have been detached meanwhile */
    if (withheld == 0 && context->has_refused)
        return;
    context->has_refused |= withheld == 0;
    osc__reply_send_gathered(context);
    refusal.header = osc__header_for(stream->win, stream->rank, OSC__REFUSAL);
    refusal.withheld = withheld;
    osc__send(stream->peer, &refusal, sizeof refusal, NULL, 0);
}

#endif
