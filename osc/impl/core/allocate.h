/* osc/impl/core/allocate.h: osc_alloc and osc_free. */
#ifndef OSC_IMPL_CORE_ALLOCATE_H
#define OSC_IMPL_CORE_ALLOCATE_H

#include "osc/impl/core/call.h"

/* `pointer` is the address of an object pointer of any type. */
static inline void osc__store_pointer(void *pointer, void *value)
{
    memcpy(pointer, &value, sizeof value);
}

static inline osc_status osc__allocate(osc__call *call, const osc_team *team, size_t bytes,
                                       void *pointer)
{
    osc__job *job = team->job;
    osc__extent *extent;

    if (pointer == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`base` is NULL: pass the address of a pointer");
    osc__hold(call);
    OSC__TRY(osc__arena_take(&job->arena, bytes, &extent, &call->cause));
    if (!osc__tree_add(&job->arena.allocations, &extent->range)) {
        osc__arena_give(&job->arena, extent);
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory to keep track of an allocation");
    }
    osc__store_pointer(pointer, osc__extent_base(extent));
    return OSC_OK;
}

static inline osc_status osc__deallocate(osc__call *call, const osc_team *team, void *base)
{
    osc__job *job = team->job;
    const uintptr_t start = (uintptr_t)base;

    if (base == NULL)
        return OSC_OK;
    osc__hold(call);
    osc__range *range = osc__tree_find(&job->arena.allocations, start, start + 1);
    if (range == NULL || range->start != start)
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "%p is not from osc_alloc, or is free already: pass the pointer itself, "
                           "not its address, and only once",
                           base);
    osc__tree_remove(&job->arena.allocations, range);
    osc__arena_give(&job->arena, OSC__ITEM(range, osc__extent, range));
    return OSC_OK;
}

#endif
