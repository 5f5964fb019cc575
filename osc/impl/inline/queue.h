/* osc/impl/inline/queue.h: how a queue's messages lie in a batch, and the inline send.
 *
 * A batch has one of two forms. In a uniform one all messages have the same size, a whole number of
 * words, and nothing lies between them. In a framed one each follows its size, and is padded so
 * that the next starts a whole number of words later. */
#ifndef OSC_IMPL_INLINE_QUEUE_H
#define OSC_IMPL_INLINE_QUEUE_H

#include "osc/impl/inline/handles.h"

enum {
    OSC__LONGEST_MESSAGE = 16 << 20,
    OSC__MESSAGE_WORD = 8,
    OSC__FRAME_HEAD = sizeof(uint32_t),
    OSC__FRAMED = 0 /* in place of the size of a uniform batch's messages */
};

/* The targets are those of a window without memory. Of each, a queue uses the `batch` gate, and
 * `disp_unit` for the batch's form. */
struct osc_queue {
    const osc__engine *engine;
    osc__job *job;
    osc__target *targets;
    int size;
    struct osc__queue_state *state;
};

OSC__INLINE size_t osc__frame_bytes(size_t bytes)
{
    return osc__round_up(OSC__FRAME_HEAD + bytes, OSC__MESSAGE_WORD);
}

/* False if the message does not suit the batch's form, or does not fit. */
OSC__INLINE bool osc__batch_add_message(osc__batch *batch, size_t form, const void *data,
                                        size_t bytes)
{
    char *at = batch->tail;

    if (bytes > OSC__LONGEST_MESSAGE)
        return false;
    if (OSC__LIKELY(bytes == form && bytes != OSC__FRAMED)) {
        if (OSC__UNLIKELY(bytes > osc__batch_room(batch)))
            return false;
        memcpy(at, data, bytes);
        OSC__RELEASE(batch->tail, at + bytes);
        return true;
    }
    const uint32_t head = (uint32_t)bytes;
    const size_t frame = osc__frame_bytes(bytes);

    if (form != OSC__FRAMED || frame > osc__batch_room(batch))
        return false;
    memset(at + frame - OSC__MESSAGE_WORD, 0, OSC__MESSAGE_WORD);
    memcpy(at, &head, sizeof head);
    if (bytes > 0)
        memcpy(at + sizeof head, data, bytes);
    OSC__RELEASE(batch->tail, at + frame);
    return true;
}

OSC__INLINE bool osc__try_send(osc_queue *queue, int rank, const void *data, size_t bytes)
{
    if (OSC__UNLIKELY(queue == NULL || (unsigned)rank >= (unsigned)queue->size ||
                      (data == NULL && bytes > 0)))
        return false;
    const osc__target *target = &queue->targets[(unsigned)rank];
    osc__batch *batch = OSC__PEEK(target->batch);

    return OSC__LIKELY(batch != NULL) &&
           osc__batch_add_message(batch, target->disp_unit, data, bytes);
}

/* The engine gets a copy of a short message, so that the program's own can stay in registers. Built
 * in memory field by field, it would stall the fast path's wider load. */
OSC__INLINE osc_status osc__send_by_engine(const char *name, osc_queue *queue, int rank,
                                           const void *data, size_t bytes)
{
    char copy[OSC__CACHE_LINE];

    if (__builtin_constant_p(bytes) && bytes - 1 < sizeof copy && data != NULL)
        data = memcpy(copy, data, bytes);
    return OSC__TO_ENGINE_AS(name, queue, queue_send, queue, rank, data, bytes);
}

#endif
