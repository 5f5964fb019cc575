/* osc/impl/inline/flush.h: the flushes, inline. Each does the whole job, or returns false. */
#ifndef OSC_IMPL_INLINE_FLUSH_H
#define OSC_IMPL_INLINE_FLUSH_H

#include "osc/impl/inline/handles.h"

/* Programs wait by flushing, so one flush in this many goes to the engine, which serves peers. */
enum { OSC__FLUSHES_PER_POLL = 2048 };

/* Threads may lose each other's counts, which only moves the next poll. */
OSC__INLINE bool osc__poll_can_wait(uint16_t *flushes)
{
    const uint16_t count = (uint16_t)(OSC__PEEK(*flushes) + 1);

    OSC__POKE(*flushes, count);
    return OSC__LIKELY(count % OSC__FLUSHES_PER_POLL != 0);
}

/* Stores to mapped memory are all that can be outstanding on a settled target. Another thread may
 * have settled it, and written this one's results. */
OSC__INLINE bool osc__try_complete(const bool *settled, uint16_t *flushes, osc__flush_kind how)
{
    if (!OSC__ACQUIRE(*settled) || !osc__poll_can_wait(flushes))
        return false;
    if (how == OSC__LOCALLY)
        __atomic_signal_fence(__ATOMIC_SEQ_CST); /* a loop that polls must load again */
    else
        osc__full_fence();
    return true;
}

OSC__INLINE bool osc__try_flush(osc_win *win, int rank, osc__flush_kind how)
{
    return osc__is_member(win, rank) && osc__try_complete(&osc__target_of(win, rank)->settled,
                                                          &osc__target_of(win, rank)->flushes, how);
}

OSC__INLINE bool osc__try_flush_all(osc_win *win, osc__flush_kind how)
{
    return win != NULL && osc__try_complete(&win->settled, &win->flushes, how);
}

#endif
