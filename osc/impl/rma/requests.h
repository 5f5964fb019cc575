/* osc/impl/rma/requests.h: makes requests, and waits for them. A request may outlive its window.
 */
#ifndef OSC_IMPL_RMA_REQUESTS_H
#define OSC_IMPL_RMA_REQUESTS_H

#include "osc/impl/stream/origin/completion.h"
#include "osc/impl/team/calls.h"

static inline osc_status osc__request_make(osc__call *call, osc__channel *channel,
                                           osc_request **out)
{
    osc_request *request = (osc_request *)osc__pool_take(&call->job->requests);

    if (request == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a request");
    request->engine = &call->job->engine;
    request->job = call->job;
    request->peer = channel->peer;
    request->rank = channel->rank;
    request->completion.pending = 0;
    request->completion.parent = &channel->local;
    request->refusal.status = OSC_OK;
    *out = request;
    return OSC_OK;
}

/* Frees a request that is complete, and says how it went. */
static inline osc_status osc__request_end(osc__call *call, osc_request **handle)
{
    osc_request *request = *handle;
    osc_status status = OSC_OK;

    if (osc__request_is_collective(request))
        return osc__collective_request_end(call, handle);
    if (request->refusal.status != OSC_OK)
        status = osc__explain_refusal(call, &request->refusal, request->rank);
    else if (request->peer->broken)
        status = osc__refuse_dead(call, request->peer, request->rank);
    osc__pool_give(&call->job->requests, request);
    *handle = NULL;
    return status;
}

static inline osc_status osc__request_test(osc__call *call, osc_request **request, bool *done)
{
    osc__hold(call);
    if ((*request)->completion.pending > 0)
        osc__poll_once(call);
    *done = (*request)->completion.pending == 0;
    return *done ? osc__request_end(call, request) : OSC_OK;
}

/* requests[0] is not NULL. *index is left alone after a timeout. */
static inline osc_status osc__request_wait_any(osc__call *call, osc_request **requests,
                                               size_t count, size_t *index)
{
    osc__hold(call);
    do {
        for (size_t i = 0; i < count; i++) {
            if (requests[i] == NULL)
                continue;
            if (requests[i]->job != call->job)
                return OSC__REFUSE(call, OSC_ERR_ARG, "the requests belong to different jobs");
            if (requests[i]->completion.pending == 0) {
                *index = i;
                return osc__request_end(call, &requests[i]);
            }
        }
    } while (osc__pause(call));
    if (osc__request_is_collective(requests[0]))
        return osc__collective_request_give_up(call, requests[0]);
    return osc__give_up(call, requests[0]->rank, "serve a request's operation");
}

#endif
