/* osc/impl/team/messages.h: the fragments that steps send, and how each finds its step. One that is
 * awaited is used where the transport has it; only an early one is copied. */
#ifndef OSC_IMPL_TEAM_MESSAGES_H
#define OSC_IMPL_TEAM_MESSAGES_H

#include "osc/impl/team/schedule.h"

enum { OSC__LAST_FRAGMENT = 1, OSC__WANTS_ACKNOWLEDGEMENT = 2, OSC__ACKNOWLEDGEMENT = 4 };

/* The data follows. */
typedef struct osc__collective_header {
    uint8_t kind, flags;
    uint16_t tag;
    uint32_t round;
    uint64_t team;
    uint32_t signature, unused;
} osc__collective_header;

/* A fragment that came early. The data follows. */
typedef struct osc__collective_message {
    osc__list link;
    osc__peer *from;
    osc__collective_header header;
    size_t bytes;
} osc__collective_message;

static inline void osc__collective_messages_free(osc__list *messages)
{
    for (osc__list *link; (link = osc__list_pop(messages)) != NULL;)
        free(OSC__ITEM(link, osc__collective_message, link));
}

/* Frees the messages that no call has taken. */
static inline void osc__drop_collective_messages(osc__job *job)
{
    osc__collective_messages_free(&job->teams->inbox);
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

enum { OSC__LEAST_LENT = 16 << 10 };

OSC__ONE_COPY void osc__step_send(const osc__schedule *schedule, osc__schedule_step *step,
                                  unsigned flags, size_t bytes)
{
    const osc__team_state *team = schedule->team->state;
    const osc__collective_header header = {OSC__COLLECTIVE_MESSAGE,
                                           (uint8_t)flags,
                                           step->tag,
                                           team->round,
                                           team->id,
                                           schedule->collective->signature,
                                           0};
    const uintptr_t data = step->left + step->done;
    osc__peer *peer = step->peer;
    const bool lends =
        bytes >= OSC__LEAST_LENT && !osc__peer_has_ring(peer) && schedule->collective->may_lend;
    char *message = osc__send_reserve(peer, sizeof header + (lends ? 0 : bytes));

    if (message == NULL)
        return;
    memcpy(message, &header, sizeof header);
    if (!lends && bytes > 0)
        osc__move((uintptr_t)message + sizeof header, data, bytes);
    step->has_lent |= lends;
    if (osc__peer_has_ring(peer) || step->kind != OSC__SEND_STEP)
        osc__send_commit(peer, sizeof header + bytes);
    else
        osc__send_commit_lending(peer, (const void *)data, lends ? bytes : 0, &step->completion);
}

/* Uses a fragment, unless it must wait. What lies past the step's end is dropped. */
OSC__ONE_COPY bool osc__step_receive(const osc__schedule *schedule, osc__schedule_step *step,
                                     unsigned flags, const void *data, size_t bytes)
{
    const size_t at = step->retired;
    const size_t fitting = osc__whole_elements(osc__min(bytes, step->bytes - at), schedule->unit);
    const uintptr_t other = step->right != 0 ? step->right + at : 0;

    if (fitting > 0 && step != schedule->first && osc__step_must_wait(schedule, step, fitting))
        return false;
    osc__schedule_write(schedule, step->to + at,
                        step->left != 0 ? step->left + at : (uintptr_t)data,
                        step->left != 0 ? (uintptr_t)data : other, fitting);
    step->done += bytes;
    step->retired += fitting;
    step->is_finished = (flags & OSC__LAST_FRAGMENT) != 0;
    if (step->is_finished && step->done != step->bytes)
        osc__collective_note_misfit(schedule->collective, step->rank, step->done, step->bytes);
    if ((flags & OSC__WANTS_ACKNOWLEDGEMENT) != 0)
        osc__step_send(schedule, step, OSC__ACKNOWLEDGEMENT, 0);
    return true;
}

OSC__COLD void osc__schedule_refuse(const osc__schedule *schedule, const osc__peer *from)
{
    const osc__group *group = &schedule->team->group;

    for (int rank = 0; rank < group->size; rank++)
        if (group->members[rank] == from->rank)
            osc__collective_fail(schedule->collective, OSC_ERR_ARG, rank);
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
    if (header->round != team->round || header->signature != schedule->collective->signature) {
        osc__schedule_refuse(schedule, from);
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

OSC__ONE_COPY void osc__keep_collective_message(osc__list *list, osc__peer *from,
                                                const osc__collective_header *header,
                                                const char *data, size_t bytes)
{
    osc__collective_message *message = (osc__collective_message *)malloc(sizeof *message + bytes);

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
    const osc__schedule *schedule = NULL;
    osc__schedule_step *step = NULL;
    osc__collective_header header;

    if (bytes < sizeof header)
        return false;
    memcpy(&header, message, sizeof header);
    message += sizeof header;
    bytes -= sizeof header;
    OSC__FOR_EACH (link, &job->teams->running) {
        schedule = OSC__ITEM(link, osc__schedule, link);
        if ((step = osc__schedule_match(schedule, from, &header)) != NULL)
            break;
    }
    if ((header.flags & OSC__ACKNOWLEDGEMENT) != 0) { /* without a step, its call has failed */
        if (step != NULL)
            step->credit++;
    } else if (step == NULL) {
        osc__keep_collective_message(&job->teams->inbox, from, &header, message, bytes);
    } else if (!osc__list_alone(&step->kept) ||
               !osc__step_receive(schedule, step, header.flags, message, bytes)) {
        osc__keep_collective_message(&step->kept, from, &header, message, bytes);
    }
    return true;
}

#endif
