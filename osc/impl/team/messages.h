/* osc/impl/team/messages.h: the messages of collective calls. A team's calls come in one order on
 * all its members, so the next message from a member on a team is always the one that is due. */
#ifndef OSC_IMPL_TEAM_MESSAGES_H
#define OSC_IMPL_TEAM_MESSAGES_H

#include "osc/impl/core/failures.h"
#include "osc/impl/team/state.h"

enum {
    OSC__COLLECTIVE_MESSAGE_BYTES = 32 << 10,
    OSC__UNACKNOWLEDGED_BYTES = 256 << 10 /* of one step, which bounds what a receiver holds */
};

/* Part of a collective call. The data follows. */
typedef struct osc__collective_header {
    uint8_t kind, unused[3];
    uint32_t signature; /* of the call and its arguments, on which the members must agree */
    uint64_t team;
} osc__collective_header;

/* The data follows. */
typedef struct osc__collective_message {
    osc__list link;
    osc__collective_header header;
    size_t bytes;
} osc__collective_message;

/* One collective call. */
typedef struct osc__collective {
    osc__call *call;
    osc_team *team;
    uint32_t signature;
} osc__collective;

/* False if the message is malformed. */
static inline bool osc__on_collective_message(osc__job *job, osc__peer *from, const char *message,
                                              size_t bytes)
{
    if (bytes < sizeof(osc__collective_header))
        return false;
    bytes -= sizeof(osc__collective_header);
    osc__collective_message *received = (osc__collective_message *)malloc(sizeof *received + bytes);
    if (received == NULL) {
        osc__peer_disconnect_for_memory(from);
        return true;
    }
    received->bytes = bytes;
    memcpy(&received->header, message, sizeof received->header);
    memcpy(received + 1, message + sizeof received->header, bytes);
    osc__list_append(&job->teams->inboxes[from->rank], &received->link);
    return true;
}

static inline void osc__inbox_clear(osc__list *inbox)
{
    for (osc__list *link; (link = osc__list_pop(inbox)) != NULL;)
        free(OSC__ITEM(link, osc__collective_message, link));
}

/* Frees the messages that no call has taken. */
static inline void osc__drop_collective_messages(osc__job *job)
{
    for (int rank = 0; rank < job->transport.size; rank++)
        osc__inbox_clear(&job->teams->inboxes[rank]);
}

static inline void osc__collective_send(const osc__collective *collective, int to, const void *data,
                                        size_t bytes)
{
    const osc_team *team = collective->team;
    const osc__collective_header header = {
        OSC__COLLECTIVE_MESSAGE, {0, 0, 0}, collective->signature, team->state->id};

    osc__send(osc__group_peer(team->job, &team->group, to), &header, sizeof header, data, bytes);
}

static inline osc__collective_message *osc__collective_find(const osc_team *team, int from)
{
    OSC__FOR_EACH (link, &team->job->teams->inboxes[team->group.members[from]])
        if (OSC__ITEM(link, osc__collective_message, link)->header.team == team->state->id)
            return OSC__ITEM(link, osc__collective_message, link);
    return NULL;
}

OSC__ONE_COPY osc_status osc__collective_receive(const osc__collective *collective,
                                                 osc__source from, void *data, size_t bytes)
{
    const osc_team *team = collective->team;
    osc__collective_message *received;

    while ((received = osc__collective_find(team, from.rank)) == NULL)
        OSC__TRY(osc__pause_for_members(collective->call, &team->group, from, OSC__A_MESSAGE));
    const bool matches =
        received->header.signature == collective->signature && received->bytes == bytes;
    if (matches && bytes > 0)
        memcpy(data, received + 1, bytes);
    osc__list_remove(&received->link);
    free(received);
    if (matches)
        return OSC_OK;
    return OSC__REFUSE(collective->call, OSC_ERR_ARG,
                       "rank %d is in another collective call, or gave other sizes: all members "
                       "must make the same calls in the same order",
                       from.rank);
}

/* A place in a buffer that wraps round at its end. */
typedef struct osc__wrapped {
    char *base;
    size_t size, offset;
} osc__wrapped;

/* Passes the data of the next message, of at most `left` bytes. Both ends cut alike. */
static inline char *osc__wrapped_next(osc__wrapped *buffer, size_t left, size_t *bytes)
{
    char *start = buffer->base + buffer->offset;

    *bytes = osc__min(osc__min(left, OSC__COLLECTIVE_MESSAGE_BYTES), buffer->size - buffer->offset);
    buffer->offset = buffer->offset + *bytes == buffer->size ? 0 : buffer->offset + *bytes;
    return start;
}

/* Sends `bytes` to one member while it receives as many from another. Either rank may be -1. */
static inline osc_status osc__exchange(const osc__collective *collective, int to, osc__wrapped out,
                                       osc__source from, osc__wrapped in, size_t bytes)
{
    const osc_team *team = collective->team;
    const osc__source receiver = {to, 1, 1};

    do {
        const size_t round = osc__min(bytes, OSC__UNACKNOWLEDGED_BYTES);
        size_t part = 0;

        for (size_t left = round; to >= 0 && left > 0; left -= part) {
            const char *data = osc__wrapped_next(&out, left, &part);
            osc__collective_send(collective, to, data, part);
        }
        for (size_t left = round; from.rank >= 0 && left > 0; left -= part) {
            char *data = osc__wrapped_next(&in, left, &part);
            OSC__TRY(osc__collective_receive(collective, from, data, part));
        }
        bytes -= round;
        /* An empty message acknowledges a round, or is all of an empty exchange. */
        if (bytes > 0 && from.rank >= 0)
            osc__collective_send(collective, from.rank, NULL, 0);
        if (bytes > 0 && to >= 0)
            OSC__TRY(osc__collective_receive(collective, receiver, NULL, 0));
        if (round == 0 && to >= 0)
            osc__collective_send(collective, to, NULL, 0);
        if (round == 0 && from.rank >= 0)
            OSC__TRY(osc__collective_receive(collective, from, NULL, 0));
    } while (bytes > 0);
    /* This rank may compute, or die, next: its part must not be left in a queue. */
    return to >= 0 ? osc__drain(collective->call, osc__group_peer(team->job, &team->group, to), to)
                   : OSC_OK;
}

#endif
