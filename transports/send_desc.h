/* transports/send_desc.h: a buffer that holds a message until the transport is done with it. */
#ifndef OSC_TRANSPORTS_SEND_DESC_H
#define OSC_TRANSPORTS_SEND_DESC_H

#include "transports/completion.h"
#include "transports/transport.h"

/* Its contents follow it. */
typedef struct osc__send_desc {
    osc__list link;
    osc__peer *peer;
    osc__pool *pool; /* or NULL */
    size_t bytes;
    osc__completion *completion; /* or NULL */
    ucp_dt_iov_t parts[2];
} osc__send_desc;

enum { OSC__SMALL_DESC = 512, OSC__LARGE_DESC = OSC__NETWORK_MESSAGE + sizeof(osc__envelope) };

static inline char *osc__send_desc_contents(osc__send_desc *desc)
{
    return (char *)(desc + 1);
}

/* Sizes between the two pools are left to malloc, so that none takes much more than it needs. NULL
 * when memory has run out. */
OSC__ONE_COPY osc__send_desc *osc__send_desc_make(osc__peer *peer, size_t bytes)
{
    osc__transport *transport = peer->transport;
    osc__pool *pool = bytes <= OSC__SMALL_DESC      ? &transport->small_descs
                      : bytes > OSC__LARGE_DESC / 4 ? &transport->large_descs
                                                    : NULL;
    osc__send_desc *desc =
        (osc__send_desc *)(pool != NULL ? osc__pool_take(pool) : malloc(sizeof *desc + bytes));

    if (desc == NULL)
        return NULL;
    osc__list_init(&desc->link);
    desc->peer = peer;
    desc->pool = pool;
    desc->bytes = bytes;
    desc->completion = NULL;
    return desc;
}

static inline void osc__send_desc_free(osc__send_desc *desc)
{
    osc__list_remove(&desc->link);
    if (desc->pool != NULL)
        osc__pool_give(desc->pool, desc);
    else
        free(desc);
}

static inline void osc__send_descs_free(osc__list *descs)
{
    for (osc__list *link; (link = osc__list_pop(descs)) != NULL;)
        osc__send_desc_free(OSC__ITEM(link, osc__send_desc, link));
}

static inline void osc__send_desc_finish(osc__send_desc *desc, ucs_status_t outcome)
{
    if (outcome == UCS_ERR_NO_MEMORY) /* this rank's fault, which the next poll owns up to */
        desc->peer->is_disconnected = desc->peer->transport->any_held_back = true;
    else if (outcome != UCS_OK)
        osc__peer_break(desc->peer, OSC__PEER_GONE);
    desc->peer->transport->in_flight--;
    osc__completion_lower(desc->completion);
    osc__send_desc_free(desc);
}

static inline void osc__send_desc_on_completion(void *request, ucs_status_t outcome, void *desc)
{
    osc__send_desc_finish((osc__send_desc *)desc, outcome);
    ucp_request_free(request);
}

/* The parameters of a UCX call whose result goes to osc__send_desc_launched. `completion`, which
 * may be NULL, stays raised until UCX has finished, and that can be before the call returns. */
static inline ucp_request_param_t osc__send_desc_launch(osc__send_desc *desc,
                                                        osc__completion *completion)
{
    ucp_request_param_t params;

    desc->completion = completion;
    osc__completion_raise(completion);
    desc->peer->transport->in_flight++;
    osc__list_append(&desc->peer->in_flight, &desc->link);
    memset(&params, 0, sizeof params);
    params.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    params.cb.send = osc__send_desc_on_completion;
    params.user_data = desc;
    return params;
}

static inline void osc__send_desc_launched(osc__send_desc *desc, ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request))
        osc__send_desc_finish(desc, UCS_PTR_STATUS(request));
}

/* Lowers `completion` (every completion counter, given NULL) without waiting for UCX, which never
 * finishes some operations on a dead peer. */
static inline void osc__peer_detach_requests(osc__peer *peer, const osc__completion *completion)
{
    OSC__FOR_EACH (link, &peer->in_flight) {
        osc__send_desc *desc = OSC__ITEM(link, osc__send_desc, link);

        if (completion == NULL || osc__completion_counts_toward(desc->completion, completion)) {
            osc__completion_lower(desc->completion);
            desc->completion = NULL;
            if (peer->transport->worker.unregistered != 0) /* the one datatype that allows it */
                desc->parts[1].buffer = NULL;
        }
    }
}

#endif
