/* osc/impl/inline/record.h: the unit of the message route: one operation, or one step of a longer
 * one. */
#ifndef OSC_IMPL_INLINE_RECORD_H
#define OSC_IMPL_INLINE_RECORD_H

#include "osc/base/compiler.h"
#include "osc/base/elements.h"

#include <string.h>

/* X(kind, how many times `bytes` it carries, whether `bytes` come back, who applies it). The last
 * names a function osc__apply_NAME. The wire has room for 32 kinds. */
/* clang-format off */
#define OSC__RECORD_KINDS(X) \
    /* On `bytes` plain bytes at `offset`. A fetch is a get-accumulate, and a compare-and-swap \
     * carries the expected value, then the desired one. */ \
    X(OSC__PUT,          1, false, plain) \
    X(OSC__GET,          0, true,  plain) \
    X(OSC__ACCUMULATE,   1, false, plain) \
    X(OSC__FETCH,        1, true,  plain) \
    X(OSC__COMPARE_SWAP, 2, true,  plain) \
    /* The next `bytes` of a datatype's description of `offset` bytes, for slot `element`. */ \
    X(OSC__DESCRIBE,     1, false, describe) \
    /* Begins a transfer at `offset`, with the layout in slot `element`; carries its size. */ \
    X(OSC__BEGIN,        1, false, begin) \
    /* The transfer's next `bytes`. It is like the kind in `offset`, one of the first four. */ \
    X(OSC__PIECE,        0, false, piece) \
    /* The target does part of the put or get `op`, at `offset`, by reaching into the origin. It \
     * carries an osc__cma_order; the reply is one byte, 0 if that could not be done. */ \
    X(OSC__CMA_COPY,     1, false, cma_copy) \
    /* Earlier records take effect before later ones, for ranks that map the window too. */ \
    X(OSC__ORDER,        0, false, order) \
    /* `offset` is the osc_lock_kind; later records wait until the lock is granted. */ \
    X(OSC__LOCK,         0, false, lock) \
    X(OSC__UNLOCK,       0, false, unlock) \
    /* Later records wait for the target's post number `offset`. */ \
    X(OSC__AWAIT_POST,   0, false, await_post) \
    /* Later records wait until the target has applied all that came before fence `offset`. */ \
    X(OSC__AWAIT_FENCE,  0, false, await_fence) \
    /* The origin has no more records before its next fence. */ \
    X(OSC__END_EPOCH,    0, false, end_epoch) \
    /* Sets sequence flag number `bytes` of the control block to `offset`. */ \
    X(OSC__SET_FLAG,     0, false, set_flag) \
    /* Adds to counter `offset`; with `op`, only if the last operation was applied. */ \
    X(OSC__NOTIFY,       0, false, notify)

#define OSC__KIND_NAME(kind, carries, fetches, applier) kind,
#define OSC__KIND_CARRIES(kind, carries, fetches, applier) | (uint64_t)(carries) << 2 * (kind)
#define OSC__KIND_FETCHES(kind, carries, fetches, applier) | (uint32_t)(fetches) << (kind)
/* clang-format on */

typedef enum osc__record_kind { OSC__RECORD_KINDS(OSC__KIND_NAME) OSC__KIND_END } osc__record_kind;

/* On the wire: the offset, a word with the other fields (5, 5, 4 and 18 bits), and the payload. */
typedef struct osc__record {
    unsigned kind, element, op;
    size_t bytes;
    uint64_t offset;
} osc__record;

enum { OSC__RECORD_BYTES = 12 };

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
        record.kind | record.op << 5 | record.element << 9 | (uint32_t)record.bytes << 14;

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
    return osc__make_record(word & 31, word >> 9 & 31, word >> 5 & 15, word >> 14, offset);
}

/* What the record does: a piece does what its transfer does. */
OSC__INLINE uint64_t osc__record_action(osc__record record)
{
    return record.kind == OSC__PIECE ? record.offset : record.kind;
}

OSC__INLINE size_t osc__record_payload(osc__record record)
{
    const uint64_t action = osc__record_action(record);

    if (action >= OSC__KIND_END || (action == OSC__FETCH && record.op == OSC_NO_OP))
        return 0;
    return ((0 OSC__RECORD_KINDS(OSC__KIND_CARRIES)) >> 2 * action & 3) * record.bytes;
}

OSC__INLINE bool osc__action_fetches(uint64_t action)
{
    return action < OSC__KIND_END && ((0 OSC__RECORD_KINDS(OSC__KIND_FETCHES)) >> action & 1) != 0;
}

/* The bytes that the target sends back. */
OSC__INLINE size_t osc__record_reply(osc__record record)
{
    return osc__action_fetches(osc__record_action(record)) ? record.bytes : 0;
}

#endif
