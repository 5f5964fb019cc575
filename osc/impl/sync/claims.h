/* osc/impl/sync/claims.h: decides whether a claim to a lock is granted, and what becomes of a dead
 * rank's. inline/claim.h has the protocol. */
#ifndef OSC_IMPL_SYNC_CLAIMS_H
#define OSC_IMPL_SYNC_CLAIMS_H

#include "osc/impl/core/window.h"
#include "osc/impl/inline/claim.h"

/* Besides the rank of a claim that is in the way. */
enum { OSC__GRANTED = -1, OSC__POISONED = -2 };

static inline bool osc__claim_guards_writes(uint64_t claim)
{
    return (claim & OSC__CLAIM_EXCLUSIVE) != 0 && (claim & OSC__CLAIM_HELD) != 0;
}

static inline int osc__claim_obstacle(const osc_win *win, osc__control *control, uint64_t mine)
{
    const uint64_t *claims = osc__control_claims(control);
    const uint64_t writers = OSC__ACQUIRE(control->writers);
    uint64_t all = 0;

    for (int other = 0; other < win->group.size; other++) {
        const uint64_t theirs = OSC__ACQUIRE(claims[other]);

        all |= theirs;
        if (theirs == 0 || theirs >= mine || ((theirs | mine) & OSC__CLAIM_EXCLUSIVE) == 0)
            continue;
        /* A proxy withdraws a dead origin's claim itself, once it has stopped applying for it. */
        if ((theirs & OSC__CLAIM_BY_PROXY) != 0 || !osc__member_is_dead(win, other))
            return other;
        if (osc__claim_guards_writes(OSC__ACQUIRE(claims[other])))
            return OSC__POISONED;
    }
    if ((all & OSC__CLAIM_EXCLUSIVE) == 0 && win->group.size > OSC__FEW_CLAIMS)
        OSC__RELEASE(control->writers_gone, writers);
    return OSC__GRANTED;
}

/* Grants the claim of `rank` if it can. OSC__POISONED: the exclusive holder has died. */
static inline int osc__claim_check(const osc_win *win, osc__control *control, int rank)
{
    uint64_t *claims = osc__control_claims(control);
    const uint64_t mine = OSC__PEEK(claims[rank]);

    if ((mine & OSC__CLAIM_HELD) == 0 && !osc__has_no_writer(win, control)) {
        const int obstacle = osc__claim_obstacle(win, control, mine);

        if (obstacle != OSC__GRANTED)
            return obstacle;
    }
    OSC__POKE(claims[rank], mine | OSC__CLAIM_HELD);
    return OSC__GRANTED;
}

/* Whom to blame for a wait: a rank that holds the lock, rather than `obstacle`, which may only be
 * ahead in the queue. */
OSC__COLD int osc__claim_holder(const osc_win *win, osc__control *control, int obstacle)
{
    for (int rank = 0; rank < win->group.size; rank++)
        if ((OSC__PEEK(osc__control_claims(control)[rank]) & OSC__CLAIM_HELD) != 0 &&
            !osc__member_is_dead(win, rank))
            return rank;
    return obstacle;
}

/* The proxy's last act for a dead origin: a writer's claim stays, to poison the lock. */
static inline void osc__claim_abandon(osc__control *control, int rank)
{
    uint64_t *claim = &osc__control_claims(control)[rank];
    const uint64_t last = OSC__PEEK(*claim);

    OSC__RELEASE(*claim, osc__claim_guards_writes(last) ? last - OSC__CLAIM_BY_PROXY : 0);
}

#endif
