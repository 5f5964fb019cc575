/* osc/impl/diagnosis/eager.h: lets a tool complete an operation before the program asks for that.
 */
#ifndef OSC_IMPL_DIAGNOSIS_EAGER_H
#define OSC_IMPL_DIAGNOSIS_EAGER_H

#include "osc/impl/runtime/entries.h"

/* Stands in for the NULL of an operation that was complete at once, so that the program's wait
 * reaches the engine. NULL when memory has run out. */
static inline osc_request *osc__finished_request(osc_win *win, int rank)
{
    osc_request *request = (osc_request *)osc__pool_take(&win->job->requests);

    if (request == NULL)
        return NULL;
    memset(request, 0, sizeof *request);
    request->engine = win->engine;
    request->job = win->job;
    request->peer = osc__win_peer(win, rank);
    request->rank = rank;
    return request;
}

/* Completes the operations on `rank`, and sees that *handle is a request unless `handle` is NULL.
 * A failure is left for the program's completing call to report. */
static inline bool osc__finish_early(osc_win *win, int rank, osc__flush_kind how,
                                     osc_request **handle)
{
    osc__call call;

    osc__hold(osc__enter(&call, win->job, "", true));
    bool is_done = !osc__rank_set_has(&win->core->busy, rank) ||
                   osc__await_completion(&call, win->members[rank].channel, how) == OSC_OK;
    if (is_done && handle != NULL && *handle == NULL) {
        *handle = osc__finished_request(win, rank);
        is_done = *handle != NULL;
    }
    (void)osc__leave(&call, OSC_OK);
    return is_done;
}

#endif
