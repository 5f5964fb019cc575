/* osc/impl/runtime/failure_notice.h: word of what has become of a rank, and how it goes round. */
#ifndef OSC_IMPL_RUNTIME_FAILURE_NOTICE_H
#define OSC_IMPL_RUNTIME_FAILURE_NOTICE_H

#include "osc/impl/core/call.h"

typedef enum osc__news {
    OSC__SUSPECTED, /* the sender has lost it; the receiver looks for itself */
    OSC__ENDED,     /* its kernel has told a watcher so */
    OSC__LEFT,      /* it lacks something for a link */
    OSC__EXPELLED,  /* it lives, but a link to it has failed */
    OSC__ABORTED,   /* it is exiting with `status`, and so must the receiver */
    OSC__PING,      /* these two are about the sender, and go no further */
    OSC__PONG
} osc__news;

typedef struct osc__failure_notice {
    uint8_t kind, news, status, unused;
    uint32_t rank; /* in the world */
} osc__failure_notice;

static inline osc__failure_notice osc__notice_of(osc__news news, int rank)
{
    const osc__failure_notice notice = {OSC__FAILURE_NOTICE, (uint8_t)news, 0, 0, (uint32_t)rank};
    return notice;
}

/* The first rank from `distance` after this one that is not known to be lost; maybe this one. */
static inline osc__peer *osc__next_living(osc__transport *transport, long long distance)
{
    osc__peer *peer = &transport->peers[(transport->rank + distance) % transport->size];

    while (peer->broken && peer->rank != transport->rank)
        peer = &transport->peers[(peer->rank + 1) % transport->size];
    return peer;
}

/* Tells the ranks 1, 2, 4 and so on after this one. If each does the same, all hear by many ways.
 */
OSC__COLD void osc__spread(osc__transport *transport, osc__failure_notice notice)
{
    for (long long distance = 1; distance < transport->size; distance *= 2) {
        osc__peer *peer = osc__next_living(transport, distance);

        if (peer->rank != transport->rank && (uint32_t)peer->rank != notice.rank)
            osc__send(peer, &notice, sizeof notice, NULL, 0);
    }
}

static inline void osc__tell(osc__peer *peer, osc__news news, int rank)
{
    const osc__failure_notice notice = osc__notice_of(news, rank);

    osc__send(peer, &notice, sizeof notice, NULL, 0);
}

#endif
