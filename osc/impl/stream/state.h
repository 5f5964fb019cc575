/* osc/impl/stream/state.h: what all streams of a job share, under the job's lock. */
#ifndef OSC_IMPL_STREAM_STATE_H
#define OSC_IMPL_STREAM_STATE_H

#include "osc/impl/stream/wire.h"

typedef enum osc__outcome { OSC__APPLIED, OSC__MUST_WAIT, OSC__MALFORMED } osc__outcome;

typedef struct osc__apply_context osc__apply_context;

/* Applies one record at its target. The payload is there in full, but nothing else is checked. */
typedef osc__outcome (*osc__applier)(osc__apply_context *context, osc__record record,
                                     const char *payload);

typedef struct osc__stream_layer {
    osc__applier appliers[OSC__KIND_END]; /* some are in higher layers */
    osc__pool batches, transfers;
    osc__channel *lingering;  /* the one that keeps its batch though it has been flushed */
    osc__list deferred_locks; /* channels whose lock is not known to be held */
    osc__list strays;         /* freed channels with has_strays, by their deferred_link */
    osc__range refused[16];   /* the latest buffers that UCX could not use */
    size_t refusals;
    char reply[OSC__NETWORK_MESSAGE]; /* gathers the replies to one fragment */
} osc__stream_layer;

#endif
