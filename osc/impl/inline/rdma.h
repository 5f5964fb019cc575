/* osc/impl/inline/rdma.h: UCX's own put, get, atomics and flush on one target, for the fast paths
 * and the engine alike.
 *
 * Nothing orders these against each other, or against a message, except a flush. What UCX does not
 * finish at once leaves its request in a ring, from which the engine reaps them in order. So an
 * operation or a flush is complete once `reaped` has passed it, and UCX holds no callback that
 * could outlive a window. */
#ifndef OSC_IMPL_INLINE_RDMA_H
#define OSC_IMPL_INLINE_RDMA_H

#include "osc/impl/datatype/element.h"
#include "osc/impl/inline/handles.h"
#include "transports/ucx.h"

/* UCX would queue without bound, so the engine hands out an allowance. An operation spends 1 of it,
 * or more if it leaves a request or is an atomic. Each allowance follows a flush, and the next
 * waits for that flush. So at most two are outstanding: the ring holds their requests, and a card's
 * send queue their atomics. That matters because UCX 1.16 to 1.22 abort if a peer fails while an
 * atomic waits for room. */
enum { OSC__RDMA_ALLOWANCE = 992, OSC__REQUEST_COST = 8, OSC__RDMA_REQUESTS = 256 };

typedef struct osc__rdma_request {
    void *handle;
    uint64_t operand; /* of an atomic: UCX may read it late */
} osc__rdma_request;

typedef struct osc__rdma_link {
    ucp_ep_h endpoint;
    ucp_rkey_h key;
    uint64_t address; /* of the window, in the target */

    /* Running totals. */
    uint64_t spent, allowed, spent_when_flushed;
    uint64_t issued, reaped, issued_when_flushed;

    /* The words, hashed to a bit each, on which an atomic may not have taken effect. */
    uint64_t unordered;
    unsigned unordered_op; /* of all those atomics if none fetches; else OSC_NO_OP */

    bool is_alone; /* no message to the target is outstanding, so UCX's flush is a whole flush */
    uint64_t old, discarded; /* for results that do not go straight to the program */
    ucp_request_param_t plain, atomic;
    osc__rdma_request requests[OSC__RDMA_REQUESTS];
} osc__rdma_link;

/* Takes what a UCX call has returned. False if that is a failure. */
OSC__INLINE bool osc__rdma_track(osc__rdma_link *link, ucs_status_ptr_t handle)
{
    if (OSC__LIKELY(handle == NULL)) {
        link->spent++;
        return true;
    }
    if (UCS_PTR_IS_ERR(handle))
        return false;
    link->requests[link->issued++ % OSC__RDMA_REQUESTS].handle = handle;
    link->spent += OSC__REQUEST_COST;
    return true;
}

/* `action` is OSC__PUT or OSC__GET. False if UCX fails, as for the next two. */
OSC__INLINE bool osc__rdma_copy(osc__rdma_link *link, unsigned action, size_t offset,
                                const void *from, void *to, size_t bytes)
{
    const uint64_t address = link->address + offset;

    return osc__rdma_track(
        link, action == OSC__PUT
                  ? ucp_put_nbx(link->endpoint, from, bytes, address, link->key, &link->plain)
                  : ucp_get_nbx(link->endpoint, to, bytes, address, link->key, &link->plain));
}

OSC__INLINE bool osc__rdma_flush(osc__rdma_link *link)
{
    if (link->spent == link->spent_when_flushed)
        return true;
    if (!osc__rdma_track(link, ucp_ep_flush_nbx(link->endpoint, &link->plain)))
        return false;
    link->spent_when_flushed = link->spent;
    link->issued_when_flushed = link->issued;
    return true;
}

/* One of UCX's atomics, on an aligned word of 4 or 8 bytes. */
typedef struct osc__rdma_atomic {
    ucp_atomic_op_t kind; /* UCP_ATOMIC_OP_LAST: UCX has none for the operation */
    unsigned posted_op;   /* the osc_op if it fetches nothing; else OSC_NO_OP */
} osc__rdma_atomic;

/* UCX has none for fetching bitwise operations: on shared memory, Debian 12's build of UCX 1.13
 * ignores their operand. */
OSC__INLINE osc__rdma_atomic osc__rdma_atomic_for(unsigned action, unsigned element, unsigned op)
{
    const bool posts = action == OSC__ACCUMULATE && op != OSC_REPLACE;
    osc__rdma_atomic atomic = {UCP_ATOMIC_OP_LAST, OSC_NO_OP};

    if (action == OSC__COMPARE_SWAP)
        atomic.kind = UCP_ATOMIC_OP_CSWAP;
    else if (op == OSC_REPLACE)
        atomic.kind = UCP_ATOMIC_OP_SWAP;
    else if (op == OSC_NO_OP || (op == OSC_SUM && osc__element_compares(element)))
        atomic.kind = UCP_ATOMIC_OP_ADD;
    else if (posts && op >= OSC_BAND)
        atomic.kind = op == OSC_BAND  ? UCP_ATOMIC_OP_AND
                      : op == OSC_BOR ? UCP_ATOMIC_OP_OR
                                      : UCP_ATOMIC_OP_XOR;
    if (posts && atomic.kind != UCP_ATOMIC_OP_LAST)
        atomic.posted_op = op;
    return atomic;
}

OSC__INLINE uint64_t osc__rdma_word_bit(const osc__rdma_link *link, size_t offset)
{
    return (uint64_t)1 << (link->address + offset) / sizeof(uint64_t) % 64;
}

/* Accumulates on one word apply in order, so only ones that commute may be in flight together. */
OSC__INLINE bool osc__rdma_atomic_may_go(osc__rdma_link *link, osc__rdma_atomic atomic,
                                         size_t offset)
{
    if (link->spent == link->spent_when_flushed && link->reaped == link->issued)
        link->unordered = 0;
    return (atomic.posted_op != OSC_NO_OP && atomic.posted_op == link->unordered_op) ||
           (link->unordered & osc__rdma_word_bit(link, offset)) == 0;
}

/* `operand` is NULL for 0. For a compare-and-swap it is the expected value, and `desired` the new
 * one. */
OSC__INLINE bool osc__rdma_update(osc__rdma_link *link, osc__rdma_atomic atomic, size_t offset,
                                  size_t bytes, const void *operand, const void *desired, void *old)
{
    uint64_t *value = &link->requests[link->issued % OSC__RDMA_REQUESTS].operand;
    const bool posts = atomic.posted_op != OSC_NO_OP;

    *value = 0;
    if (operand != NULL)
        memcpy(value, operand, bytes);
    if (atomic.kind == UCP_ATOMIC_OP_CSWAP)
        memmove(old, desired, bytes);
    link->atomic.op_attr_mask =
        UCP_OP_ATTR_FIELD_DATATYPE | (posts ? 0 : UCP_OP_ATTR_FIELD_REPLY_BUFFER);
    link->atomic.datatype = ucp_dt_make_contig(bytes);
    link->atomic.reply_buffer = old != NULL ? old : &link->discarded;
    ucs_status_ptr_t handle = ucp_atomic_op_nbx(link->endpoint, atomic.kind, value, 1,
                                                link->address + offset, link->key, &link->atomic);

    link->spent += posts ? OSC__REQUEST_COST - 1 : 0;
    if (posts || handle != NULL) {
        if (link->unordered_op != atomic.posted_op)
            link->unordered_op = link->unordered == 0 ? atomic.posted_op : (unsigned)OSC_NO_OP;
        link->unordered |= osc__rdma_word_bit(link, offset);
    }
    return osc__rdma_track(link, handle);
}

OSC__INLINE void osc__leave_ucx(osc__job_gates *gates)
{
    OSC__RELEASE(gates->is_in_ucx, false);
}

/* Takes UCX's worker without the job's lock, if it is lent and the link has allowance left.
 *
 * This is Dekker's exclusion with the cost on the rare side. Here a store is followed by a load,
 * and no fence. The progress thread clears `lends_worker`, has the kernel run a fence on this
 * thread, and then waits while `is_in_ucx` is set. If that fence falls after the store, it sees the
 * store; if before, this sees its own. */
OSC__INLINE bool osc__enter_ucx(osc__job_gates *gates, const osc__rdma_link *link)
{
    OSC__POKE(gates->is_in_ucx, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (OSC__LIKELY(OSC__ACQUIRE(gates->lends_worker) && link->spent < link->allowed))
        return true;
    osc__leave_ucx(gates);
    return false;
}

#endif
