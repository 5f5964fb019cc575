/* osc/impl/message/parking.h: keeps the fragments that must wait, for a lock or a post, so that no
 * handler blocks. Only their own stream queues behind them, and its credit bounds their number. */
#ifndef OSC_IMPL_MESSAGE_PARKING_H
#define OSC_IMPL_MESSAGE_PARKING_H

#include "osc/impl/message/apply.h"

/* The records follow. */
typedef struct osc__parked {
    osc__list link;
    osc__header header;
    const char *next, *end;
} osc__parked;

OSC__COLD void osc__sever_for_nonsense(osc__peer *peer)
{
    osc__peer_sever(peer, "was cut off, because it sent a malformed message");
}

static inline void osc__service_set_stalled(osc__service *service, bool is_stalled)
{
    osc__job *job = service->win->job;

    if (is_stalled == !osc__list_alone(&service->stalled_link))
        return;
    OSC__POKE(job->stalled_count, job->stalled_count + (is_stalled ? 1 : -1));
    if (is_stalled)
        osc__list_append(&job->stalled, &service->stalled_link);
    else
        osc__list_remove(&service->stalled_link);
}

static inline void osc__service_park(osc__service *service, osc__header header, const char *next,
                                     const char *end)
{
    const size_t bytes = (size_t)(end - next);
    osc__parked *parked = (osc__parked *)malloc(sizeof *parked + bytes);

    if (parked == NULL) {
        osc__peer_sever_for_memory(service->peer);
        return;
    }
    parked->header = header;
    parked->next = (const char *)memcpy(parked + 1, next, bytes);
    parked->end = parked->next + bytes;
    osc__list_append(&service->parked, &parked->link);
    osc__service_set_stalled(service, true);
}

static inline void osc__service_drop_parked(osc__service *service)
{
    for (osc__list *link; (link = osc__list_pop(&service->parked)) != NULL;)
        free(OSC__ITEM(link, osc__parked, link));
    osc__service_set_stalled(service, false);
}

/* False if the message is malformed. */
static inline bool osc__service_on_fragment(osc__service *service, osc__header header,
                                            const char *message, size_t bytes)
{
    const char *next = message + sizeof header, *end = message + bytes;
    osc__outcome outcome = OSC__MUST_WAIT;

    if ((header.flags & OSC__WITHDRAW) != 0)
        service->withdrawals++;
    if (osc__list_alone(&service->parked))
        outcome = osc__apply_fragment(service, header, &next, end);
    if (outcome == OSC__MUST_WAIT)
        osc__service_park(service, header, next, end);
    return outcome != OSC__MALFORMED;
}

/* True if any record could be applied. */
static inline bool osc__service_resume(osc__service *service)
{
    bool moved = false;

    for (osc__list *link = service->parked.next; link != &service->parked;) {
        osc__parked *parked = OSC__ITEM(link, osc__parked, link);
        const char *before = parked->next;
        const osc__outcome outcome =
            osc__apply_fragment(service, parked->header, &parked->next, parked->end);

        if (outcome == OSC__MUST_WAIT)
            return moved || parked->next != before;
        if (outcome == OSC__MALFORMED) {
            osc__sever_for_nonsense(service->peer);
            break;
        }
        link = link->next;
        osc__list_remove(&parked->link);
        free(parked);
        moved = true;
    }
    osc__service_drop_parked(service);
    return true;
}

OSC__ONE_COPY bool osc__resume_services(osc__job *job)
{
    bool moved = false;

    OSC__FOR_EACH (link, &job->stalled)
        moved |= osc__service_resume(OSC__ITEM(link, osc__service, stalled_link));
    return moved;
}

/* For an origin that has died. */
static inline void osc__service_abandon(osc__service *service)
{
    osc__service_drop_parked(service);
    if (service->has_claim)
        osc__claim_abandon(service->win->control, service->rank);
    service->has_claim = false;
}

static inline void osc__service_free(osc__service *service)
{
    osc__service_drop_parked(service);
    osc__peer_forsake(service->peer, &service->lent);
    for (size_t slot = 0; slot < OSC__TYPE_SLOTS; slot++)
        free(service->types[slot].description);
    free(service);
}

#endif
