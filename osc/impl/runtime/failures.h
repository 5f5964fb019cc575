/* osc/impl/runtime/failures.h: what follows from a peer's death, here and for the ranks that have
 * not noticed it. */
#ifndef OSC_IMPL_RUNTIME_FAILURES_H
#define OSC_IMPL_RUNTIME_FAILURES_H

#include "osc/impl/core/wait.h"
#include "osc/impl/queue/state.h"
#include "osc/impl/runtime/abort.h"
#include "osc/impl/stream/layer.h"
#include "osc/impl/sync/target.h"

/* A rank watches only some of the others, so word of a failure is passed round, once by each. */
OSC__COLD void osc__announce_failure(osc__job *job, osc__peer *peer, osc__news news)
{
    const unsigned bit = 1U << news;

    if ((peer->announced & bit) != 0 || job->is_ending ||
        (news <= OSC__ENDED && osc__all_watch_all(&job->transport)))
        return;
    peer->announced |= (uint8_t)bit;
    osc__spread(&job->transport, osc__notice_of(news, peer->rank));
    if (news == OSC__EXPELLED && peer->endpoint != NULL)
        osc__tell(peer, news, peer->rank);
}

/* A third rank could wait for ever on two that had parted, so a rank that lacks a link parts with
 * all. It tells them over the links that it has. */
OSC__COLD void osc__part_with_all(osc__transport *transport, const char *failure_reason)
{
    for (int rank = 0; rank < transport->size; rank++) {
        osc__peer *peer = &transport->peers[rank];

        if (rank == transport->rank || peer->broken)
            continue;
        if (peer->endpoint != NULL) {
            osc__tell(peer, OSC__LEFT, transport->rank);
            peer->spared_until = osc__now() + OSC__DISCONNECT_SECONDS;
        }
        osc__peer_break(peer, failure_reason);
        peer->is_disconnected = true;
    }
}

/* A silence is only suspected, since the hearer may be on the other side of it. */
static inline void osc__hear_of(osc__job *job, osc__peer *peer, osc__news news)
{
    osc__transport *transport = &job->transport;

    if (peer->rank == transport->rank && news == OSC__EXPELLED) {
        const char *lack = osc__own_lack();

        osc__part_with_all(transport,
                           lack != NULL ? lack : OSC__CUT_OFF "could not be reached by another");
    }
    if (peer->rank == transport->rank)
        return;
    osc__announce_failure(job, peer, news);
    if (news == OSC__SUSPECTED)
        osc__peer_watch(peer);
    else if (news == OSC__ENDED)
        osc__liveness_declare_ended(&transport->liveness, peer->rank);
    else
        osc__peer_break(peer, news == OSC__LEFT
                                  ? "has left the job for lack of a link: its own message says why"
                                  : "has been cut off, because a link to it failed");
}

/* False if the message is malformed. */
OSC__COLD bool osc__on_failure_notice(osc__job *job, const char *message, size_t bytes)
{
    osc__failure_notice notice;

    if (bytes != sizeof notice)
        return false;
    memcpy(&notice, message, sizeof notice);
    if (notice.rank >= (uint32_t)job->transport.size || notice.news > OSC__PONG)
        return false;
    osc__peer *peer = &job->transport.peers[notice.rank];
    if (notice.news == OSC__ABORTED)
        osc__on_abort(&job->transport, notice.status);
    else if (notice.news == OSC__PING)
        osc__tell(peer, OSC__PONG, job->transport.rank);
    else if (notice.news == OSC__PONG)
        osc__liveness_lift_doubt(&job->transport.liveness, peer->rank);
    else
        osc__hear_of(job, peer, (osc__news)notice.news);
    return true;
}

static inline void osc__on_doubt(osc__peer *peer)
{
    osc__tell(peer, OSC__PING, peer->transport->rank);
}

/* Passes on what this rank has found for itself. */
static inline void osc__spread_loss(osc__job *job, osc__peer *peer)
{
    if (peer->link_fault == OSC__FAULT_HERE)
        osc__part_with_all(&job->transport, peer->failure_reason);
    else if (peer->link_fault == OSC__FAULT_THERE)
        osc__announce_failure(job, peer, OSC__EXPELLED);
    else if (osc__liveness_has_ended(&job->transport.liveness, peer->rank))
        osc__announce_failure(job, peer, OSC__ENDED);
    else if (peer->announced == 0)
        osc__announce_failure(job, peer, OSC__SUSPECTED);
}

static inline void osc__win_lose(osc_win *win, const osc__peer *peer)
{
    for (int rank = 0; rank < win->group.size; rank++) {
        const osc__member *member = &win->members[rank];

        if (win->group.members[rank] != peer->rank)
            continue;
        osc__shut_gates_for_failure(win, rank);
        if (member->channel != NULL)
            osc__channel_abandon(member->channel);
        if (member->stream != NULL)
            osc__stream_abandon(member->stream);
    }
}

OSC__COLD void osc__on_death(void *context, osc__peer *peer)
{
    osc__job *job = (osc__job *)context;

    if (job->transport.is_aborting)
        osc__pass_on_abort(&job->transport);
    OSC__POKE(job->deaths, job->deaths + 1);
    OSC__FOR_EACH (link, &job->windows.open)
        osc__win_lose(osc__win_at(link), peer);
    OSC__FOR_EACH (link, &job->queues)
        osc__win_lose(osc__queue_at(link)->win, peer);
    if (job->windows.own != NULL)
        osc__win_lose(job->windows.own, peer);
    osc__spread_loss(job, peer);
    if (job->is_ending) /* ranks exit now, which ends only a wait for that very rank */
        peer->died_at = DBL_MAX;
    else /* so that every rank still has a watcher */
        osc__peer_watch(osc__next_living(&job->transport, 1));
}

/* A program may wait by asking, so this polls. */
static inline osc_status osc__rank_failed(osc__call *call, const osc_team *team, int rank,
                                          bool *failed)
{
    osc__peer *peer = osc__group_peer(team->job, &team->group, rank);

    osc__poll_once(call);
    osc__peer_watch(peer);
    *failed = osc__peer_is_dead(peer);
    return OSC_OK;
}

#endif
