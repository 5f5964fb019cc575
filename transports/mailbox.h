/* transports/mailbox.h: the shared memory in which a rank receives from the other ranks of its
 * host, its neighbours. Each has a ring there, whose pages exist only once it has written. */
#ifndef OSC_TRANSPORTS_MAILBOX_H
#define OSC_TRANSPORTS_MAILBOX_H

#include "transports/ring.h"

/* What a sleeping rank wants to be woken for. */
enum { OSC__WAKE_ON_MESSAGE = 1, OSC__WAKE_ON_STORE = 2 };

/* A flag for each neighbour follows, set once it writes; then the rings. */
typedef struct osc__mailbox {
    uint32_t wake_on OSC__OWN_LINE;
    uint64_t doorbell;              /* its name */
    uint32_t writers OSC__OWN_LINE; /* changes whenever a flag has been set */
} osc__mailbox;

static inline size_t osc__mailbox_ring_capacity(size_t neighbours)
{
    return neighbours <= 16 ? 512 << 10 : 128 << 10;
}

/* With `index == neighbours`, the size of the whole mailbox. */
static inline size_t osc__mailbox_ring_offset(size_t neighbours, size_t index)
{
    return osc__round_up(sizeof(osc__mailbox) + neighbours, 4096) +
           index * (sizeof(osc__ring) + osc__mailbox_ring_capacity(neighbours));
}

/* `end` starts zeroed. */
static inline void osc__mailbox_open_ring(osc__mailbox *mailbox, size_t neighbours, size_t index,
                                          osc__ring_end *end)
{
    end->ring =
        (osc__ring *)(void *)((char *)mailbox + osc__mailbox_ring_offset(neighbours, index));
    end->capacity = (uint32_t)osc__mailbox_ring_capacity(neighbours);
}

static inline void osc__mailbox_announce(osc__mailbox *mailbox, size_t index)
{
    OSC__RELEASE(((uint8_t *)(mailbox + 1))[index], 1);
    __atomic_fetch_add(&mailbox->writers, 1, __ATOMIC_SEQ_CST);
}

static inline bool osc__mailbox_has_writer(const osc__mailbox *mailbox, size_t index)
{
    return OSC__ACQUIRE(((const uint8_t *)(mailbox + 1))[index]) != 0;
}

/* No fence precedes this load, so an event within nanoseconds of the owner's lying down can go
 * unnoticed. The owner makes up for that with a short first nap. */
static inline bool osc__mailbox_wants_waking(const osc__mailbox *mailbox, uint32_t event)
{
    return (OSC__PEEK(mailbox->wake_on) & event) != 0;
}

#endif
