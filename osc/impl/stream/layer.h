/* osc/impl/stream/layer.h: sets up what the streams of a job share. */
#ifndef OSC_IMPL_STREAM_LAYER_H
#define OSC_IMPL_STREAM_LAYER_H

#include "osc/impl/stream/origin/storage.h"
#include "osc/impl/stream/target/parking.h"

enum { OSC__SPARE_BATCHES = 64, OSC__SPARE_TRANSFERS = 256 };

/* False when memory has run out. The caller fills in the appliers. */
static inline bool osc__stream_layer_open(osc__job *job)
{
    osc__stream_layer *streams = (osc__stream_layer *)calloc(1, sizeof *streams);

    if (streams == NULL)
        return false;
    job->streams = streams;
    job->gates.longest_copy = SIZE_MAX;
    osc__list_init(&streams->deferred_locks);
    osc__list_init(&streams->strays);
    osc__pool_init(&streams->batches, sizeof(osc__batch) + job->settings.options.fragment_size,
                   OSC__SPARE_BATCHES);
    osc__pool_init(&streams->transfers, sizeof(osc__transfer), OSC__SPARE_TRANSFERS);
    return true;
}

/* Call once the transport is closed. */
static inline void osc__stream_layer_close(osc__job *job)
{
    if (job->streams == NULL)
        return;
    for (osc__list *link; (link = osc__list_pop(&job->streams->strays)) != NULL;)
        free(OSC__ITEM(link, osc__channel, deferred_link));
    osc__pool_close(&job->streams->batches);
    osc__pool_close(&job->streams->transfers);
    free(job->streams);
}

#endif
