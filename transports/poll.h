/* transports/poll.h: drives the transport, by polling it or by sleeping until it has work. */
#ifndef OSC_TRANSPORTS_POLL_H
#define OSC_TRANSPORTS_POLL_H

#include "osc/base/system.h"
#include "transports/failures.h"

#include <poll.h>

enum {
    OSC__POLLS_PER_ROUND = 64, /* between looks at what is rarely busy */
    OSC__POLLS_PER_UCX = 8     /* beside rings, as polling TCP is a system call */
};

static inline bool osc__ucx_is_due(const osc__transport *transport, unsigned poll)
{
    if (!transport->ucx_carries_data)
        return poll % OSC__POLLS_PER_ROUND == 0;
    return transport->writer_count == 0 || poll % OSC__POLLS_PER_UCX == 0;
}

/* True if anything happened. */
static inline bool osc__transport_poll(osc__transport *transport)
{
    const unsigned poll = transport->polls++;
    bool worked = osc__receive_from_rings(transport);

    if (osc__ucx_is_due(transport, poll))
        worked |= osc__receive_from_ucx(transport);
    worked |= osc__send_backlogs(transport);
    if (poll % OSC__POLLS_PER_ROUND == 0)
        osc__check_liveness(transport);
    if (OSC__UNLIKELY(transport->any_broken)) {
        osc__declare_failures(transport);
        worked = true;
    }
    return worked;
}

/* Moves outgoing messages and declares no failure. True while some have yet to leave. */
OSC__COLD bool osc__transport_push(osc__transport *transport)
{
    (void)osc__receive_from_ucx(transport);
    (void)osc__send_backlogs(transport);
    return transport->in_flight > 0 || !osc__list_alone(&transport->backlogged);
}

/* Makes the next poll look at everything, for a caller that polls seldom. */
static inline void osc__transport_poll_all_next(osc__transport *transport)
{
    transport->polls = 0;
}

/* Makes the next poll look at UCX, for a caller that waits for one of its requests. */
static inline void osc__transport_poll_ucx_next(osc__transport *transport)
{
    transport->polls += -transport->polls % OSC__POLLS_PER_UCX;
}

/* Asks neighbours to wake this rank for `events`. True if they had not been asked, so that the
 * caller must look once more at what it waits for, and keep its first nap short. */
static inline bool osc__transport_ask_for_waking(osc__transport *transport, uint32_t events)
{
    osc__mailbox *mailbox = osc__own_mailbox(transport);

    if (mailbox == NULL || (OSC__PEEK(mailbox->wake_on) & events) == events)
        return false;
    __atomic_fetch_or(&mailbox->wake_on, events, __ATOMIC_SEQ_CST);
    return true;
}

static inline void osc__transport_stay_awake(osc__transport *transport)
{
    if (osc__own_mailbox(transport) != NULL)
        OSC__POKE(osc__own_mailbox(transport)->wake_on, 0);
}

/* Call after a full poll that found nothing. False if some work will raise no event: then only a
 * short nap is safe. */
static inline bool osc__transport_arm(osc__transport *transport)
{
    transport->next_liveness_check = 0; /* a death may be what ends the sleep */
    return !osc__doorbell_answer(&transport->doorbell) &&
           ucp_worker_arm(transport->worker.handle) == UCS_OK &&
           osc__list_alone(&transport->backlogged) && !transport->may_miss_wakeups;
}

/* Sleeps until `alarm` is readable or, with `on_traffic`, until the armed transport has work. It
 * alone needs no serialising. True if `alarm` is readable. */
static inline bool osc__transport_sleep(const osc__transport *transport, bool on_traffic, int alarm,
                                        double seconds)
{
    struct pollfd sources[] = {{alarm, POLLIN, 0},
                               {osc__doorbell_fd(&transport->doorbell), POLLIN, 0},
                               {transport->worker.events, POLLIN, 0},
                               {osc__liveness_fd(&transport->liveness), POLLIN, 0}};
    struct timespec limit;

    limit.tv_sec = (time_t)seconds;
    limit.tv_nsec = (long)((seconds - (double)limit.tv_sec) * 1e9);
    (void)osc__syscall(SYS_ppoll, sources, on_traffic ? OSC__LENGTH(sources) : (size_t)1, &limit,
                       (void *)NULL, (size_t)0);
    return sources[0].revents != 0;
}

#endif
