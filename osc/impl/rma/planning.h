/* osc/impl/rma/planning.h: checks an operation and turns it into a plan. It changes nothing. */
#ifndef OSC_IMPL_RMA_PLANNING_H
#define OSC_IMPL_RMA_PLANNING_H

#include "osc/impl/core/bounds.h"
#include "osc/impl/core/checks.h"
#include "osc/impl/sync/notify.h"

/* No object lies in the first page, so data there means a NULL base without absolute offsets. */
enum { OSC__LOWEST_ADDRESS = 4096 };

/* `role` names the buffer in a refusal, as below. */
OSC__INLINE osc_status osc__data_bytes(osc__call *call, const char *role, size_t count,
                                       osc_type type, size_t *bytes)
{
    *bytes = 0;
    if (count == 0)
        return OSC_OK;
    if (type == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "the type of the %s is NULL", role);
    if (__builtin_mul_overflow(count, osc__layout_of(type)->size, bytes))
        return OSC__REFUSE(call, OSC_ERR_LIMIT,
                           "the %s, %zu elements of %zu bytes, is over SIZE_MAX", role, count,
                           osc__layout_of(type)->size);
    return OSC_OK;
}

OSC__INLINE osc_status osc__check_fit(osc__call *call, const char *from, size_t bytes,
                                      const char *role, size_t count, osc_type type)
{
    size_t room;

    if (bytes == 0)
        return OSC_OK;
    OSC__TRY(osc__data_bytes(call, role, count, type, &room));
    if (bytes <= room)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_TYPE,
                       "the %s has %zu bytes, but the %s holds only %zu (counts are in elements of "
                       "their type)",
                       from, bytes, role, room);
}

static inline osc_status osc__plan_sizes(osc__call *call, const osc__operation *operation,
                                         osc__plan *plan)
{
    const osc_remote_buffer *remote = &operation->remote;
    const osc_local_buffer *source = &operation->source, *result = &operation->result;

    plan->source_bytes = 0;
    if (plan->action != OSC__GET && plan->op != OSC_NO_OP) {
        OSC__TRY(osc__data_bytes(call, "source", source->count, source->type, &plan->source_bytes));
        OSC__TRY(osc__check_fit(call, "source", plan->source_bytes, "remote buffer", remote->count,
                                remote->type));
    }
    plan->bytes = plan->source_bytes;
    if (!osc__action_fetches(plan->action))
        return OSC_OK;
    OSC__TRY(osc__data_bytes(call, "remote buffer", remote->count, remote->type, &plan->bytes));
    return osc__check_fit(call, "remote buffer", plan->bytes, "local buffer", result->count,
                          result->type);
}

static inline osc_status osc__check_same_element(osc__call *call, unsigned element, osc_type type)
{
    const unsigned local = osc__layout_of(type)->element;

    if (local == element)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_TYPE,
                       "the remote buffer is made of %s and a local one of %s: an accumulate needs "
                       "one element type throughout",
                       osc__element_name(element),
                       local != 0 ? osc__element_name(local) : "several types");
}

static inline osc_status osc__plan_elements(osc__call *call, const osc__operation *operation,
                                            osc__plan *plan)
{
    plan->element = osc__layout_of(operation->remote.type)->element;
    if (plan->action == OSC__COMPARE_SWAP) {
        if (osc__element_compares(osc__element_of(operation->remote.type)))
            return operation->expected != NULL
                       ? OSC_OK
                       : OSC__REFUSE(call, OSC_ERR_ARG, "`expected` is NULL");
        if (osc__type_is_derived(operation->remote.type))
            return OSC__REFUSE(call, OSC_ERR_TYPE, "`type` must be a predefined integer type");
        return OSC__REFUSE(call, OSC_ERR_OP, "compare-and-swap is for integers, not for %s",
                           osc__element_name(plan->element));
    }
    if (plan->element != 0 && plan->source_bytes > 0)
        OSC__TRY(osc__check_same_element(call, plan->element, operation->source.type));
    if (plan->element != 0 && plan->action == OSC__FETCH)
        OSC__TRY(osc__check_same_element(call, plan->element, operation->result.type));
    OSC__TRY(osc__check_op(call, plan->element, plan->op));
    if (plan->source_bytes == 0)
        plan->op = OSC_NO_OP;
    return OSC_OK;
}

OSC__INLINE osc__side osc__side_at(uintptr_t start, osc_type type)
{
    const osc__layout *layout = osc__layout_of(type);
    const osc__side side = {layout->dense ? start + (uintptr_t)layout->start : start,
                            layout->dense ? NULL : type};
    return side;
}

OSC__INLINE osc_status osc__plan_local(osc__call *call, const char *role, osc_local_buffer buffer,
                                       size_t bytes, osc__side *side)
{
    ptrdiff_t low, high;

    side->start = 0;
    side->type = NULL;
    if (bytes == 0)
        return OSC_OK;
    if (!osc__layout_span(osc__layout_of(buffer.type), bytes, &low, &high))
        return OSC__REFUSE(call, OSC_ERR_LIMIT, "the %s spans more than PTRDIFF_MAX bytes", role);
    if (buffer.base == NULL && low < OSC__LOWEST_ADDRESS)
        return OSC__REFUSE(call, OSC_ERR_ARG, "the %s is NULL", role);
    *side = osc__side_at((uintptr_t)buffer.base, buffer.type);
    return OSC_OK;
}

/* A displacement or a count that would fit as a number of bytes is most likely meant as one. */
OSC__COLD const char *osc__range_advice(const osc__target *target, const osc_remote_buffer *remote,
                                        size_t bytes, ptrdiff_t low)
{
    const size_t size = osc__layout_of(remote->type)->size;

    if (target->disp_unit > 1 && remote->disp % target->disp_unit == 0 &&
        low > (ptrdiff_t)target->bytes && osc__fits(target, remote->disp, bytes))
        return " (`disp` counts units of disp_unit, not bytes)";
    if (size > 1 && remote->count % size == 0 && low >= 0 &&
        osc__fits(target, (size_t)low, remote->count))
        return " (`count` counts elements, not bytes)";
    return "";
}

OSC__COLD osc_status osc__refuse_range(osc__call *call, osc_win *win, const osc__plan *plan,
                                       const osc_remote_buffer *remote, ptrdiff_t low,
                                       ptrdiff_t high)
{
    const osc__target *target = osc__target_of(win, plan->rank);

    if (win->core->flavour == OSC__DYNAMIC)
        return OSC__REFUSE(call, OSC_ERR_RANGE,
                           "the %zu bytes at address %#zx are not all attached to rank %d's window",
                           plan->bytes, remote->disp, plan->rank);
    return OSC__REFUSE(
        call, OSC_ERR_RANGE, "bytes %td..%td are outside rank %d's window of %zu bytes%s", low,
        high, plan->rank, target->bytes, osc__range_advice(target, remote, plan->bytes, low));
}

static inline osc_status osc__check_alignment(osc__call *call, const osc_win *win,
                                              const osc__plan *plan, const osc__layout *layout,
                                              size_t offset)
{
    const size_t size = osc__element_bytes(plan->element);

    if ((size == 4 || size == 8) &&
        osc__layout_is_aligned(layout, win->members[plan->rank].address + offset, plan->bytes,
                               size))
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                       "with hardware_atomics, elements must be of 4 or 8 bytes and naturally "
                       "aligned; these are %s at byte %zu",
                       osc__element_name(plan->element), offset);
}

static inline osc_status osc__plan_remote(osc__call *call, osc_win *win,
                                          const osc_remote_buffer *remote, osc__plan *plan)
{
    const osc__target *target = osc__target_of(win, plan->rank);
    const osc__layout *layout = osc__layout_of(remote->type);
    ptrdiff_t low, high;
    size_t offset;

    if (__builtin_mul_overflow(remote->disp, target->disp_unit, &offset) ||
        !osc__touched_span(layout, offset, plan->bytes, &low, &high))
        return OSC__REFUSE(call, OSC_ERR_RANGE,
                           "%zu bytes at displacement %zu, in units of %zu, are past any address, "
                           "and outside rank %d's window of %zu bytes",
                           plan->bytes, remote->disp, target->disp_unit, plan->rank,
                           osc__win_size(win, plan->rank));
    const bool knows_regions = win->core->flavour == OSC__DYNAMIC && plan->rank == win->group.rank;
    if (knows_regions)
        osc__hold(call);
    if (knows_regions ? !osc__win_owns_layout(win, layout, offset, plan->bytes)
                      : !osc__span_fits(target, low, high))
        return osc__refuse_range(call, win, plan, remote, low, high);
    if (plan->action >= OSC__ACCUMULATE && win->atomicity != OSC__BY_STRIPES)
        OSC__TRY(osc__check_alignment(call, win, plan, layout, offset));
    plan->remote = osc__side_at(offset, remote->type);
    return OSC_OK;
}

/* Rank and epoch have been checked. An operation that moves nothing gets plan->bytes == 0, and only
 * its rank and counter besides. */
OSC__ONE_COPY osc_status osc__plan_operation(osc__call *call, osc_win *win,
                                             const osc__operation *operation, osc__plan *plan)
{
    const int notify = operation->remote.notify;

    plan->rank = operation->remote.rank;
    plan->counter = notify > 0 ? notify - 1 : notify < 0 ? notify : -1;
    plan->action = operation->action;
    plan->op = operation->op;
    plan->element = 0;
    plan->expected = operation->expected;
    if (notify != 0)
        OSC__TRY(osc__check_counter(call, win, plan->counter));
    OSC__TRY(osc__plan_sizes(call, operation, plan));
    if (plan->bytes == 0)
        return OSC_OK;
    if (plan->action >= OSC__ACCUMULATE)
        OSC__TRY(osc__plan_elements(call, operation, plan));
    OSC__TRY(osc__plan_remote(call, win, &operation->remote, plan));
    OSC__TRY(osc__plan_local(call, "source", operation->source, plan->source_bytes, &plan->source));
    return osc__plan_local(call, "local buffer", operation->result,
                           osc__action_fetches(plan->action) ? plan->bytes : 0, &plan->result);
}

#endif
