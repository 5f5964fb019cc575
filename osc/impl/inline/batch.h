/* osc/impl/inline/batch.h: the buffer in which an origin gathers records for one target.
 *
 * Records grow from the front. Reply slots, which say where the answers go, grow from the back.
 *
 * The program's thread appends with no lock and no atomic instruction, while the progress thread,
 * which holds the job's lock, may copy records out and fill slots. So an append publishes in order:
 * 1. It writes the record past `tail`, and the slot below `newest_slot`. Nobody looks there.
 * 2. It lowers `limit`, and releases `newest_slot`.
 * 3. It releases `tail`.
 * Whoever acquires `tail` thus sees each record before it whole, and that record's slot, so no
 * reply can arrive ahead of its slot. It may also see the slot of a record that it has not seen:
 * that one is simply not filled yet, and its share of `limit` is charged to the credit a fragment
 * early. A batch is reset or freed only by the program's thread, or after that thread has shut its
 * gate. */
#ifndef OSC_IMPL_INLINE_BATCH_H
#define OSC_IMPL_INLINE_BATCH_H

#include "osc/base/copy.h"
#include "osc/base/list.h"
#include "osc/impl/inline/record.h"

typedef struct osc__reply_slot {
    void *to;
    size_t bytes; /* 0: `to` is a transfer, which knows the rest */
} osc__reply_slot;

/* The buffer follows. */
typedef struct osc__batch {
    char *tail;
    char *limit; /* falls by each reply slot and its reply, so that the replies fit a message too */
    osc__reply_slot *newest_slot;
    size_t eager_limit;

    /* Under the job's lock. */
    char *shipped, *limit_when_shipped;
    osc__reply_slot *last_filled;
    osc__list link;
} osc__batch;

/* `capacity` is a multiple of the size of a reply slot. */
static inline void osc__batch_init(osc__batch *batch, size_t capacity, size_t eager_limit)
{
    batch->tail = batch->shipped = (char *)(batch + 1);
    batch->limit = batch->limit_when_shipped = batch->tail + capacity;
    batch->newest_slot = batch->last_filled = (osc__reply_slot *)(void *)batch->limit;
    batch->eager_limit = eager_limit;
}

OSC__INLINE size_t osc__batch_room(const osc__batch *batch)
{
    return (size_t)(batch->limit - batch->tail);
}

/* The room that a record takes when it has a reply slot of its own. */
OSC__INLINE size_t osc__record_room(osc__record record)
{
    const size_t reply = osc__record_reply(record);

    return OSC__RECORD_BYTES + osc__record_payload(record) +
           (reply > 0 ? sizeof(osc__reply_slot) + reply : 0);
}

OSC__INLINE void osc__batch_charge(osc__batch *batch, size_t bytes)
{
    OSC__POKE(batch->limit, batch->limit - bytes);
}

OSC__INLINE void osc__batch_expect(osc__batch *batch, void *to, size_t bytes)
{
    osc__reply_slot *slot = batch->newest_slot - 1;

    slot->to = to;
    slot->bytes = bytes;
    osc__batch_charge(batch, sizeof *slot + bytes);
    OSC__RELEASE(batch->newest_slot, slot);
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

/* The oldest reply slot that has not been filled, or NULL. */
static inline osc__reply_slot *osc__batch_next_slot(const osc__batch *batch)
{
    return batch->last_filled != OSC__ACQUIRE(batch->newest_slot) ? batch->last_filled - 1 : NULL;
}

#endif
