/* osc/impl/window/layer.h: sets up and frees what the windows of a job share. */
#ifndef OSC_IMPL_WINDOW_LAYER_H
#define OSC_IMPL_WINDOW_LAYER_H

#include "osc/impl/window/storage.h"

/* False when memory has run out; the caller closes the layer either way. */
OSC__COLD bool osc__window_layer_open(osc__job *job)
{
    const size_t ranks = (size_t)job->transport.size;
    osc__window_layer *layer = job->window_layer = (osc__window_layer *)calloc(1, sizeof *layer);
    osc__cause cause;

    if (layer == NULL)
        return false;
    layer->regions = (osc__peer_region **)calloc(ranks, sizeof(osc__peer_region *));
    layer->spare_infos = (char *)calloc(ranks, OSC__USUAL_INFO_BYTES);
    job->windows.by_id = (osc_win **)calloc(OSC__WINDOW_SLOTS, sizeof(osc_win *));
    if (job->transport.resources.lock_needed > 0) {
        osc__explain_lock_limit(&job->transport.resources, &cause);
        osc__warn_of_limit(job, OSC__CARDS_UNUSED, "slower transports are used", cause.text);
    }
    return layer->regions != NULL && layer->spare_infos != NULL && job->windows.by_id != NULL;
}

/* Of the program's windows, only orphans are left. */
OSC__COLD void osc__window_layer_close(osc__job *job)
{
    osc__window_layer *layer = job->window_layer;

    if (layer == NULL)
        return;
    OSC__FOR_EACH (link, &job->windows.open)
        osc__win_delete(osc__win_at(link));
    osc__win_delete(job->windows.own);
    for (int rank = 0; rank < job->transport.size && layer->regions != NULL; rank++)
        osc__peer_regions_sweep(job, rank, true);
    free(layer->spare_infos);
    free(layer->regions);
    free(layer);
    free(job->windows.by_id);
}

#endif
