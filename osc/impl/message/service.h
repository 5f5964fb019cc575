/* osc/impl/message/service.h: a target's end of one origin's stream on one window, and the replies
 * that it sends. Nothing here blocks, and all of it needs the job's lock. */
#ifndef OSC_IMPL_MESSAGE_SERVICE_H
#define OSC_IMPL_MESSAGE_SERVICE_H

#include "osc/impl/message/transfer.h"
#include "osc/impl/window/guard.h"

struct osc__service {
    osc_win *win;
    int rank;
    osc__peer *peer;
    osc__guard guard;
    uint32_t served;
    osc__tally lent; /* replies that are still reading the window */

    osc__list parked; /* fragments that wait, behind a record that must */
    osc__list stalled_link;

    bool has_claim;
    bool is_locked_out;   /* its lock was poisoned, so all is refused until it unlocks */
    unsigned withdrawals; /* that have arrived, and whose fragments have not been applied */
    bool refused_last;    /* the latest operation */

    /* The transfer under way. */
    size_t left;
    osc__refusal verdict;      /* its place and size; the status is 0 if it may go ahead */
    const osc__layout *layout; /* NULL: plain bytes */
    osc__cursor cursor;
    osc__received_type types[OSC__TYPE_SLOTS];
};

/* One run through (part of) a fragment. */
typedef struct osc__serving {
    osc__service *service;
    osc__header header;
    size_t gathered; /* bytes of reply in the job's buffer */
    bool is_counted; /* the fragment's weight has been added, and an answer has gone with data */
    bool has_refused;
} osc__serving;

/* NULL when memory has run out. */
OSC__COLD osc__service *osc__service_make(osc_win *win, int rank)
{
    osc__service *service = (osc__service *)calloc(1, sizeof *service);

    if (service == NULL)
        return NULL;
    service->win = win;
    service->rank = rank;
    service->peer = osc__win_peer(win, rank);
    service->guard = osc__guard_for(win, win->group.rank);
    osc__list_init(&service->parked);
    osc__list_init(&service->stalled_link);
    osc__peer_connect(service->peer);
    return service;
}

static inline osc__reply osc__service_reply(const osc__service *service)
{
    const osc__reply reply = {osc__header_for(service->win, service->rank, OSC__REPLY),
                              service->served};
    return reply;
}

static inline size_t osc__service_longest_reply(const osc__service *service)
{
    return (osc__peer_has_ring(service->peer) ? (size_t)OSC__RING_MESSAGE
                                              : (size_t)OSC__NETWORK_MESSAGE) -
           sizeof(osc__reply);
}

static inline void osc__serving_answer(osc__serving *serving)
{
    const osc__service *service = serving->service;
    const osc__reply reply = osc__service_reply(service);

    osc__send(service->peer, &reply, sizeof reply, service->win->job->reply, serving->gathered);
    serving->gathered = 0;
}

/* Call before any other reply, as the origin expects its data in order. */
OSC__ONE_COPY void osc__serving_send_gathered(osc__serving *serving)
{
    if (serving->gathered > 0)
        osc__serving_answer(serving);
}

/* Where the next `bytes` of reply go; NULL if no origin would ask for so many in one record. */
OSC__INLINE char *osc__serving_gather(osc__serving *serving, size_t bytes)
{
    const size_t most = osc__service_longest_reply(serving->service);

    if (OSC__UNLIKELY(bytes > most - serving->gathered)) {
        if (bytes > most)
            return NULL;
        osc__serving_answer(serving);
    }
    serving->gathered += bytes;
    return serving->service->win->job->reply + serving->gathered - bytes;
}

static inline osc__refusal osc__make_refusal(osc_status status, uint64_t offset, uint64_t bytes)
{
    const osc__refusal refusal = {{0, 0, 0, 0, 0}, (uint32_t)status, 0, offset, bytes};
    return refusal;
}

/* One refusal in a fragment is enough, except where the origin would wait for data. */
OSC__COLD void osc__serving_refuse(osc__serving *serving, osc__refusal refusal, size_t withheld)
{
    osc__service *service = serving->service;

    service->refused_last = true;
    if (withheld == 0 && serving->has_refused)
        return;
    serving->has_refused |= withheld == 0;
    osc__serving_send_gathered(serving);
    refusal.header = osc__header_for(service->win, service->rank, OSC__REFUSAL);
    refusal.withheld = withheld;
    osc__send(service->peer, &refusal, sizeof refusal, NULL, 0);
}

#endif
