/* osc/impl/team/offers.h: a long send to a neighbour, in a single copy by cross-memory attach.
 *
 * The sender offers its bytes where they lie, and the receiver answers with how many it has read.
 * Fewer than all means that the kernel refused, and the rest then goes through the ring. A sender
 * whose call has failed has given its buffer back to the program, so the receiver makes sure after
 * each read that the offer still stands. */
#ifndef OSC_IMPL_TEAM_OFFERS_H
#define OSC_IMPL_TEAM_OFFERS_H

#include "osc/impl/team/schedule.h"
#include "transports/cma.h"

enum { OSC__LONGEST_OFFER = 1 << 20, OSC__MERGED_AT_ONCE = 256 << 10 };

typedef struct osc__offer {
    uint64_t address, bytes;
    uint64_t lease; /* the address of a word that holds osc__lease_of while the offer stands */
} osc__offer;

static inline uint64_t osc__lease_of(const osc__schedule *schedule)
{
    return osc__mix(schedule->team->state->id, schedule->team->state->round) | 1;
}

static inline bool osc__step_offers(const osc__schedule_step *step)
{
    return step->may_offer && osc__peer_allows_cma(step->peer);
}

static inline osc__offer osc__offer_make(osc__schedule *schedule, osc__schedule_step *step,
                                         size_t bytes)
{
    const osc__offer offer = {step->left + step->done, bytes, (uintptr_t)&schedule->lease};

    OSC__RELEASE(schedule->lease, osc__lease_of(schedule));
    step->offered = bytes;
    return offer;
}

static inline void osc__offers_withdraw(osc__schedule *schedule)
{
    __atomic_store_n(&schedule->lease, 0, __ATOMIC_SEQ_CST);
}

static inline void osc__offer_settle(osc__schedule_step *step, size_t taken)
{
    if (taken < step->offered)
        step->peer->refuses_cma = true;
    step->done += osc__min(taken, step->offered);
    step->has_last = step->done == step->bytes;
    step->offered = 0;
}

static inline bool osc__offer_read(const osc__schedule *schedule, const osc__peer *peer,
                                   const osc__offer *offer, size_t skip, uintptr_t to, size_t bytes)
{
    uint64_t lease = 0;

    if (to == 0 || !osc__peer_cma(peer, false, to, offer->address + skip, bytes))
        return false;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return osc__peer_cma(peer, false, (uintptr_t)&lease, offer->lease, sizeof lease) &&
           lease == osc__lease_of(schedule);
}

/* Reads and uses up to `bytes`, and returns how many. They go straight to their place, unless that
 * holds an operand. */
OSC__ONE_COPY size_t osc__offer_take(osc__schedule *schedule, osc__schedule_step *step,
                                     const osc__offer *offer, size_t bytes)
{
    const bool merges = step->left != 0 || step->right != 0;
    const size_t most = merges ? osc__whole_elements(OSC__MERGED_AT_ONCE, schedule->unit) : bytes;
    size_t taken = 0;

    (void)osc__peer_connect(step->peer);
    for (size_t part; (part = osc__min(bytes - taken, most)) > 0; taken += part) {
        const uintptr_t to = step->left == 0 && step->right != step->to
                                 ? step->to + step->retired
                                 : osc__schedule_scratch(schedule, OSC__FOR_OFFERS, most);

        if (!osc__offer_read(schedule, step->peer, offer, taken, to, part))
            break;
        osc__step_use(schedule, step, to, part);
    }
    return taken;
}

#endif
