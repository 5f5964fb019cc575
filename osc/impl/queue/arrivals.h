/* osc/impl/queue/arrivals.h: keeps a queue's fragments until the program comes for them, and gives
 * their credit back. Nothing here blocks, and all of it needs the job's lock. */
#ifndef OSC_IMPL_QUEUE_ARRIVALS_H
#define OSC_IMPL_QUEUE_ARRIVALS_H

#include "osc/impl/queue/state.h"

/* From here on an arrival takes a spare batch, since malloc would keep trimming its heap. */
enum { OSC__SMALLEST_POOLED_ARRIVAL = 4096 };

/* Placed so that every message is aligned. */
static inline char *osc__arrival_data(osc__arrival *arrival)
{
    return (char *)(arrival + 1) + (arrival->form == OSC__FRAMED ? OSC__FRAME_HEAD : 0);
}

/* An empty one, with room for `bytes`. NULL when memory has run out. */
static inline osc__arrival *osc__arrival_make(osc__job *job, int source, size_t form, size_t bytes)
{
    osc__pool *pool = &job->streams->batches;
    const size_t all = sizeof(osc__arrival) + OSC__FRAME_HEAD + bytes;
    const bool is_pooled = all >= OSC__SMALLEST_POOLED_ARRIVAL && all <= pool->block_bytes;
    osc__arrival *arrival = (osc__arrival *)(is_pooled ? osc__pool_take(pool) : malloc(all));

    if (arrival == NULL)
        return NULL;
    memset(arrival, 0, sizeof *arrival);
    arrival->source = source;
    arrival->is_pooled = is_pooled;
    arrival->form = form;
    return arrival;
}

static inline void osc__arrival_free(osc__job *job, osc__arrival *arrival)
{
    if (arrival != NULL && arrival->is_pooled)
        osc__pool_give(&job->streams->batches, arrival);
    else
        free(arrival);
}

static inline void osc__arrival_fill(osc__arrival *arrival, const char *data, size_t bytes)
{
    osc__copy(osc__arrival_data(arrival) + arrival->bytes, data, bytes);
    arrival->bytes += bytes;
    arrival->fragments++;
}

static inline void osc__return_credit(osc__queue_state *queue, osc__arrival *arrival)
{
    osc__queue_member *member = &queue->members[arrival->source];

    member->served += arrival->weight;
    if (arrival->wants_answer) {
        const osc__reply reply = {osc__header_for(queue->win, arrival->source, OSC__REPLY),
                                  member->served};
        osc__send(osc__win_peer(queue->win, arrival->source), &reply, sizeof reply, NULL, 0);
    }
    arrival->weight = 0;
    arrival->wants_answer = false;
}

/* Takes the size off the front of a long message's part, and returns it; 0 if it is malformed. */
static inline size_t osc__read_long_part(const osc__arrival *partial, const char **data,
                                         size_t *bytes)
{
    uint32_t size;

    if (*bytes <= sizeof size)
        return 0;
    memcpy(&size, *data, sizeof size);
    *data += sizeof size;
    *bytes -= sizeof size;
    if (size > OSC__LONGEST_MESSAGE || (partial != NULL && partial->form != size))
        return 0;
    return *bytes <= size - (partial != NULL ? partial->bytes : 0) ? size : 0;
}

/* False if the fragment is malformed. The sizes in a framed one are checked as it is handled. */
static inline bool osc__queue_on_fragment(osc__queue_state *queue, osc__header header,
                                          const char *data, size_t bytes)
{
    osc__queue_member *member = &queue->members[header.rank];
    const size_t words = header.flags >> OSC__FORM_SHIFT;
    const bool is_long = words == OSC__LONG_PART;
    osc__arrival *arrival = member->partial;
    const size_t form =
        is_long ? osc__read_long_part(arrival, &data, &bytes) : words * OSC__MESSAGE_WORD;

    if (is_long ? form == 0 : arrival != NULL || bytes % osc__max(form, OSC__MESSAGE_WORD) != 0)
        return false;
    if (arrival == NULL)
        arrival =
            osc__arrival_make(queue->win->job, (int)header.rank, form, is_long ? form : bytes);
    if (arrival == NULL) {
        osc__peer_disconnect_for_memory(osc__win_peer(queue->win, (int)header.rank));
        return true;
    }
    osc__arrival_fill(arrival, data, bytes);
    arrival->weight += header.weight;
    arrival->wants_answer |= (header.flags & OSC__ANSWER) != 0;
    member->partial = is_long && arrival->bytes < form ? arrival : NULL;
    if (member->partial == NULL)
        osc__list_append(&queue->inboxes[(header.flags & OSC__ODD_PHASE) != 0], &arrival->link);
    return true;
}

/* Lets the senders go on, though the handler has not seen what they sent. */
static inline void osc__advance_credit(osc__queue_state *queue)
{
    osc__list *inbox = osc__queue_inbox(queue), *link = inbox->previous;

    for (; link != inbox; link = link->previous) {
        const osc__arrival *arrival = OSC__ITEM(link, osc__arrival, link);

        if (arrival->weight == 0 && arrival->source != queue->win->group.rank)
            break;
    }
    while ((link = link->next) != inbox)
        osc__return_credit(queue, OSC__ITEM(link, osc__arrival, link));
}

#endif
