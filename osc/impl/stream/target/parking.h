/* osc/impl/stream/target/parking.h: keeps the fragments that must wait, for a lock, a post or a
 * stripe, so that no handler blocks. Only their own stream queues behind them, and its credit
 * bounds their number. */
#ifndef OSC_IMPL_STREAM_TARGET_PARKING_H
#define OSC_IMPL_STREAM_TARGET_PARKING_H

#include "osc/impl/stream/target/apply.h"

/* The records follow. */
typedef struct osc__parked {
    osc__list link;
    osc__header header;
    const char *next, *end;
} osc__parked;

OSC__COLD void osc__disconnect_as_malformed(osc__peer *peer)
{
    osc__peer_disconnect(peer, "was cut off, because it sent a malformed message");
}

static inline void osc__stream_park(osc__target_stream *stream, osc__header header,
                                    const char *next, const char *end)
{
    const size_t bytes = (size_t)(end - next);
    osc__parked *parked = (osc__parked *)malloc(sizeof *parked + bytes);

    if (parked == NULL) {
        osc__peer_disconnect_for_memory(stream->peer);
        return;
    }
    parked->header = header;
    parked->next = (const char *)memcpy(parked + 1, next, bytes);
    parked->end = parked->next + bytes;
    osc__list_append(&stream->parked, &parked->link);
    osc__job_set_retry(stream->win->job, &stream->retry, true);
}

static inline void osc__stream_drop_parked(osc__target_stream *stream)
{
    for (osc__list *link; (link = osc__list_pop(&stream->parked)) != NULL;)
        free(OSC__ITEM(link, osc__parked, link));
    osc__job_set_retry(stream->win->job, &stream->retry, false);
}

/* False if the message is malformed. */
static inline bool osc__stream_on_fragment(osc__target_stream *stream, osc__header header,
                                           const char *message, size_t bytes)
{
    const char *next = message + sizeof header, *end = message + bytes;
    osc__outcome outcome = OSC__MUST_WAIT;

    if ((header.flags & OSC__WITHDRAW) != 0)
        stream->withdrawals++;
    if (osc__list_alone(&stream->parked))
        outcome = osc__apply_fragment(stream, header, &next, end);
    if (outcome == OSC__MUST_WAIT)
        osc__stream_park(stream, header, next, end);
    return outcome != OSC__MALFORMED;
}

/* True if any record could be applied. */
static inline bool osc__stream_resume(osc__task *retry)
{
    osc__target_stream *stream = OSC__ITEM(retry, osc__target_stream, retry);
    bool moved = false;

    for (osc__list *link = stream->parked.next; link != &stream->parked;) {
        osc__parked *parked = OSC__ITEM(link, osc__parked, link);
        const char *before = parked->next;
        const osc__outcome outcome =
            osc__apply_fragment(stream, parked->header, &parked->next, parked->end);

        if (outcome == OSC__MUST_WAIT)
            return moved || parked->next != before;
        if (outcome == OSC__MALFORMED) {
            osc__disconnect_as_malformed(stream->peer);
            break;
        }
        link = link->next;
        osc__list_remove(&parked->link);
        free(parked);
        moved = true;
    }
    osc__stream_drop_parked(stream);
    return true;
}

/* NULL when memory has run out. */
OSC__COLD osc__target_stream *osc__stream_make(osc_win *win, int rank)
{
    osc__target_stream *stream = (osc__target_stream *)calloc(1, sizeof *stream);

    if (stream == NULL)
        return NULL;
    stream->win = win;
    stream->rank = rank;
    stream->peer = osc__win_peer(win, rank);
    stream->guard = osc__guard_for(win, win->core->control, (uintptr_t)win->core->base);
    osc__list_init(&stream->parked);
    osc__task_init(&stream->retry, osc__stream_resume);
    osc__peer_connect(stream->peer);
    return stream;
}

static inline void osc__stream_free(osc__target_stream *stream)
{
    osc__stream_drop_parked(stream);
    osc__peer_detach_requests(stream->peer, &stream->lent);
    for (size_t slot = 0; slot < OSC__TYPE_SLOTS; slot++)
        free(stream->types[slot].description);
    free(stream->fetched);
    free(stream);
}

#endif
