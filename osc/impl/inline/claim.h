/* osc/impl/inline/claim.h: the lock of one target, which serves every route.
 *
 * Each rank has a word in which it states its claim, with a ticket. A claim is granted when no
 * conflicting one has an earlier ticket, so grants follow arrival and nobody starves. Since a
 * rank's whole part is its one word, it can give up, or die, at any moment.
 *
 * Why two conflicting claims are never both granted: a rank stores its word, then draws a ticket,
 * then reads the other words. Draws are read-modify-writes of one counter, so they have one order,
 * and each acquires what was stored before the earlier ones. The rank that draws second therefore
 * sees the word of the first: with its ticket, which is lower, or still without, which compares
 * lower too. Either way it waits until that word is cleared, which releases the holder's writes.
 * The first may see the second without a ticket and wait as well, but only until that ticket is
 * stored. */
#ifndef OSC_IMPL_INLINE_CLAIM_H
#define OSC_IMPL_INLINE_CLAIM_H

#include "osc/impl/inline/handles.h"

enum {
    OSC__CLAIMED = 1,
    OSC__CLAIM_EXCLUSIVE = 2,
    OSC__CLAIM_HELD = 4,
    OSC__CLAIM_BY_PROXY = 8, /* the target keeps it for an origin that cannot map the lock */
    OSC__TICKET = 16
};

/* Up to so many claims share a cache line with the tickets, and are quicker read than summed up. */
enum { OSC__FEW_CLAIMS = 7 };

/* True only if no exclusive claim has a ticket, which spares a shared one a look at every word.
 *
 * An exclusive claim adds to `writers` between storing its word and drawing its ticket. Whoever
 * reads that count and then finds no exclusive word may store it in `writers_gone`. Nothing is
 * subtracted, so a death leaves no debt. */
OSC__INLINE bool osc__has_no_writer(const osc_win *win, const osc__control *control)
{
    return win->group.size > OSC__FEW_CLAIMS &&
           OSC__ACQUIRE(control->writers) == OSC__ACQUIRE(control->writers_gone);
}

/* Returns the claim. */
static inline uint64_t osc__claim_enter(const osc_win *win, osc__control *control, int rank,
                                        osc_lock_kind kind, bool by_proxy)
{
    uint64_t *claim = &osc__control_claims(control)[rank];
    const uint64_t flags = (uint64_t)(OSC__CLAIMED | (by_proxy ? OSC__CLAIM_BY_PROXY : 0) |
                                      (kind == OSC_LOCK_EXCLUSIVE ? OSC__CLAIM_EXCLUSIVE : 0));

    /* Until it has its ticket, the claim counts as the earliest. */
    OSC__POKE(*claim, flags);
    if (kind == OSC_LOCK_EXCLUSIVE && win->group.size > OSC__FEW_CLAIMS)
        __atomic_fetch_add(&control->writers, 1, __ATOMIC_RELEASE);
    const uint64_t ticket =
        __atomic_add_fetch(osc__control_tickets(control), OSC__TICKET, __ATOMIC_SEQ_CST);
    OSC__RELEASE(*claim, flags | ticket);
    return flags | ticket;
}

static inline void osc__claim_leave(osc__control *control, int rank)
{
    OSC__RELEASE(osc__control_claims(control)[rank], 0);
}

#endif
