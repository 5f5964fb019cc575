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
    OSC__MOST_RIDING = 400
};

typedef struct osc__transfer osc__transfer;

struct osc__channel {
    osc_win *win;
    int rank;
    osc__peer *peer;

    size_t capacity;     /* of a batch */
    osc__batch *open;    /* takes new records; or NULL */
    osc__list batches;   /* the open one, after the older ones that still await replies */
    osc__task gathering; /* listed in the job while there is an open batch */
    bool is_aged;        /* the progress thread has seen the unshipped records before */

    /* Running totals of weight, which wrap. The target answers for all up to `asked`. */
    uint32_t sent, asked, served, credit;

    osc__transfer *outgoing; /* no other record may be sent until its last has been */
    size_t transfers;
    osc__completion local;    /* transfers and UCX operations that still use local buffers */
    osc__completion flushing; /* UCX flushes under way */
    bool rdma_unflushed;      /* UCX operations have been issued since the last of those began */
    unsigned posted_op;       /* of the UCX atomics among them; OSC_NO_OP if there are none */
    unsigned rdma_issues;
    osc__verdict refusal; /* the first that no call has reported yet; its status is 0 otherwise */

    bool was_locked_out; /* by a poisoned lock */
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
    return channel->outgoing == NULL && osc__channel_has_credit(channel);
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
static inline void osc__channel_close_batch(osc__channel *channel)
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
    if (channel->outgoing == NULL &&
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
    header.flags = (uint8_t)flags;
    memcpy(shipment.rest, &header, sizeof header);
    shipment.rest += sizeof header + gathered;
    channel->is_aged = false;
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
    osc__list_append(&job->gathering, &channel->gathering.link);
    return true;
}

static inline bool osc__channel_send_gathered(osc__task *task)
{
    osc__channel_ship_gathered(OSC__ITEM(task, osc__channel, gathering));
    return false;
}

/* NULL when memory has run out. */
OSC__COLD osc__channel *osc__channel_make(osc_win *win, int rank)
{
    osc__channel *channel = (osc__channel *)calloc(1, sizeof *channel);
    size_t capacity = win->job->settings.options.fragment_size;

    if (channel == NULL)
        return NULL;
    channel->win = win;
    channel->rank = rank;
    channel->peer = osc__win_peer(win, rank);
    channel->credit = OSC__NETWORK_CREDIT;
    channel->posted_op = OSC_NO_OP;
    if (osc__peer_connect(channel->peer) && osc__peer_has_ring(channel->peer)) {
        capacity = osc__min(capacity, OSC__RING_FRAGMENT);
        channel->credit = channel->peer->writer.capacity / 2 / OSC__WEIGHT_UNIT;
    }
    channel->capacity = capacity - capacity % sizeof(osc__reply_slot);
    osc__list_init(&channel->batches);
    osc__task_init(&channel->gathering, osc__channel_send_gathered);
    osc__list_init(&channel->deferred_link);
    return channel;
}

#endif
