/* osc/impl/stream/origin/channel.h: an origin's ordered stream of fragments to one target of one
 * window, and the credit that bounds it. Nothing here blocks, and all of it needs the job's lock.
 */
#ifndef OSC_IMPL_STREAM_ORIGIN_CHANNEL_H
#define OSC_IMPL_STREAM_ORIGIN_CHANNEL_H

#include "osc/impl/core/gates.h"
#include "osc/impl/core/progress.h"
#include "osc/impl/stream/state.h"
#include "osc/impl/stream/type_cache.h"

enum {
    /* A fragment weighs one unit, and one more for each of these that it carries or asks for. */
    OSC__WEIGHT_UNIT = 4096,
    OSC__NETWORK_CREDIT = 512,
    /* Small, so that a neighbour works on one fragment while the next is being filled. */
    OSC__RING_FRAGMENT = 8192 + 256,
    /* Gathered records up to this many bytes ride in front of a piece. */
    OSC__MOST_RIDING = 400,
    OSC__MOST_IDLE_SWEEPS = 8
};

typedef struct osc__transfer osc__transfer;

struct osc__channel {
    osc_win *win;
    int rank;
    osc__peer *peer;

    uint8_t flags;        /* that every fragment has */
    size_t capacity;      /* of a batch */
    osc__batch *open;     /* takes new records; or NULL */
    osc__list batches;    /* the open one, after the older ones that still await replies */
    osc__task gathering;  /* listed in the job while there is an open batch */
    unsigned idle_sweeps; /* in a row, that found nothing to send */
    bool is_aged;         /* the progress thread has seen the unshipped records before */

    /* Running totals of weight, which wrap. The target answers for all up to `asked`. */
    uint32_t sent, asked, served, credit;

    osc__list outgoing; /* transfers, in order; no other record may be sent until they have been */
    size_t transfers;
    uint64_t operations_when_idle; /* the window's count, when nothing was outstanding here */
    osc__completion local;         /* transfers that still use local buffers */

    osc__rdma_link *rdma;   /* or NULL */
    osc__list in_ucx;       /* transfers that have been handed to it */
    osc__task retry;        /* listed in the job while a transfer may be waiting for UCX */
    uint64_t allowance_end; /* the link's count of requests, with the flush before its allowance */
    uint64_t spent_when_kept; /* the link's, when a flush last left its gate open */
    bool has_strays;          /* UCX may yet touch the link, for a peer that was lost */
    bool is_held_back;        /* by a lock or a post that the target is not known to have given */
    osc__verdict refusal; /* the first that no call has reported yet; its status is 0 otherwise */

    bool was_locked_out; /* by a poisoned lock, in this epoch */
    bool has_withdrawn;  /* its last request for the lock, whose refusal may yet arrive */

    osc__list deferred_link;
    pthread_t locker;
    osc__sent_types types;
};

static inline bool osc__is_behind(uint32_t total, uint32_t goal)
{
    return (int32_t)(total - goal) < 0;
}

static inline bool osc__channel_has_credit(const osc__channel *channel)
{
    return channel->sent - channel->served < channel->credit && !channel->peer->broken;
}

static inline bool osc__channel_is_ready(const osc__channel *channel)
{
    return osc__list_alone(&channel->outgoing) && osc__channel_has_credit(channel);
}

static inline osc__batch *osc__channel_oldest_batch(const osc__channel *channel)
{
    return osc__list_alone(&channel->batches) ? NULL
                                              : OSC__ITEM(channel->batches.next, osc__batch, link);
}

/* True when no operation uses a local buffer any longer. */
static inline bool osc__channel_is_done_locally(const osc__channel *channel)
{
    const osc__batch *oldest = osc__channel_oldest_batch(channel);

    return channel->local.pending == 0 && (oldest == NULL || osc__batch_next_slot(oldest) == NULL);
}

static inline void osc__channel_free_batch(osc__channel *channel, osc__batch *batch)
{
    osc__list_remove(&batch->link);
    osc__pool_give(&channel->win->job->streams->batches, batch);
}

/* Only for the program's thread, or while a transfer is outgoing: otherwise the program may be
 * appending. What has not been shipped is lost. */
OSC__ONE_COPY void osc__channel_close_batch(osc__channel *channel)
{
    osc__batch *batch = channel->open;

    osc__shut_batch_gate(channel->win, channel->rank);
    channel->open = NULL;
    osc__list_remove(&channel->gathering.link);
    if (batch != NULL && osc__batch_next_slot(batch) == NULL)
        osc__channel_free_batch(channel, batch);
}

/* Gives back a batch that has nothing left to send, so that idle channels hold no buffer. */
static inline void osc__channel_trim(osc__channel *channel)
{
    if (osc__list_alone(&channel->outgoing) &&
        (osc__batch_unshipped(channel->open) == 0 || channel->peer->dead))
        osc__channel_close_batch(channel);
}

typedef struct osc__shipment {
    char *rest; /* where the caller writes what it has made room for; NULL if the peer is lost */
    size_t bytes;
} osc__shipment;

/* Begins a fragment with the gathered records, and leaves room for `more` bytes. `unseen` bytes
 * will be lent to it or sent in reply. The caller commits it. */
static inline osc__shipment osc__channel_load(osc__channel *channel, size_t more, size_t unseen,
                                              unsigned flags)
{
    osc__batch *batch = channel->open;
    const size_t gathered = osc__batch_unshipped(batch);
    osc__header header = osc__header_for(channel->win, channel->rank, OSC__FRAGMENT);
    osc__shipment shipment;

    shipment.bytes = sizeof header + gathered + more;
    shipment.rest = osc__send_reserve(channel->peer, shipment.bytes);
    if (shipment.rest == NULL)
        return shipment;
    if (gathered > 0) {
        char *limit = OSC__PEEK(batch->limit);

        osc__copy(shipment.rest + sizeof header, batch->shipped, gathered);
        batch->shipped += gathered;
        unseen += (size_t)(batch->limit_when_shipped - limit);
        batch->limit_when_shipped = limit;
    }
    header.weight = (uint16_t)(1 + (gathered + more + unseen) / OSC__WEIGHT_UNIT);
    channel->sent += header.weight;
    if (channel->sent - channel->asked >= channel->credit / 2)
        flags |= OSC__ANSWER;
    if ((flags & OSC__ANSWER) != 0)
        channel->asked = channel->sent;
    header.flags = (uint8_t)(flags | channel->flags);
    memcpy(shipment.rest, &header, sizeof header);
    shipment.rest += sizeof header + gathered;
    channel->is_aged = false;
    channel->idle_sweeps = 0;
    channel->win->stats.messages++;
    channel->win->stats.bytes += shipment.bytes;
    return shipment;
}

/* Sends the gathered records and then `last`, if given, which has no payload. Credit is the
 * caller's to check. */
OSC__ONE_COPY void osc__channel_ship(osc__channel *channel, const osc__record *last, unsigned flags)
{
    const osc__shipment shipment =
        osc__channel_load(channel, last != NULL ? OSC__RECORD_BYTES : 0, 0, flags);

    if (shipment.rest == NULL)
        return;
    if (last != NULL)
        osc__record_write(shipment.rest, *last);
    osc__send_commit(channel->peer, shipment.bytes);
}

static inline void osc__channel_ship_gathered(osc__channel *channel)
{
    if (osc__batch_unshipped(channel->open) > 0 && osc__channel_is_ready(channel))
        osc__channel_ship(channel, NULL, 0);
}

/* Makes sure that the open batch has `room` bytes, at most its capacity. Needs credit. False when
 * memory has run out. */
static inline bool osc__channel_make_room(osc__channel *channel, size_t room)
{
    osc__job *job = channel->win->job;

    if (channel->open != NULL && osc__batch_room(channel->open) >= room)
        return true;
    if (osc__batch_unshipped(channel->open) > 0)
        osc__channel_ship(channel, NULL, 0);
    osc__channel_close_batch(channel);
    channel->open = (osc__batch *)osc__pool_take(&job->streams->batches);
    if (channel->open == NULL)
        return false;
    osc__batch_init(channel->open, channel->capacity,
                    osc__min(channel->win->core->options.eager_limit, channel->capacity));
    osc__list_append(&channel->batches, &channel->open->link);
    channel->idle_sweeps = 0;
    osc__list_append(&job->gathering, &channel->gathering.link);
    return true;
}

/* Runs in the program's waits and polls. A batch that stays idle is given back, or each of them
 * would take longer with every window that had ever been used. A queue's gate is open even
 * among threads, so its batches stay. */
static inline bool osc__channel_sweep(osc__task *task)
{
    osc__channel *channel = OSC__ITEM(task, osc__channel, gathering);

    osc__channel_ship_gathered(channel);
    if (++channel->idle_sweeps > OSC__MOST_IDLE_SWEEPS && channel->win->core->queue == NULL)
        osc__channel_trim(channel);
    return false;
}

/* Has the target answer for all that has been gathered or sent. False while credit is lacking. */
static inline bool osc__channel_ask_for_answer(osc__channel *channel)
{
    if (osc__batch_unshipped(channel->open) == 0 &&
        (channel->asked == channel->sent || channel->served == channel->sent))
        return true;
    if (!osc__channel_has_credit(channel))
        return false;
    osc__channel_ship(channel, NULL, OSC__ANSWER);
    return true;
}

static inline bool osc__channel_is_served(const osc__channel *channel)
{
    return channel->served == channel->sent && osc__batch_unshipped(channel->open) == 0;
}

/* The refusal of a request that has been withdrawn does not count. */
static inline bool osc__channel_is_locked_out(const osc__channel *channel)
{
    return channel->was_locked_out && !channel->has_withdrawn;
}

#endif
