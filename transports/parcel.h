/* transports/parcel.h: a buffer that holds a message or an operand until the transport is done
 * with it, and the tally through which its sender learns that. */
#ifndef TRANSPORTS_PARCEL_H
#define TRANSPORTS_PARCEL_H

#include "transports/transport.h"

/* Counts unfinished uses of somebody's memory. A parent counts its children's too. */
typedef struct osc__tally {
    size_t pending;
    struct osc__tally *parent;
} osc__tally;

static inline void osc__tally_raise(osc__tally *tally)
{
    for (; tally != NULL; tally = tally->parent)
        tally->pending++;
}

static inline void osc__tally_lower(osc__tally *tally)
{
    for (; tally != NULL; tally = tally->parent)
        tally->pending--;
}

static inline bool osc__tally_counts_toward(const osc__tally *tally, const osc__tally *total)
{
    return tally != NULL && (tally == total || tally->parent == total);
}

/* Its contents follow it. */
typedef struct osc__parcel {
    osc__list link;
    osc__peer *peer;
    osc__pool *pool;
    size_t bytes;
    osc__tally *tally; /* or NULL */
    void *result;      /* or NULL; gets the first `bytes` of the contents when UCX has finished */
    ucp_dt_iov_t parts[2];
} osc__parcel;

enum { OSC__SMALL_PARCEL = 512, OSC__LARGE_PARCEL = OSC__NETWORK_MESSAGE + sizeof(osc__envelope) };

static inline char *osc__parcel_contents(osc__parcel *parcel)
{
    return (char *)(parcel + 1);
}

/* NULL when memory has run out. */
OSC__ONE_COPY osc__parcel *osc__parcel_make(osc__peer *peer, size_t bytes)
{
    osc__transport *transport = peer->transport;
    osc__pool *pool =
        bytes <= OSC__SMALL_PARCEL ? &transport->small_parcels : &transport->large_parcels;
    osc__parcel *parcel = (osc__parcel *)osc__pool_take(pool);

    if (parcel == NULL)
        return NULL;
    osc__list_init(&parcel->link);
    parcel->peer = peer;
    parcel->pool = pool;
    parcel->bytes = bytes;
    parcel->tally = NULL;
    parcel->result = NULL;
    return parcel;
}

static inline void osc__parcel_free(osc__parcel *parcel)
{
    osc__list_remove(&parcel->link);
    osc__pool_give(parcel->pool, parcel);
}

static inline void osc__parcels_free(osc__list *parcels)
{
    for (osc__list *link; (link = osc__list_pop(parcels)) != NULL;)
        osc__parcel_free(OSC__ITEM(link, osc__parcel, link));
}

static inline void osc__parcel_finish(osc__parcel *parcel, ucs_status_t outcome)
{
    if (outcome != UCS_OK)
        osc__peer_break(parcel->peer, OSC__FATE_GONE);
    else if (parcel->result != NULL)
        memcpy(parcel->result, osc__parcel_contents(parcel), parcel->bytes);
    parcel->peer->transport->flights--;
    osc__tally_lower(parcel->tally);
    osc__parcel_free(parcel);
}

static inline void osc__parcel_on_completion(void *request, ucs_status_t outcome, void *parcel)
{
    osc__parcel_finish((osc__parcel *)parcel, outcome);
    ucp_request_free(request);
}

/* The parameters of a UCX call whose result goes to osc__parcel_launched. `tally`, which may be
 * NULL, stays raised until UCX has finished, and that can be before the call returns. */
static inline ucp_request_param_t osc__parcel_launch(osc__parcel *parcel, osc__tally *tally)
{
    ucp_request_param_t params;

    parcel->tally = tally;
    osc__tally_raise(tally);
    parcel->peer->transport->flights++;
    osc__list_append(&parcel->peer->flights, &parcel->link);
    memset(&params, 0, sizeof params);
    params.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    params.cb.send = osc__parcel_on_completion;
    params.user_data = parcel;
    return params;
}

static inline void osc__parcel_launched(osc__parcel *parcel, ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request))
        osc__parcel_finish(parcel, UCS_PTR_STATUS(request));
}

/* Lowers `tally` (every tally, given NULL) without waiting for UCX, which never finishes some
 * operations on a dead peer. */
static inline void osc__peer_forsake(osc__peer *peer, const osc__tally *tally)
{
    OSC__FOR_EACH (link, &peer->flights) {
        osc__parcel *parcel = OSC__ITEM(link, osc__parcel, link);

        if (tally == NULL || osc__tally_counts_toward(parcel->tally, tally)) {
            osc__tally_lower(parcel->tally);
            parcel->tally = NULL;
            parcel->result = NULL;
        }
    }
}

#endif
