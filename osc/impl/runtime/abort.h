/* osc/impl/runtime/abort.h: ends every rank. The launcher does that where it can; otherwise word
 * goes round, and each rank that hears it exits. */
#ifndef OSC_IMPL_RUNTIME_ABORT_H
#define OSC_IMPL_RUNTIME_ABORT_H

#include "osc/impl/runtime/failure_notice.h"

/* Stays until the notices have left, and a little longer: a rank that saw this one dead before it
 * heard why would hand its program an error. */
__attribute__((noreturn)) OSC__COLD void osc__pass_on_abort(osc__transport *transport)
{
    enum { LEAST_MILLISECONDS = 250, MOST_MILLISECONDS = 2000 };
    osc__failure_notice notice = osc__notice_of(OSC__ABORTED, transport->rank);

    notice.status = transport->abort_status;
    osc__spread(transport, notice);
    for (int waited = 0; waited < MOST_MILLISECONDS; waited++) {
        if (!osc__transport_push(transport) && waited >= LEAST_MILLISECONDS)
            break;
        (void)poll(NULL, 0, 1);
    }
    _Exit(transport->abort_status);
}

/* This runs in a handler, which cannot wait. The poll's search for failures finishes the work. */
static inline void osc__on_abort(osc__transport *transport, uint8_t status)
{
    transport->is_aborting = true;
    transport->abort_status = status;
    osc__peer_break(&transport->peers[transport->rank], "is ending, as a rank called osc_abort");
}

OSC__COLD osc_status osc__abort_job(osc__call *call, const osc_team *team, int status)
{
    osc__job *job = call->job;

    (void)team;
    osc__launcher_abort(&job->launcher, status);
    if (job->transport.size == 1)
        return OSC_OK;
    osc__hold(call);
    osc__on_abort(&job->transport, (uint8_t)status);
    osc__pass_on_abort(&job->transport);
}

#endif
