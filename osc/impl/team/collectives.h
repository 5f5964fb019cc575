/* osc/impl/team/collectives.h: the collective calls, and the agreement by which one member's
 * failure becomes everyone's. */
#ifndef OSC_IMPL_TEAM_COLLECTIVES_H
#define OSC_IMPL_TEAM_COLLECTIVES_H

#include "osc/impl/team/blocks.h"
#include "osc/impl/team/reductions.h"

/* Gives every member the status and the cause of the lowest member that has failed, if any has. */
OSC__ONE_COPY osc_status osc__team_agree(osc__call *call, osc_team *team, osc_status status)
{
    const uint64_t mine = status != OSC_OK ? (uint64_t)team->group.rank << 8 | status : UINT64_MAX;
    uint64_t first = UINT64_MAX;
    osc__cause theirs;

    memset(&theirs, 0, sizeof theirs);
    if (status != OSC_OK)
        memcpy(theirs.text, call->cause.text, strlen(call->cause.text));
    OSC__TRY(osc__allreduce(call, team, &mine, &first, 1, OSC_UINT64, OSC_MIN));
    if (first == UINT64_MAX)
        return status;
    const int culprit = (int)(first >> 8);
    OSC__TRY(osc__broadcast(call, team, culprit, &theirs, sizeof theirs));
    if (status != OSC_OK)
        return status;
    return OSC__REFUSE(call, (osc_status)(first & 0xff), "on rank %d: %.370s", culprit,
                       theirs.text);
}

#endif
