/* osc/impl/inline/flush.h: the flushes, inline. Each does the whole job, or returns false. */
#ifndef OSC_IMPL_INLINE_FLUSH_H
#define OSC_IMPL_INLINE_FLUSH_H

#include "osc/impl/inline/rdma.h"

/* Programs wait by flushing, so one flush in this many goes to the engine, which serves peers. */
enum { OSC__FLUSHES_PER_POLL = 2048 };

/* Threads may lose each other's counts, which only moves the next poll. */
OSC__INLINE bool osc__poll_can_wait(uint16_t *flushes)
{
    const uint16_t count = (uint16_t)(OSC__PEEK(*flushes) + 1);

    OSC__POKE(*flushes, count);
    return OSC__LIKELY(count % OSC__FLUSHES_PER_POLL != 0);
}

/* A get is complete locally once it has been read, so later ones must not be read before it. */
OSC__INLINE void osc__fence_for(osc__flush_kind how)
{
    if (how == OSC__LOCALLY)
        osc__acquire_fence();
    else
        osc__full_fence();
}

/* Stores to mapped memory are all that can be outstanding on a settled target. Another thread may
 * have settled it, and written this one's results. */
OSC__INLINE bool osc__try_complete(const bool *settled, uint16_t *flushes, osc__flush_kind how)
{
    if (!OSC__ACQUIRE(*settled) || !osc__poll_can_wait(flushes))
        return false;
    osc__fence_for(how);
    return true;
}

/* If UCX's flush does not end at once, the engine waits for that same one. `link` may be NULL. */
OSC__INLINE bool osc__try_rdma_flush(osc__job_gates *gates, osc__rdma_link *link,
                                     osc__flush_kind how)
{
    if (link == NULL || !osc__enter_ucx(gates, link))
        return false;
    const bool is_done = link->is_alone && link->spent != link->spent_when_flushed &&
                         (how == OSC__LOCALLY || osc__rdma_flush(link)) &&
                         link->reaped == link->issued;

    link->spent += how == OSC__LOCALLY && is_done; /* so that a loop of these comes to the engine */
    osc__leave_ucx(gates);
    if (is_done)
        osc__fence_for(how);
    return is_done;
}

OSC__INLINE bool osc__try_flush(osc_win *win, int rank, osc__flush_kind how)
{
    if (!osc__is_member(win, rank))
        return false;
    osc__target *target = osc__target_of(win, rank);

    return osc__try_complete(&target->settled, &target->flushes, how) ||
           osc__try_rdma_flush(win->job_gates, OSC__PEEK(target->rdma), how);
}

OSC__INLINE bool osc__try_flush_all(osc_win *win, osc__flush_kind how)
{
    return win != NULL && osc__try_complete(&win->settled, &win->flushes, how);
}

#endif
