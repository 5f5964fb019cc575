/* osc/impl/stream/wire.h: what messages look like. Nothing on the wire is aligned.
 *
 * A fragment carries records from an origin to a target, which applies them in order. The target
 * answers with replies, which carry the bytes that were asked for, in the order of asking, and say
 * how much it has served. */
#ifndef OSC_IMPL_STREAM_WIRE_H
#define OSC_IMPL_STREAM_WIRE_H

#include "osc/impl/core/plan.h"
#include "osc/impl/core/window.h"

#include <string.h>

enum {
    OSC__ANSWER = 1,  /* the sender wants an answer, even if it has asked for no data */
    OSC__WITHDRAW = 2 /* the origin no longer waits for its lock; acted on out of turn */
};

/* Opens every message that concerns a window. */
typedef struct osc__header {
    uint8_t kind, flags;
    uint16_t weight; /* of a fragment: the credit that it uses */
    uint32_t window; /* the receiver's id for it */
    uint32_t rank;   /* the sender's, in the window */
} osc__header;

/* The data follows. */
typedef struct osc__reply {
    osc__header header;
    uint32_t served; /* the weight of all fragments applied so far */
} osc__reply;

/* Says that the sender has begun to use the window, or to free it. */
typedef struct osc__window_notice {
    osc__header header;
    uint32_t sender_window, receiver_rank; /* for an answer from one who does not know them */
} osc__window_notice;

/* Stands in for the reply to a record that the target would not apply. */
typedef struct osc__refusal {
    osc__header header;
    uint32_t status;
    uint64_t withheld;      /* bytes of data that will not come */
    uint64_t offset, bytes; /* what was to be touched */
} osc__refusal;

typedef struct osc__cma_order {
    uint64_t address, bytes; /* in the origin */
} osc__cma_order;

enum { OSC__NO_SLOT = 31 }; /* a transfer of plain bytes */

enum {
    OSC__CMA_ROUND = 4 << 20, /* bounds how long either rank is deaf to the others */
    OSC__SMALLEST_RING_PIECE = 4 << 10,
    OSC__LARGEST_RING_PIECE = 16 << 10,
    /* With their headers, these fill one and three of TCP's largest packets, and no more. */
    OSC__PACKED_PIECE = 64896,
    OSC__LENT_PIECE = 195840,
    OSC__SMALLEST_LOAN = 8 << 10,
    OSC__SMALLEST_PART = 64 /* room below this is not worth filling; any element fits it */
};

static inline osc__header osc__header_for(const osc_win *win, int rank, osc__message_kind kind)
{
    const osc__header header = {(uint8_t)kind, 0, 0, win->members[rank].window,
                                (uint32_t)win->group.rank};
    return header;
}

/* A ring needs its own copy anyway, and a short one is cheaper than the loan. */
static inline const char *osc__borrow(const osc__peer *peer, osc__cursor *cursor, size_t bytes)
{
    return bytes >= OSC__SMALLEST_LOAN && !osc__peer_has_ring(peer)
               ? osc__cursor_take(cursor, bytes)
               : NULL;
}

OSC__COLD void osc__send_window_notice(const osc_win *win, int rank, osc__message_kind kind,
                                       unsigned flags)
{
    osc__window_notice notice = {osc__header_for(win, rank, kind), win->core->id, (uint32_t)rank};

    notice.header.flags = (uint8_t)flags;
    osc__send(osc__win_peer(win, rank), &notice, sizeof notice, NULL, 0);
}

#endif
