/* osc/impl/inline/control.h: a rank's control block for one window: all the words by which ranks
 * synchronise there. A mapped origin uses them itself; for any other, the target does. All zero is
 * the state of a new window. */
#ifndef OSC_IMPL_INLINE_CONTROL_H
#define OSC_IMPL_INLINE_CONTROL_H

#include "osc/impl/reduce/stripes.h"

/* A sequence flag is a count that one rank alone raises. A barrier has one for each round of its
 * three phases. */
enum {
    OSC__MOST_ROUNDS = 31,
    OSC__FENCE_FLAGS = 0,
    OSC__CLOSING_FLAGS = 3 * OSC__MOST_ROUNDS,
    OSC__APPLIED_FLAG =
        6 * OSC__MOST_ROUNDS, /* the latest fence whose messages this rank has applied */
    OSC__COMPLETE_FLAG        /* stands for the sender's own count of completes */
};

/* Four arrays of 64-bit words follow, each on its own cache lines: the lock, posts and completes by
 * rank, and the notification counters. */
typedef struct osc__control {
    osc__stripe stripes[OSC__STRIPES];
    uint64_t flags[OSC__COMPLETE_FLAG];
    uint64_t writers OSC__OWN_LINE, writers_gone; /* see osc__has_no_writer */
} osc__control;

OSC__INLINE size_t osc__control_row(int ranks)
{
    return osc__round_up((size_t)ranks + 1, OSC__CACHE_LINE / sizeof(uint64_t));
}

static inline size_t osc__control_bytes(int ranks, int counters)
{
    return sizeof(osc__control) +
           osc__round_up((3 * osc__control_row(ranks) + (size_t)counters) * sizeof(uint64_t),
                         OSC__CACHE_LINE);
}

/* The lock: the last ticket given out, then each rank's claim. */
OSC__INLINE uint64_t *osc__control_tickets(osc__control *control)
{
    return (uint64_t *)(void *)(control + 1);
}

OSC__INLINE uint64_t *osc__control_claims(osc__control *control)
{
    return osc__control_tickets(control) + 1;
}

/* How often this rank has posted to each origin. Origins come and look: a post sends nothing. */
static inline uint64_t *osc__control_posts(osc__control *control, int ranks)
{
    return osc__control_tickets(control) + osc__control_row(ranks);
}

static inline uint64_t *osc__control_completes(osc__control *control, int ranks)
{
    return osc__control_tickets(control) + 2 * osc__control_row(ranks);
}

static inline uint64_t *osc__control_counters(osc__control *control, int ranks)
{
    return osc__control_tickets(control) + 3 * osc__control_row(ranks);
}

static inline uint64_t *osc__control_flag(osc__control *control, int ranks, size_t flag, int sender)
{
    return flag == OSC__COMPLETE_FLAG ? &osc__control_completes(control, ranks)[sender]
                                      : &control->flags[flag];
}

#endif
