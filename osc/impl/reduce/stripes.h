/* osc/impl/reduce/stripes.h: the locks that make accumulates atomic. A window's memory is cut into
 * granules, which take the stripes in turn. An element belongs to the granule of its first byte. */
#ifndef OSC_IMPL_REDUCE_STRIPES_H
#define OSC_IMPL_REDUCE_STRIPES_H

#include "osc/base/compiler.h"

typedef struct osc__stripe {
    uint32_t holder; /* 0: free */
} OSC__OWN_LINE osc__stripe;

/* Smaller granules let more ranks work at once, but every lock taken drains the store buffer: at
 * 4 KiB, summing a tile of a matrix takes twice as long as it does unguarded. */
enum { OSC__STRIPES = 64, OSC__GRANULE = 32768 };

/* `offset` counts from the window's base, so that every process finds the same stripe. */
OSC__INLINE osc__stripe *osc__stripe_of(osc__stripe *stripes, size_t offset)
{
    return &stripes[offset / OSC__GRANULE % OSC__STRIPES];
}

/* `me` is not 0. */
OSC__INLINE bool osc__stripe_try(osc__stripe *stripe, uint32_t me)
{
    uint32_t nobody = 0;

    return __atomic_compare_exchange_n(&stripe->holder, &nobody, me, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

OSC__INLINE void osc__stripe_release(osc__stripe *stripe)
{
    OSC__RELEASE(stripe->holder, 0);
}

#endif
