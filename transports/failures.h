/* transports/failures.h: finds the peers that are lost, and declares them dead. */
#ifndef OSC_TRANSPORTS_FAILURES_H
#define OSC_TRANSPORTS_FAILURES_H

#include "osc/base/system.h"
#include "transports/receive.h"

enum { OSC__LAST_POLLS = 1024 }; /* enough to read out a ring or a socket */

/* In seconds. */
#define OSC__LIVENESS_INTERVAL 0.01
#define OSC__DYING_SECONDS 1.0

/* What a peer sent before its death still counts, so that is delivered first. */
OSC__COLD void osc__declare_failed(osc__peer *peer)
{
    osc__transport *transport = peer->transport;

    for (int i = 0; i < OSC__LAST_POLLS; i++)
        if (osc__receive_from_ucx(transport) + osc__receive_from_rings(transport) == 0)
            break;
    peer->died_at = osc__now();
    OSC__RELEASE(peer->dead, true);
    osc__peer_hang_up(peer);
    osc__peer_detach_requests(peer, NULL);
    osc__send_descs_free(&peer->early_envelopes);
    osc__send_descs_free(&peer->backlog);
    osc__list_remove(&peer->backlog_link);
    transport->receiver.on_death(transport->receiver.context, peer);
}

/* UCX says the same of a death and of a link that has failed. A dying process loses its links a
 * moment before it counts as dead, so one that lives is given time, and then not called dead. */
static inline void osc__question_death(osc__peer *peer, double now)
{
    if (peer->link_fault != OSC__FAULT_OR_DEATH)
        return;
    if (!osc__liveness_is_alive(&peer->transport->liveness, peer->rank)) {
        peer->spared_until = 0;
    } else if (peer->spared_until == 0) {
        peer->spared_until = now + OSC__DYING_SECONDS;
    } else if (now >= peer->spared_until) {
        const char *lack = osc__own_lack();

        peer->link_fault = lack != NULL ? OSC__FAULT_HERE : OSC__FAULT_THERE;
        peer->failure_reason =
            lack != NULL ? lack : "is alive, but cannot be reached: UCX has lost the link to it";
    }
}

OSC__COLD void osc__declare_failures(osc__transport *transport)
{
    const double now = osc__now();

    transport->any_broken = false;
    for (int rank = 0; rank < transport->size; rank++) {
        osc__peer *peer = &transport->peers[rank];

        if (peer->broken && !peer->dead)
            osc__question_death(peer, now);
        if (peer->broken && now < peer->spared_until)
            transport->any_broken = true;
        else if (peer->broken && !peer->dead)
            osc__declare_failed(peer);
    }
}

OSC__ONE_COPY void osc__check_liveness(osc__transport *transport)
{
    const double now = osc__now();

    if (now < transport->next_liveness_check)
        return;
    transport->next_liveness_check = now + OSC__LIVENESS_INTERVAL;
    for (int rank; (rank = osc__liveness_next_death(&transport->liveness)) >= 0;)
        osc__peer_break(&transport->peers[rank], OSC__PEER_GONE);
    for (int rank; (rank = osc__liveness_next_doubt(&transport->liveness)) >= 0;)
        transport->on_doubt(&transport->peers[rank]);
    osc__spares_release_if_needed(&transport->spares);
}

#endif
