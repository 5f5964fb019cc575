/* osc/impl/runtime/failures.h: what follows from a peer's death, here and for the ranks that have
 * not noticed it. */
#ifndef OSC_IMPL_RUNTIME_FAILURES_H
#define OSC_IMPL_RUNTIME_FAILURES_H

#include "osc/impl/core/wait.h"
#include "osc/impl/queue/state.h"
#include "osc/impl/runtime/abort.h"
#include "osc/impl/stream/layer.h"
#include "osc/impl/sync/target.h"

/* Beyond its host, a rank watches only those that it talks to. So word of a death is passed round,
 * and each rank that hears it looks for itself: a rumour cannot kill. */
static inline void osc__announce_failure(osc__job *job, int rank)
{
    osc__transport *transport = &job->transport;

    if (job->announced[rank] || job->is_ending || transport->neighbours == transport->size)
        return;
    job->announced[rank] = true;
    osc__spread(transport, osc__notice_of(OSC__SUSPECTED, rank));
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
    if (notice.news == OSC__ABORTED) {
        osc__on_abort(&job->transport, notice.status);
        return true;
    }
    osc__peer_watch(&job->transport.peers[notice.rank]);
    osc__announce_failure(job, (int)notice.rank);
    return true;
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

static inline void osc__on_death(void *context, osc__peer *peer)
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
    osc__announce_failure(job, peer->rank);
    if (!job->is_ending) /* so that every rank still has a watcher */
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
