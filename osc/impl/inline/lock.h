/* osc/impl/inline/lock.h: osc_lock and osc_unlock inline, for a mapped lock that nobody is in
 * the way of. Each does the whole job, or changes nothing and returns false. */
#ifndef OSC_IMPL_INLINE_LOCK_H
#define OSC_IMPL_INLINE_LOCK_H

#include "osc/impl/inline/claim.h"
#include "osc/impl/inline/flush.h"

/* Whether epochs on `rank` can change with no lock and no message. */
OSC__INLINE bool osc__locks_inline(osc_win *win, int rank)
{
    return osc__is_member(win, rank) && OSC__PEEK(win->locks_inline) &&
           osc__target_of(win, rank)->control != NULL;
}

OSC__INLINE bool osc__has_rival(const osc_win *win, osc__control *control, uint64_t flags)
{
    const uint64_t *claims = osc__control_claims(control);
    uint64_t rivals = 0;

    if (osc__has_no_writer(win, control))
        return false;
    for (int rank = 0; rank < win->group.size; rank++)
        rivals |= rank != win->group.rank ? OSC__ACQUIRE(claims[rank]) : 0;
    return (rivals & flags) != 0;
}

static inline bool osc__try_lock(osc_win *win, int rank, osc_lock_kind kind, int mode)
{
    if (!osc__locks_inline(win, rank) || win->access != OSC__NO_ACCESS || mode != 0 ||
        (unsigned)kind > OSC_LOCK_EXCLUSIVE || OSC__PEEK(win->job_gates->has_deferred_locks))
        return false;
    osc__target *target = osc__target_of(win, rank);
    osc__control *control = target->control;

    /* The gates open ahead of the claim, whose fence then serves as that of osc__open_gates. */
    OSC__POKE(target->direct, target->base);
    OSC__POKE(target->settled, true);
    const uint64_t claim = osc__claim_enter(win, control, win->group.rank, kind, false);

    osc__fence_after_atomic();
    if (!OSC__PEEK(win->locks_inline) ||
        osc__has_rival(win, control,
                       kind == OSC_LOCK_EXCLUSIVE ? OSC__CLAIMED : OSC__CLAIM_EXCLUSIVE)) {
        osc__target_shut(target);
        osc__claim_leave(control, win->group.rank);
        return false;
    }
    OSC__POKE(osc__control_claims(control)[win->group.rank], claim | OSC__CLAIM_HELD);
    target->claimed = true;
    osc__rank_set_become(&win->reachable, rank);
    osc__rank_set_become(&win->admitted, rank);
    win->access = OSC__LOCKS;
    return true;
}

/* With other claims about, somebody may need waking. */
static inline bool osc__try_unlock(osc_win *win, int rank)
{
    if (!osc__locks_inline(win, rank))
        return false;
    osc__target *target = osc__target_of(win, rank);
    if (win->access != OSC__LOCKS || win->reachable.count != 1 || !target->claimed ||
        osc__has_rival(win, target->control, OSC__CLAIMED) || !osc__poll_can_wait(&target->flushes))
        return false;
    osc__target_shut(target);
    target->claimed = false;
    osc__rank_set_empty_of(&win->reachable, rank);
    osc__rank_set_empty_of(&win->admitted, rank);
    win->access = OSC__NO_ACCESS;
    OSC__POKE(win->settled, false);
    osc__claim_leave(target->control, win->group.rank);
    osc__full_fence();
    return true;
}

#endif
