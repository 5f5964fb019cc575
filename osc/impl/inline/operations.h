/* osc/impl/inline/operations.h: puts, gets and accumulates, inline. Each function here either does
 * the whole job or changes nothing and returns false; the engine then does it, or says what is
 * wrong. */
#ifndef OSC_IMPL_INLINE_OPERATIONS_H
#define OSC_IMPL_INLINE_OPERATIONS_H

#include "osc/impl/datatype/element.h"
#include "osc/impl/inline/rdma.h"
#include "osc/impl/reduce/atomics.h"

OSC__INLINE bool osc__try_append(osc_win *win, const osc__target *target, osc__record record,
                                 const void *payload, const void *second, void *result)
{
    osc__batch *batch = OSC__PEEK(target->batch);

    if (batch == NULL || record.bytes - 1 >= batch->eager_limit ||
        osc__record_room(record) > osc__batch_room(batch))
        return false;
    osc__batch_append(batch, record, payload, second, result);
    win->stats.eager_operations++;
    return true;
}

OSC__INLINE bool osc__try_rdma_copy(osc_win *win, osc__rdma_link *link, unsigned action,
                                    size_t offset, const void *from, void *to, size_t bytes)
{
    osc__job_gates *gates = win->job_gates;

    if (!osc__enter_ucx(gates, link))
        return false;
    const bool went =
        bytes - 1 < gates->longest_copy && osc__rdma_copy(link, action, offset, from, to, bytes);

    if (OSC__LIKELY(went)) {
        win->stats.rdma_operations++;
        win->stats.bytes += action == OSC__PUT ? bytes : 0;
    }
    osc__leave_ucx(gates);
    return went;
}

/* `action` is OSC__PUT or OSC__GET. The buffer may lie in the same window. */
OSC__INLINE bool osc__try_copy(osc_win *win, int rank, size_t disp, unsigned action,
                               const void *from, void *to, size_t bytes)
{
    size_t offset;

    if (!osc__is_member(win, rank) || OSC__UNLIKELY(action == OSC__PUT ? from == NULL : to == NULL))
        return false;
    const osc__target *target = osc__target_of(win, rank);
    if (!osc__in_range(target, disp, bytes, &offset))
        return false;
    char *direct = OSC__PEEK(target->direct);
    if (direct == NULL) {
        osc__rdma_link *link = OSC__PEEK(target->rdma);

        return link != NULL
                   ? osc__try_rdma_copy(win, link, action, offset, from, to, bytes)
                   : osc__try_append(win, target, osc__make_record(action, 0, 0, bytes, offset),
                                     from, NULL, to);
    }
    osc__copy(action == OSC__PUT ? direct + offset : to,
              action == OSC__PUT ? from : direct + offset, bytes);
    return true;
}

OSC__INLINE bool osc__cpu_atomic_applies(const osc_win *win, const char *at, size_t bytes)
{
    return win->atomicity == OSC__BY_CPU && (bytes == 4 || bytes == 8) &&
           (uintptr_t)at % bytes == 0;
}

OSC__INLINE void osc__update_locked(osc__record record, char *at, const void *operand,
                                    const void *desired, void *old)
{
    uint64_t before;

    if (record.kind != OSC__COMPARE_SWAP) {
        osc__reduce_one(record.element, record.op, at, operand, old);
        return;
    }
    memcpy(&before, at, record.bytes);
    if (memcmp(&before, operand, record.bytes) == 0)
        memmove(at, desired, record.bytes);
    memcpy(old, &before, record.bytes);
}

/* Updates one element in memory that is mapped here. */
OSC__INLINE bool osc__try_update(const osc_win *win, const osc__target *target, char *at,
                                 osc__record record, const void *operand, const void *desired,
                                 void *old)
{
    if (OSC__LIKELY(win->atomicity == OSC__BY_STRIPES)) {
        osc__stripe *stripe = osc__stripe_of(target->control->stripes, record.offset);

        if (OSC__UNLIKELY(!osc__stripe_try(stripe, (uint32_t)win->group.rank + 1)))
            return false;
        osc__update_locked(record, at, operand, desired, old);
        osc__stripe_release(stripe);
        return true;
    }
    if (!osc__cpu_atomic_applies(win, at, record.bytes))
        return false;
    if (record.kind == OSC__COMPARE_SWAP)
        osc__atomic_compare_swap(at, operand, desired, old, record.bytes);
    else
        osc__atomic_one(record.element, record.op, at, operand, old);
    return true;
}

/* Updates one element of a window with hardware_atomics. `link` may be NULL. */
OSC__INLINE bool osc__try_rdma_update(osc_win *win, osc__rdma_link *link, osc__record record,
                                      const void *operand, const void *desired, void *old)
{
    const osc__rdma_atomic atomic = osc__rdma_atomic_for(record.kind, record.element, record.op);
    osc__job_gates *gates = win->job_gates;

    if (atomic.kind == UCP_ATOMIC_OP_LAST || (record.bytes != 4 && record.bytes != 8) ||
        link == NULL || (link->address + record.offset) % record.bytes != 0 ||
        !osc__enter_ucx(gates, link))
        return false;
    const bool went = osc__rdma_atomic_may_go(link, atomic, record.offset) &&
                      osc__rdma_update(link, atomic, record.offset, record.bytes,
                                       record.op != OSC_NO_OP ? operand : NULL, desired, old);

    if (OSC__LIKELY(went))
        win->stats.rdma_operations++;
    osc__leave_ucx(gates);
    return went;
}

OSC__INLINE bool osc__is_plain_update(unsigned action, unsigned element, unsigned op,
                                      const void *operand, const void *desired, const void *old)
{
    if (action == OSC__COMPARE_SWAP)
        return osc__element_compares(element) && operand != NULL && desired != NULL && old != NULL;
    if (!osc__op_applies(element, op) || osc__element_is_padded(element))
        return false;
    if (action == OSC__ACCUMULATE)
        return op != OSC_NO_OP && operand != NULL;
    return (op == OSC_NO_OP || operand != NULL) && old != NULL;
}

/* `action` is OSC__ACCUMULATE, OSC__FETCH, or OSC__COMPARE_SWAP, whose operand is the expected
 * value. */
OSC__INLINE bool osc__try_accumulate(osc_win *win, int rank, size_t disp, unsigned action,
                                     size_t count, osc_type type, osc_op op, const void *operand,
                                     const void *desired, void *old)
{
    const unsigned element = osc__element_of(type);
    size_t bytes, offset;

    if (!osc__is_member(win, rank) ||
        !osc__is_plain_update(action, element, (unsigned)op, operand, desired, old) ||
        __builtin_mul_overflow(count, osc__element_bytes(element), &bytes))
        return false;
    const osc__target *target = osc__target_of(win, rank);
    if (!osc__in_range(target, disp, bytes, &offset))
        return false;
    const osc__record record = osc__make_record(action, element, (unsigned)op, bytes, offset);
    char *direct = OSC__PEEK(target->direct);
    if (direct == NULL)
        return win->atomicity == OSC__BY_STRIPES
                   ? osc__try_append(win, target, record, operand, desired, old)
                   : count == 1 && osc__try_rdma_update(win, OSC__PEEK(target->rdma), record,
                                                        operand, desired, old);
    return count == 1 && (action == OSC__COMPARE_SWAP || osc__reduces_inline(element, op)) &&
           osc__try_update(win, target, direct + offset, record, operand, desired, old);
}

static inline osc_status osc__issue(const char *name, osc_win *win, const osc__operation *operation)
{
    if (operation->request != NULL)
        *operation->request = NULL;
    return OSC__TO_ENGINE_AS(name, win, operate, win, operation);
}

/* Cold, so that the operation is put together here and not beside every fast path. */
OSC__COLD osc_status osc__operate_plainly(const char *name, osc_win *win, int rank, size_t disp,
                                          unsigned action, size_t count, osc_type type, osc_op op,
                                          const void *source, const void *expected, void *result)
{
    const osc__operation operation = {action,
                                      (unsigned)op,
                                      {rank, 0, disp, count, type},
                                      {(void *)(uintptr_t)source, count, type},
                                      {result, count, type},
                                      expected,
                                      NULL};
    return osc__issue(name, win, &operation);
}

#endif
