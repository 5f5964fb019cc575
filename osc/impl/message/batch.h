/* osc/impl/message/batch.h: the buffer in which an origin gathers records for one target.
 *
 * The program's thread appends with no lock and no atomic instruction. The progress thread may at
 * any moment copy out what lies before `tail`; it never moves or reuses the buffer. Records grow
 * from the front. Landings, which say where the replies go, grow from the back. */
#ifndef OSC_IMPL_MESSAGE_BATCH_H
#define OSC_IMPL_MESSAGE_BATCH_H

#include "osc/base/list.h"
#include "osc/impl/message/wire.h"

typedef struct osc__landing {
    void *to;
    size_t bytes; /* 0: `to` is a transfer, which knows the rest */
} osc__landing;

/* The buffer follows. */
typedef struct osc__batch {
    char *tail;
    char *limit; /* falls by each landing and its reply, so that the replies fit a message too */
    osc__landing *newest_landing;
    size_t eager_limit;

    /* Under the job's lock. */
    char *shipped, *limit_when_shipped;
    osc__landing *last_landed;
    osc__list link;
} osc__batch;

/* `capacity` is a multiple of the size of a landing. */
static inline void osc__batch_init(osc__batch *batch, size_t capacity, size_t eager_limit)
{
    batch->tail = batch->shipped = (char *)(batch + 1);
    batch->limit = batch->limit_when_shipped = batch->tail + capacity;
    batch->newest_landing = batch->last_landed = (osc__landing *)(void *)batch->limit;
    batch->eager_limit = eager_limit;
}

OSC__INLINE size_t osc__batch_room(const osc__batch *batch)
{
    return (size_t)(batch->limit - batch->tail);
}

/* The room that a record takes when it has a landing of its own. */
OSC__INLINE size_t osc__record_room(osc__record record)
{
    const size_t reply = osc__record_reply(record);

    return OSC__RECORD_BYTES + osc__record_payload(record) +
           (reply > 0 ? sizeof(osc__landing) + reply : 0);
}

OSC__INLINE void osc__batch_charge(osc__batch *batch, size_t bytes)
{
    OSC__POKE(batch->limit, batch->limit - bytes);
}

OSC__INLINE void osc__batch_expect(osc__batch *batch, void *to, size_t bytes)
{
    osc__landing *landing = batch->newest_landing - 1;

    landing->to = to;
    landing->bytes = bytes;
    osc__batch_charge(batch, sizeof *landing + bytes);
    OSC__RELEASE(batch->newest_landing, landing);
}

/* Appends a whole record, for which there is room. Only a compare-and-swap has a `second`. */
OSC__INLINE void osc__batch_append(osc__batch *batch, osc__record record, const void *payload,
                                   const void *second, void *result)
{
    char *end = osc__record_write(batch->tail, record);

    if (record.kind != OSC__GET && osc__record_payload(record) > 0) {
        osc__copy(end, payload, record.bytes);
        end += record.bytes;
    }
    if (record.kind == OSC__COMPARE_SWAP) {
        osc__copy(end, second, record.bytes);
        end += record.bytes;
    }
    if (osc__record_reply(record) > 0)
        osc__batch_expect(batch, result, record.bytes);
    OSC__RELEASE(batch->tail, end);
}

static inline size_t osc__batch_unshipped(const osc__batch *batch)
{
    return batch != NULL ? (size_t)(OSC__ACQUIRE(batch->tail) - batch->shipped) : 0;
}

/* The oldest landing that has not been filled, or NULL. */
static inline osc__landing *osc__batch_next_landing(const osc__batch *batch)
{
    return batch->last_landed != OSC__ACQUIRE(batch->newest_landing) ? batch->last_landed - 1
                                                                     : NULL;
}

#endif
