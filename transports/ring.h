/* transports/ring.h: an ordered queue of messages in shared memory, from one writer to one reader.
 *
 * Each message takes a slot of one cache line, so a short one costs a single miss. A longer one
 * lies in the bulk area, at a place that both ends work out alike. A writer that dies halfway has
 * published nothing. */
#ifndef OSC_TRANSPORTS_RING_H
#define OSC_TRANSPORTS_RING_H

#include "osc/base/compiler.h"

#include <string.h>

enum {
    OSC__RING_SLOTS = 127, /* with the reader's line, two pages */
    OSC__SLOT_BYTES = 56,
    OSC__RING_MESSAGE = (32 << 10) + 512
};

typedef struct osc__slot {
    uint32_t turn; /* the message's number, counted from 1; stored last */
    uint32_t bytes;
    char data[OSC__SLOT_BYTES];
} OSC__OWN_LINE osc__slot;

/* The bulk area follows. All zero is an empty ring. */
typedef struct osc__ring {
    uint32_t messages_read, bulk_read;
    osc__slot slots[OSC__RING_SLOTS];
} osc__ring;

/* One end's private view. Counts wrap; only their differences matter. */
typedef struct osc__ring_end {
    osc__ring *ring;
    uint32_t capacity; /* of the bulk area: a power of two, at least twice the longest message */
    uint32_t slot, messages, bulk;
    uint32_t seen_messages_read, seen_bulk_read; /* spares the writer the reader's cache line */
    /* A short message is put together here. Built in its slot, it would lose the line to the
     * polling reader between one store and the next. */
    char draft[OSC__SLOT_BYTES];
} osc__ring_end;

/* The bulk count at the start of the next message, which never straddles the area's end. */
static inline uint32_t osc__ring_bulk_start(const osc__ring_end *end, size_t bytes)
{
    uint32_t left = end->capacity - (end->bulk & (end->capacity - 1));

    return bytes <= left ? end->bulk : end->bulk + left;
}

static inline uint32_t osc__ring_bulk_after(const osc__ring_end *end, size_t bytes)
{
    if (bytes <= OSC__SLOT_BYTES)
        return end->bulk;
    return osc__ring_bulk_start(end, bytes) + (uint32_t)osc__round_up(bytes, OSC__CACHE_LINE);
}

static inline char *osc__ring_place(const osc__ring_end *end, size_t bytes)
{
    if (bytes <= OSC__SLOT_BYTES)
        return end->ring->slots[end->slot].data;
    return (char *)(end->ring + 1) + (osc__ring_bulk_start(end, bytes) & (end->capacity - 1));
}

static inline void osc__ring_step(osc__ring_end *end, size_t bytes)
{
    end->bulk = osc__ring_bulk_after(end, bytes);
    end->messages++;
    end->slot = end->slot + 1 == OSC__RING_SLOTS ? 0 : end->slot + 1;
}

static inline bool osc__ring_seems_to_fit(const osc__ring_end *writer, size_t bytes)
{
    return writer->messages - writer->seen_messages_read < OSC__RING_SLOTS &&
           osc__ring_bulk_after(writer, bytes) - writer->seen_bulk_read <= writer->capacity;
}

/* Where to write the next message, or NULL while the ring is too full. */
static inline char *osc__ring_reserve(osc__ring_end *writer, size_t bytes)
{
    if (!osc__ring_seems_to_fit(writer, bytes)) {
        writer->seen_messages_read = OSC__ACQUIRE(writer->ring->messages_read);
        writer->seen_bulk_read = OSC__ACQUIRE(writer->ring->bulk_read);
        if (!osc__ring_seems_to_fit(writer, bytes))
            return NULL;
    }
    return bytes <= OSC__SLOT_BYTES ? writer->draft : osc__ring_place(writer, bytes);
}

static inline void osc__ring_publish(osc__ring_end *writer, size_t bytes)
{
    osc__slot *slot = &writer->ring->slots[writer->slot];

    osc__ring_step(writer, bytes);
    if (bytes <= OSC__SLOT_BYTES)
        memcpy(slot->data, writer->draft, sizeof slot->data);
    slot->bytes = (uint32_t)bytes;
    OSC__RELEASE(slot->turn, writer->messages);
}

/* The next message, which stays in place until it is consumed; or NULL. */
static inline const char *osc__ring_peek(const osc__ring_end *reader, size_t *bytes)
{
    const osc__slot *slot = &reader->ring->slots[reader->slot];

    if (OSC__ACQUIRE(slot->turn) != reader->messages + 1)
        return NULL;
    *bytes = osc__min(slot->bytes, OSC__RING_MESSAGE); /* a stray store cannot lead us outside */
    return osc__ring_place(reader, *bytes);
}

static inline void osc__ring_consume(osc__ring_end *reader, size_t bytes)
{
    osc__ring_step(reader, bytes);
    OSC__RELEASE(reader->ring->bulk_read, reader->bulk);
    OSC__RELEASE(reader->ring->messages_read, reader->messages);
}

#endif
