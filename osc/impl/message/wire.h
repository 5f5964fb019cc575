/* osc/impl/message/wire.h: what messages look like. Nothing on the wire is aligned.
 *
 * A fragment carries records from an origin to a target, which applies them in order. The target
 * answers with replies, which carry the bytes that were asked for, in the order of asking, and say
 * how much it has served. */
#ifndef OSC_IMPL_MESSAGE_WIRE_H
#define OSC_IMPL_MESSAGE_WIRE_H

#include "osc/base/copy.h"
#include "osc/base/elements.h"

#include <string.h>

/* The first byte of every message. */
typedef enum osc__message_kind {
    OSC__FRAGMENT,
    OSC__REPLY,
    OSC__REFUSAL,
    OSC__CLOSE_NOTICE,
    OSC__COLLECTIVE_MESSAGE,
    OSC__FAILURE_NOTICE
} osc__message_kind;

enum {
    OSC__ANSWER = 1,  /* the sender wants an answer, even if it has asked for no data */
    OSC__WITHDRAW = 2 /* the origin no longer waits for its lock; acted on out of turn */
};

/* Opens every message that concerns a window. */
typedef struct osc__header {
    uint8_t kind, flags;
    uint16_t weight; /* of a fragment: the credit that it uses */
    uint32_t window; /* the receiver's id for it */
    uint32_t rank;   /* the sender's, in the window */
} osc__header;

/* The data follows. */
typedef struct osc__reply {
    osc__header header;
    uint32_t served; /* the weight of all fragments applied so far */
} osc__reply;

/* Stands in for the reply to a record that the target would not apply. */
typedef struct osc__refusal {
    osc__header header;
    uint32_t status;
    uint64_t withheld;      /* bytes of data that will not come */
    uint64_t offset, bytes; /* what was to be touched */
} osc__refusal;

/* Says that the sender has begun to free the window. */
typedef struct osc__close_notice {
    osc__header header;
    uint32_t sender_window, receiver_rank; /* for an answer from one who has forgotten the window */
} osc__close_notice;

/* Part of a collective call. The data follows. */
typedef struct osc__collective_header {
    uint8_t kind, unused[3];
    uint32_t signature; /* of the call and its arguments, on which the members must agree */
    uint64_t team;
} osc__collective_header;

typedef struct osc__failure_notice {
    uint8_t kind, unused[3];
    uint32_t rank; /* in the world */
} osc__failure_notice;

typedef enum osc__record_kind {
    /* On `bytes` plain bytes at `offset`. */
    OSC__PUT,
    OSC__GET,
    OSC__ACCUMULATE,
    OSC__FETCH,        /* get-accumulate */
    OSC__COMPARE_SWAP, /* carries the expected value, then the desired one */
    /* A transfer: an operation that is long, or has a datatype. */
    OSC__DESCRIBE, /* the next `bytes` of a description of `offset` bytes, for slot `element` */
    OSC__BEGIN,    /* at `offset`, with the layout in slot `element`; carries the byte count */
    OSC__PIECE,    /* the next `bytes`; `offset` is one of the first four kinds */
    /* The target does part of the put or get `op`, at `offset`, by reaching into the origin. It
     * carries an osc__cma_order; the reply is one byte, 0 if that could not be done. */
    OSC__CMA_COPY,
    /* Synchronisation. */
    OSC__LOCK, /* `offset` is the osc_lock_kind; later records wait until it is granted */
    OSC__UNLOCK,
    OSC__AWAIT_POST, /* later records wait for the target's post number `offset` */
    OSC__SET_FLAG,   /* sets sequence flag number `bytes` of the control block to `offset` */
    OSC__NOTIFY /* adds to counter `offset`; with `op`, only if the last operation was applied */
} osc__record_kind;

typedef struct osc__cma_order {
    uint64_t address, bytes; /* in the origin */
} osc__cma_order;

/* On the wire: the offset, a word with the other fields, and the payload. */
typedef struct osc__record {
    unsigned kind, element, op;
    size_t bytes;
    uint64_t offset;
} osc__record;

enum {
    OSC__RECORD_BYTES = 12,
    OSC__NO_SLOT = 31 /* a transfer of plain bytes */
};

OSC__INLINE osc__record osc__make_record(unsigned kind, unsigned element, unsigned op, size_t bytes,
                                         uint64_t offset)
{
    const osc__record record = {kind, element, op, bytes, offset};
    return record;
}

/* Returns where the payload goes. */
OSC__INLINE char *osc__record_write(char *to, osc__record record)
{
    const uint32_t word =
        record.kind | record.op << 4 | record.element << 8 | (uint32_t)record.bytes << 13;

    memcpy(to, &record.offset, sizeof record.offset);
    memcpy(to + sizeof record.offset, &word, sizeof word);
    return to + OSC__RECORD_BYTES;
}

OSC__INLINE osc__record osc__record_read(const char *from)
{
    uint64_t offset;
    uint32_t word;

    memcpy(&offset, from, sizeof offset);
    memcpy(&word, from + sizeof offset, sizeof word);
    return osc__make_record(word & 15, word >> 8 & 31, word >> 4 & 15, word >> 13, offset);
}

/* What the record does: a piece does what its transfer does. */
OSC__INLINE uint64_t osc__record_action(osc__record record)
{
    return record.kind == OSC__PIECE ? record.offset : record.kind;
}

OSC__INLINE size_t osc__record_payload(osc__record record)
{
    switch (osc__record_action(record)) {
    case OSC__PUT:
    case OSC__ACCUMULATE:
    case OSC__DESCRIBE:
    case OSC__BEGIN:
    case OSC__CMA_COPY:
        return record.bytes;
    case OSC__FETCH:
        return record.op == OSC_NO_OP ? 0 : record.bytes;
    case OSC__COMPARE_SWAP:
        return 2 * record.bytes;
    default:
        return 0;
    }
}

OSC__INLINE bool osc__action_fetches(uint64_t action)
{
    return action == OSC__GET || action == OSC__FETCH || action == OSC__COMPARE_SWAP;
}

/* The bytes that the target sends back. */
OSC__INLINE size_t osc__record_reply(osc__record record)
{
    return osc__action_fetches(osc__record_action(record)) ? record.bytes : 0;
}

#endif
