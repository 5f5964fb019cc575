/* osc/impl/core/memory/lender.h: memory of another job in this process, which this one may offer to
 * its neighbours too. */
#ifndef OSC_IMPL_CORE_MEMORY_LENDER_H
#define OSC_IMPL_CORE_MEMORY_LENDER_H

#include "osc/impl/core/call.h"
#include "osc/impl/core/memory/state.h"

OSC__COLD osc_status osc__borrow_memory(osc__call *call, const osc_team *team,
                                        const osc_team *lender)
{
    osc__job **own = &team->job->window_layer->lender;

    osc__hold(call);
    if (lender == NULL || lender->job == team->job || lender->job->window_layer->lender != NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "`lender` must be a team of another job, which borrows nothing itself");
    if (*own != NULL && *own != lender->job)
        return OSC__REFUSE(call, OSC_ERR_ARG, "the job has another lender already");
    *own = lender->job;
    return OSC_OK;
}

/* The segment that holds all of the given memory, and the serial by which peers know it; or NULL.
 * Of the lender's, only those count that need no UCX, as its keys mean nothing to this job. */
static inline const osc__segment *osc__segment_to_offer(osc__job *job, const void *base,
                                                        size_t bytes, uint64_t *serial)
{
    const osc__segment *segment = osc__arena_segment_of(&job->arena, base, bytes);
    osc__job *lender = job->window_layer->lender;

    *serial = segment != NULL ? segment->serial : 0;
    if (segment != NULL || lender == NULL)
        return segment;
    pthread_mutex_lock(&lender->lock);
    segment = osc__arena_segment_of(&lender->arena, base, bytes);
    pthread_mutex_unlock(&lender->lock);
    if (segment == NULL || segment->region.head.segment < 0 || segment->region.head.has_ucx_key)
        return NULL;
    *serial = ~segment->serial; /* apart from the job's own */
    return segment;
}

#endif
