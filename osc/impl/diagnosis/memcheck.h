/* osc/impl/diagnosis/memcheck.h: the entry points that an engine built with OSC_MEMCHECK replaces.
 *
 * An operation that fetches waits for its result, which is then poisoned until the completing call.
 * So the engine itself never touches forbidden bytes, and every route behaves alike. The gates of
 * the fast paths stay shut, which brings in the calls of files built without the macro. */
#ifndef OSC_IMPL_DIAGNOSIS_MEMCHECK_H
#define OSC_IMPL_DIAGNOSIS_MEMCHECK_H

#include "osc/impl/diagnosis/eager.h"
#include "osc/impl/diagnosis/poison.h"

static inline void osc__withhold_result(osc_win *win, const osc__operation *operation)
{
    const osc_remote_buffer *remote = &operation->remote;
    const size_t bytes = remote->count > 0 ? remote->count * osc__layout_of(remote->type)->size : 0;
    osc_request **handle = operation->request;

    if (bytes == 0 || !osc__finish_early(win, remote->rank, OSC__LOCALLY, handle))
        return;
    pthread_mutex_lock(&win->job->lock);
    osc__poison_result(win, remote->rank, operation->result, bytes,
                       handle != NULL ? *handle : NULL);
    pthread_mutex_unlock(&win->job->lock);
}

static inline osc_status osc__memcheck_operate(const char *name, osc_win *win,
                                               const osc__operation *operation)
{
    const osc_status status = osc__entry_operate(name, win, operation);

    if (operation->request != NULL && *operation->request != NULL)
        (*operation->request)->poisoned = NULL;
    if (status == OSC_OK && osc__action_fetches(operation->action))
        osc__withhold_result(win, operation);
    return status;
}

/* Returns `win`, as does the next. A bad rank is for the call itself to refuse. */
static inline osc_win *osc__release_results_from(osc_win *win, int rank)
{
    pthread_mutex_lock(&win->job->lock);
    if (osc__group_has(&win->group, rank))
        osc__unpoison_results_on(win, rank);
    pthread_mutex_unlock(&win->job->lock);
    return win;
}

static inline osc_win *osc__release_results(osc_win *win)
{
    pthread_mutex_lock(&win->job->lock);
    osc__unpoison_results_in(win);
    pthread_mutex_unlock(&win->job->lock);
    return win;
}

/* True if the request had a poisoned result, in which case it is complete. */
static inline bool osc__release_result_of(osc_request *request)
{
    pthread_mutex_lock(&request->job->lock);
    const bool was_poisoned = request->poisoned != NULL;
    if (was_poisoned)
        osc__unpoison_result(request->poisoned);
    pthread_mutex_unlock(&request->job->lock);
    return was_poisoned;
}

static inline osc_status osc__memcheck_flush(const char *name, osc_win *win, int rank,
                                             osc__flush_kind how)
{
    if (how != OSC__IN_ORDER)
        osc__release_results_from(win, rank);
    return osc__entry_flush(name, win, rank, how);
}

static inline osc_status osc__memcheck_flush_all(const char *name, osc_win *win,
                                                 osc__flush_kind how)
{
    return osc__entry_flush_all(name, osc__release_results(win), how);
}

static inline osc_status osc__memcheck_unlock(const char *name, osc_win *win, int rank)
{
    return osc__entry_unlock(name, osc__release_results_from(win, rank), rank);
}

static inline osc_status osc__memcheck_unlock_all(const char *name, osc_win *win)
{
    return osc__entry_unlock_all(name, osc__release_results(win));
}

static inline osc_status osc__memcheck_fence(const char *name, osc_win *win, int mode)
{
    return osc__entry_fence(name, osc__release_results(win), mode);
}

static inline osc_status osc__memcheck_complete(const char *name, osc_win *win)
{
    return osc__entry_complete(name, osc__release_results(win));
}

static inline osc_status osc__memcheck_win_free(const char *name, osc_win *win)
{
    return osc__entry_win_free(name, osc__release_results(win));
}

static inline osc_status osc__memcheck_finalize(const char *name, osc_team *world)
{
    pthread_mutex_lock(&world->job->lock);
    OSC__FOR_EACH (link, &world->job->windows.open)
        osc__unpoison_results_in(osc__win_at(link));
    pthread_mutex_unlock(&world->job->lock);
    return osc__entry_finalize(name, world);
}

static inline osc_status osc__memcheck_request_test(const char *name, osc_request **request,
                                                    bool *done)
{
    (void)osc__release_result_of(*request);
    return osc__entry_request_test(name, request, done);
}

static inline osc_status osc__memcheck_request_wait_any(const char *name, osc_request **requests,
                                                        size_t count, size_t *index)
{
    const osc__job *job = requests[0]->job;

    for (size_t i = 0, only; i < count; i++) {
        if (requests[i] != NULL && requests[i]->job == job && osc__release_result_of(requests[i])) {
            *index = i;
            return osc__entry_request_wait_any(name, &requests[i], 1, &only);
        }
    }
    return osc__entry_request_wait_any(name, requests, count, index);
}

static inline void osc__engine_add_memcheck(osc__engine *engine)
{
    engine->operate = osc__memcheck_operate;
    engine->flush = osc__memcheck_flush;
    engine->flush_all = osc__memcheck_flush_all;
    engine->unlock = osc__memcheck_unlock;
    engine->unlock_all = osc__memcheck_unlock_all;
    engine->fence = osc__memcheck_fence;
    engine->complete = osc__memcheck_complete;
    engine->win_free = osc__memcheck_win_free;
    engine->finalize = osc__memcheck_finalize;
    engine->request_test = osc__memcheck_request_test;
    engine->request_wait_any = osc__memcheck_request_wait_any;
}

#endif
