/* osc/impl/core/failures.h: how a collective wait ends when the members do not all come. */
#ifndef OSC_IMPL_CORE_FAILURES_H
#define OSC_IMPL_CORE_FAILURES_H

#include "osc/impl/core/wait.h"

/* A rank may finish a collective call and die while others are still in it. They get this many
 * seconds to finish too, before they conclude that it never came. */
#define OSC__GRACE 0.5

enum { OSC__MOST_RANKS_NAMED = 16 };

/* A member that has been dead for `seconds`, or -1. */
OSC__COLD int osc__dead_member(const osc__job *job, const osc__group *group, double seconds)
{
    const double latest = osc__now() - seconds;

    for (int rank = 0; rank < group->size; rank++) {
        const osc__peer *peer = osc__group_peer(job, group, rank);

        if (osc__peer_is_dead(peer) && peer->died_at <= latest)
            return rank;
    }
    return -1;
}

/* Fails if there is one. */
OSC__ONE_COPY osc_status osc__check_members(osc__call *call, const osc__group *group,
                                            double seconds)
{
    const int dead =
        OSC__PEEK(call->job->deaths) > 0 ? osc__dead_member(call->job, group, seconds) : -1;

    return dead < 0 ? OSC_OK
                    : osc__refuse_dead(call, osc__group_peer(call->job, group, dead), dead);
}

/* For a member that lacks the memory for its part in a collective call, and so cannot say so. It
 * leaves the job, or the others would wait for it. */
OSC__COLD osc_status osc__leave_job(osc__call *call, osc__peer *peer)
{
    osc__hold(call);
    osc__peer_disconnect_for_memory(peer);
    while (!peer->dead && osc__pause(call))
        continue;
    return OSC__REFUSE(call, OSC_ERR_PEER_FAILED,
                       "this rank had no memory for its part in the call, and has left the job");
}

/* Adds to a list of ranks at the end of the cause. `index` counts from 0. */
OSC__COLD void osc__name_rank(osc__cause *cause, int index, int rank)
{
    const size_t used = strlen(cause->text), room = sizeof cause->text - used;

    if (index < OSC__MOST_RANKS_NAMED)
        (void)snprintf(cause->text + used, room, "%s%d", index > 0 ? ", " : "", rank);
    else if (index == OSC__MOST_RANKS_NAMED)
        (void)snprintf(cause->text + used, room, " and more");
}

/* Whom a step of a collective call hears from: `rank`, which speaks for `count` ranks, its own
 * included, each `step` from the last. */
typedef struct osc__source {
    int rank, count, step;
} osc__source;

OSC__COLD osc_status osc__give_up_on_members(osc__call *call, const osc__group *group,
                                             osc__source from)
{
    osc__explain(&call->cause,
                 "timed out after %g s: every member must make this call, and it is waiting for "
                 "%s ",
                 call->patience, from.count > 1 ? "one or more of ranks" : "rank");
    for (int i = 0; i < from.count && i <= OSC__MOST_RANKS_NAMED; i++)
        osc__name_rank(&call->cause, i,
                       osc__wrap(from.rank + (long long)i * from.step, group->size));
    return OSC_ERR_TIMEOUT;
}

/* One turn of a collective wait. */
static inline osc_status osc__pause_for_members(osc__call *call, const osc__group *group,
                                                osc__source from, osc__awaited awaited)
{
    osc__peer *peer = osc__group_peer(call->job, group, from.rank);

    if (OSC__UNLIKELY(OSC__PEEK(call->job->deaths) > 0) && osc__peer_is_dead(peer))
        return osc__refuse_dead(call, peer, from.rank);
    OSC__TRY(osc__check_members(call, group, OSC__GRACE));
    if (call->holds_lock)
        osc__peer_watch(peer);
    return osc__pause_for(call, awaited) ? OSC_OK : osc__give_up_on_members(call, group, from);
}

#endif
