/* osc/impl/team/messages.h: the fragments that steps send, and how each finds its step. One that is
 * awaited is used where the transport has it; only an early one is copied. */
#ifndef OSC_IMPL_TEAM_MESSAGES_H
#define OSC_IMPL_TEAM_MESSAGES_H

#include "osc/impl/team/offers.h"

enum {
    OSC__LAST_FRAGMENT = 1,
    OSC__WANTS_ACKNOWLEDGEMENT = 2,
    OSC__ACKNOWLEDGEMENT = 4,
    OSC__OFFER = 8,    /* an osc__offer stands in for the data */
    OSC__MISMATCH = 16 /* the sender has found one, and stops */
};

/* The data follows. */
typedef struct osc__collective_header {
    uint8_t kind, flags;
    uint16_t tag;
    uint32_t round;
    uint64_t team;
    uint32_t signature;
    uint32_t detail; /* bytes taken of an offer, or the other rank in a mismatch */
} osc__collective_header;

/* A fragment that came early. The data follows. */
typedef struct osc__collective_message {
    osc__list link;
    osc__peer *from;
    osc__collective_header header;
    size_t bytes;
} osc__collective_message;

/* With its headers, a fragment for another host fills three of TCP's largest packets. */
enum { OSC__NEAR_FRAGMENT = 32 << 10, OSC__FAR_FRAGMENT = 195840 };

/* Long ones are, as malloc would have the kernel clear new pages for each. */
static inline bool osc__fragment_is_pooled(size_t bytes)
{
    return bytes > OSC__NEAR_FRAGMENT && bytes <= OSC__FAR_FRAGMENT;
}

OSC__ONE_COPY void osc__collective_message_free(osc__team_layer *teams, osc__list *link)
{
    osc__collective_message *message = OSC__ITEM(link, osc__collective_message, link);

    if (osc__fragment_is_pooled(message->bytes))
        osc__pool_give(&teams->fragments, message);
    else
        free(message);
}

static inline void osc__collective_messages_free(osc__team_layer *teams, osc__list *messages)
{
    for (osc__list *link; (link = osc__list_pop(messages)) != NULL;)
        osc__collective_message_free(teams, link);
}

/* Frees the messages that no call has taken. */
static inline void osc__drop_collective_messages(osc__job *job)
{
    osc__collective_messages_free(job->teams, &job->teams->inbox);
}

/* The first fault stands, unless it would leave the call running. */
OSC__COLD void osc__collective_fail(osc__collective *collective, osc_status status, int rank)
{
    const osc__collective_fault fault = {status, rank, false, 0, 0};

    if (collective->fault.status == OSC_OK || collective->fault.is_misfit)
        collective->fault = fault;
}

OSC__COLD void osc__collective_note_misfit(osc__collective *collective, int rank, size_t sent,
                                           size_t expected)
{
    const osc__collective_fault fault = {OSC_ERR_ARG, rank, true, sent, expected};

    if (collective->fault.status == OSC_OK)
        collective->fault = fault;
}

static inline bool osc__collective_is_stopped(const osc__collective *collective)
{
    return OSC__UNLIKELY(collective->fault.status != OSC_OK) && !collective->fault.is_misfit;
}

static inline osc__collective_header
osc__step_header(const osc__schedule *schedule, const osc__schedule_step *step, unsigned flags)
{
    const osc__team_state *team = schedule->team->state;
    const osc__collective_header header = {OSC__COLLECTIVE_MESSAGE,
                                           (uint8_t)flags,
                                           step->tag,
                                           team->round,
                                           team->id,
                                           schedule->collective->signature,
                                           0};

    return header;
}

/* This rank may compute, or die, after the call. So a step lasts until what it has sent, be that
 * only an acknowledgement, has left this process. */
static inline bool osc__step_has_left(const osc__schedule_step *step)
{
    return step->completion.pending == 0 && osc__list_alone(&step->peer->backlog);
}

/* Uses a fragment, unless it must wait. What lies past the step's end is dropped. */
OSC__ONE_COPY bool osc__step_receive(osc__schedule *schedule, osc__schedule_step *step,
                                     unsigned flags, const void *data, size_t bytes)
{
    osc__offer offer = {0, bytes, 0};

    if ((flags & OSC__OFFER) != 0)
        memcpy(&offer, data, sizeof offer);
    const size_t fitting = osc__whole_elements(
        osc__min((size_t)offer.bytes, step->bytes - step->retired), schedule->unit);
    if (fitting > 0 && step != schedule->first && osc__step_must_wait(schedule, step, fitting))
        return false;
    if ((flags & OSC__OFFER) == 0)
        osc__step_use(schedule, step, (uintptr_t)data, fitting);
    else if ((bytes = osc__offer_take(schedule, step, &offer, fitting)) == fitting)
        bytes = (size_t)offer.bytes;
    else
        step->has_last = false;
    step->done += bytes;
    const bool is_complete = (flags & OSC__LAST_FRAGMENT) != 0 && step->has_last;
    if (is_complete && step->done != step->bytes)
        osc__collective_note_misfit(schedule->collective, step->rank, step->done, step->bytes);
    if ((flags & OSC__WANTS_ACKNOWLEDGEMENT) != 0) {
        osc__collective_header answer = osc__step_header(schedule, step, OSC__ACKNOWLEDGEMENT);

        answer.detail = (uint32_t)bytes;
        osc__send(step->peer, &answer, sizeof answer, NULL, 0);
    }
    step->is_finished = is_complete && osc__step_has_left(step);
    return true;
}

static inline void osc__step_acknowledge(osc__schedule_step *step, size_t taken)
{
    if (step->offered > 0)
        osc__offer_settle(step, taken);
    else
        step->credit++;
}

OSC__COLD void osc__schedule_refuse(const osc__schedule *schedule, const osc__peer *from,
                                    const osc__collective_header *header)
{
    const osc__group *group = &schedule->team->group;
    const int other = (int)header->detail;

    if ((header->flags & OSC__MISMATCH) != 0 && osc__group_has(group, other) &&
        other != group->rank)
        osc__collective_fail(schedule->collective, OSC_ERR_ARG, other);
    for (int rank = 0; rank < group->size; rank++)
        if (group->members[rank] == from->rank)
            osc__collective_fail(schedule->collective, OSC_ERR_ARG, rank);
}

/* Tells the rank that differs, and all that would wait for this one. */
OSC__COLD void osc__schedule_announce_mismatch(const osc__schedule *schedule, int other)
{
    const osc_team *team = schedule->team;
    const osc__collective_header header = {OSC__COLLECTIVE_MESSAGE, OSC__MISMATCH,   0,
                                           team->state->round,      team->state->id, 0,
                                           (uint32_t)other};

    osc__send(osc__group_peer(team->job, &team->group, other), &header, sizeof header, NULL, 0);
    for (const osc__schedule_step *step = schedule->first; step < schedule->end; step++)
        if (step->peer != NULL && !step->is_finished)
            osc__send(step->peer, &header, sizeof header, NULL, 0);
}

/* The step that a message is for, or NULL if none in this round. A message that should have been
 * for one, or for an earlier round, shows that its sender is in another call. */
OSC__ONE_COPY osc__schedule_step *osc__schedule_match(const osc__schedule *schedule,
                                                      const osc__peer *from,
                                                      const osc__collective_header *header)
{
    const osc__team_state *team = schedule->team->state;
    const osc__step_kind kind =
        (header->flags & OSC__ACKNOWLEDGEMENT) != 0 ? OSC__SEND_STEP : OSC__RECEIVE_STEP;

    if (header->team != team->id || (int32_t)(header->round - team->round) > 0)
        return NULL;
    if (header->round != team->round || header->signature != schedule->collective->signature ||
        (header->flags & OSC__MISMATCH) != 0) {
        osc__schedule_refuse(schedule, from, header);
        return NULL;
    }
    for (osc__schedule_step *step = schedule->first; step < schedule->end; step++)
        if (step->peer == from && step->kind == kind && step->tag == header->tag &&
            !step->has_last) {
            step->has_last = kind == OSC__RECEIVE_STEP && (header->flags & OSC__LAST_FRAGMENT) != 0;
            return step;
        }
    return NULL;
}

/* Gives a new round's steps the fragments that have come for them. */
static inline void osc__schedule_claim_messages(const osc__schedule *schedule)
{
    OSC__FOR_EACH (link, &schedule->team->job->teams->inbox) {
        const osc__collective_message *message = OSC__ITEM(link, osc__collective_message, link);
        osc__schedule_step *step = osc__schedule_match(schedule, message->from, &message->header);

        if (step != NULL) {
            osc__list_remove(link);
            osc__list_append(&step->kept, link);
        }
    }
}

OSC__ONE_COPY void osc__keep_collective_message(osc__team_layer *teams, osc__list *list,
                                                osc__peer *from,
                                                const osc__collective_header *header,
                                                const char *data, size_t bytes)
{
    osc__collective_message *message =
        (osc__collective_message *)(osc__fragment_is_pooled(bytes)
                                        ? osc__pool_take(&teams->fragments)
                                        : malloc(sizeof *message + bytes));

    if (message == NULL) {
        osc__peer_disconnect_for_memory(from);
        return;
    }
    message->from = from;
    message->header = *header;
    message->bytes = bytes;
    memcpy(message + 1, data, bytes);
    osc__list_append(list, &message->link);
}

/* False if the message is malformed. */
static inline bool osc__on_collective_message(osc__job *job, osc__peer *from, const char *message,
                                              size_t bytes)
{
    osc__schedule *schedule = NULL;
    osc__schedule_step *step = NULL;
    osc__collective_header header;

    if (bytes < sizeof header)
        return false;
    memcpy(&header, message, sizeof header);
    message += sizeof header;
    bytes -= sizeof header;
    if ((header.flags & OSC__OFFER) != 0 && bytes != sizeof(osc__offer))
        return false;
    OSC__FOR_EACH (link, &job->teams->running) {
        schedule = OSC__ITEM(link, osc__schedule, link);
        if ((step = osc__schedule_match(schedule, from, &header)) != NULL)
            break;
    }
    if ((header.flags & OSC__ACKNOWLEDGEMENT) != 0) { /* without a step, its call has failed */
        if (step != NULL)
            osc__step_acknowledge(step, header.detail);
    } else if (step == NULL) {
        osc__keep_collective_message(job->teams, &job->teams->inbox, from, &header, message, bytes);
    } else if (!osc__list_alone(&step->kept) ||
               !osc__step_receive(schedule, step, header.flags, message, bytes)) {
        osc__keep_collective_message(job->teams, &step->kept, from, &header, message, bytes);
    }
    return true;
}

#endif
