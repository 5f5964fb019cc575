/* osc/impl/job/deaths.h: what follows from a peer's death, here and for the ranks that have not
 * noticed it. */
#ifndef OSC_IMPL_JOB_DEATHS_H
#define OSC_IMPL_JOB_DEATHS_H

#include "osc/impl/window/storage.h"

/* The first rank from `distance` after this one that is not known to be lost; maybe this one. */
static inline osc__peer *osc__next_living(osc__transport *transport, long long distance)
{
    osc__peer *peer = &transport->peers[(transport->rank + distance) % transport->size];

    while (peer->broken && peer->rank != transport->rank)
        peer = &transport->peers[(peer->rank + 1) % transport->size];
    return peer;
}

/* Beyond its host, a rank watches only those that it talks to. So word of a death is passed round,
 * and each rank that hears it looks for itself: a rumour cannot kill. */
static inline void osc__announce_failure(osc__job *job, int rank)
{
    osc__transport *transport = &job->transport;
    const osc__failure_notice notice = {OSC__FAILURE_NOTICE, {0, 0, 0}, (uint32_t)rank};

    if (job->contacts[rank].is_announced || job->is_ending ||
        transport->neighbours == transport->size)
        return;
    job->contacts[rank].is_announced = true;
    for (long long distance = 1; distance < transport->size; distance *= 2) {
        osc__peer *peer = osc__next_living(transport, distance);

        if (peer->rank != transport->rank && peer->rank != rank)
            osc__send(peer, &notice, sizeof notice, NULL, 0);
    }
}

/* False if the message is malformed. */
static inline bool osc__on_failure_notice(osc__job *job, const char *message, size_t bytes)
{
    osc__failure_notice notice;

    if (bytes != sizeof notice)
        return false;
    memcpy(&notice, message, sizeof notice);
    if (notice.rank >= (uint32_t)job->transport.size)
        return false;
    osc__peer_watch(&job->transport.peers[notice.rank]);
    osc__announce_failure(job, (int)notice.rank);
    return true;
}

static inline void osc__win_lose(osc_win *win, const osc__peer *peer)
{
    for (int rank = 0; rank < win->group.size; rank++) {
        osc__target *target = osc__target_of(win, rank);

        if (win->group.members[rank] != peer->rank)
            continue;
        OSC__POKE(win->has_failed_peer, true);
        OSC__POKE(win->settled, false);
        OSC__POKE(win->locks_inline, false);
        osc__target_shut(target);
        if (target->channel != NULL)
            osc__channel_abandon(target->channel);
        if (win->members[rank].stream != NULL) {
            osc__stream_abandon(win->members[rank].stream);
            osc__wake_claimants(win);
        }
    }
}

static inline void osc__on_death(void *context, osc__peer *peer)
{
    osc__job *job = (osc__job *)context;

    OSC__POKE(job->deaths, job->deaths + 1);
    OSC__FOR_EACH (link, &job->windows)
        osc__win_lose(OSC__ITEM(link, osc_win, link), peer);
    if (job->own_window != NULL)
        osc__win_lose(job->own_window, peer);
    osc__announce_failure(job, peer->rank);
    if (!job->is_ending) /* so that every rank still has a watcher */
        osc__peer_watch(osc__next_living(&job->transport, 1));
}

#endif
