/* osc/impl/job/entries.h: the engine's entry points. Each opens a call, runs it, and reports how it
 * went. */
#ifndef OSC_IMPL_JOB_ENTRIES_H
#define OSC_IMPL_JOB_ENTRIES_H

#include "osc/impl/job/finalize.h"
#include "osc/impl/route/operate.h"
#include "osc/impl/sync/fence.h"
#include "osc/impl/window/create.h"
#include "osc/impl/window/inquiry.h"

/* The body of an entry point. `work` is an expression that may use `call`. */
#define OSC__RUN_CALL(handle, name, work)                                                          \
    osc__call storage, *call = osc__enter(&storage, (handle)->job, name);                          \
    return osc__leave(call, work)

static inline osc_status osc__entry_operate(osc_win *win, const osc__operation *operation)
{
    osc__call storage, *call = osc__enter_unlocked(&storage, win->job, operation->name);

    return osc__leave(call, osc__run_operation(call, win, operation));
}

static inline osc_status osc__entry_progress(osc_team *team)
{
    OSC__RUN_CALL(team, "osc_progress", (osc__poll_once(call), OSC_OK));
}

static inline osc_status osc__entry_sync(osc_win *win)
{
    OSC__RUN_CALL(win, "osc_sync", (osc__poll_in_passing(call, win), OSC_OK));
}

/* A program may wait by asking, so this polls. */
static inline bool osc__entry_rank_failed(const osc_team *team, int rank)
{
    osc__peer *peer = osc__group_peer(team->job, &team->group, rank);
    osc__call storage, *call = osc__enter(&storage, team->job, "osc_rank_failed");

    osc__poll_once(call);
    osc__peer_watch(peer);
    (void)osc__leave(call, OSC_OK);
    return osc__peer_is_dead(peer);
}

static inline osc_status osc__entry_allocate(osc_team *team, size_t bytes, void *base)
{
    OSC__RUN_CALL(team, "osc_alloc", osc__allocate(call, bytes, base));
}

static inline osc_status osc__entry_deallocate(osc_team *team, void *base)
{
    OSC__RUN_CALL(team, "osc_free", osc__deallocate(call, base));
}

static inline osc_status osc__entry_team_split(osc_team *parent, int color, int key,
                                               osc_team **team)
{
    OSC__RUN_CALL(
        parent, "osc_team_split",
        osc__team_split(call, parent, color < 0 ? UINT64_MAX : (uint64_t)color, key, team));
}

static inline osc_status osc__entry_team_split_host(osc_team *parent, osc_team **team)
{
    OSC__RUN_CALL(parent, "osc_team_split_host", osc__team_split_host(call, parent, team));
}

static inline osc_status osc__entry_team_create(osc_team *parent, const int *ranks, size_t count,
                                                uint64_t tag, osc_team **team)
{
    OSC__RUN_CALL(parent, "osc_team_create",
                  osc__team_create(call, parent, ranks, count, tag, team));
}

static inline osc_status osc__entry_team_free(osc_team *team)
{
    OSC__RUN_CALL(team, "osc_team_free", osc__team_free(call, team));
}

static inline osc_status osc__entry_barrier(osc_team *team)
{
    OSC__RUN_CALL(team, "osc_barrier", osc__barrier(call, team));
}

static inline osc_status osc__entry_broadcast(osc_team *team, int root, void *data, size_t bytes)
{
    OSC__RUN_CALL(team, "osc_broadcast", osc__broadcast(call, team, root, data, bytes));
}

static inline osc_status osc__entry_allgather(osc_team *team, const void *mine, void *all,
                                              size_t bytes_each)
{
    OSC__RUN_CALL(team, "osc_allgather", osc__allgather(call, team, mine, all, bytes_each));
}

static inline osc_status osc__entry_allreduce(osc_team *team, const void *mine, void *result,
                                              size_t count, osc_type type, osc_op op)
{
    OSC__RUN_CALL(team, "osc_allreduce",
                  osc__allreduce(call, team, mine, result, count, type, (unsigned)op));
}

static inline osc_status osc__entry_win_make(osc_team *team, const osc__window_params *params,
                                             osc_win **win)
{
    OSC__RUN_CALL(team, params->name, osc__win_make(call, team, params, win));
}

static inline osc_status osc__entry_win_free(osc_win *win)
{
    OSC__RUN_CALL(win, "osc_win_free", osc__win_free(call, win));
}

static inline osc_status osc__entry_win_attach(osc_win *win, void *base, size_t bytes)
{
    OSC__RUN_CALL(win, "osc_win_attach", osc__win_attach(call, win, base, bytes));
}

static inline osc_status osc__entry_win_detach(osc_win *win, const void *base)
{
    OSC__RUN_CALL(win, "osc_win_detach", osc__win_detach(call, win, base));
}

static inline osc_status osc__entry_win_query(osc_win *win, int rank, osc_win_info *info)
{
    OSC__RUN_CALL(win, "osc_win_query", osc__win_query(call, win, rank, info));
}

static inline osc_status osc__entry_fence(osc_win *win, int mode)
{
    OSC__RUN_CALL(win, "osc_fence", osc__fence(call, win, mode));
}

static inline osc_status osc__entry_post(osc_win *win, const int *ranks, size_t count, int mode)
{
    OSC__RUN_CALL(win, "osc_post", osc__post(call, win, ranks, count, mode));
}

static inline osc_status osc__entry_start(osc_win *win, const int *ranks, size_t count, int mode)
{
    OSC__RUN_CALL(win, "osc_start", osc__start(call, win, ranks, count, mode));
}

static inline osc_status osc__entry_complete(osc_win *win)
{
    OSC__RUN_CALL(win, "osc_complete", osc__complete(call, win));
}

static inline osc_status osc__entry_wait(osc_win *win)
{
    OSC__RUN_CALL(win, "osc_wait", osc__wait(call, win));
}

static inline osc_status osc__entry_test(osc_win *win, bool *done)
{
    OSC__RUN_CALL(win, "osc_test", osc__test(call, win, done));
}

static inline osc_status osc__entry_lock(osc_win *win, int rank, osc_lock_kind kind, int mode)
{
    OSC__RUN_CALL(win, "osc_lock", osc__lock(call, win, rank, kind, mode));
}

static inline osc_status osc__entry_unlock(osc_win *win, int rank)
{
    OSC__RUN_CALL(win, "osc_unlock", osc__unlock(call, win, rank));
}

static inline osc_status osc__entry_lock_all(osc_win *win, int mode)
{
    OSC__RUN_CALL(win, "osc_lock_all", osc__lock_all(call, win, mode));
}

static inline osc_status osc__entry_unlock_all(osc_win *win)
{
    OSC__RUN_CALL(win, "osc_unlock_all", osc__unlock_all(call, win));
}

static inline osc_status osc__entry_flush(const char *name, osc_win *win, int rank,
                                          osc__flush_kind how)
{
    OSC__RUN_CALL(win, name, osc__flush(call, win, rank, how));
}

static inline osc_status osc__entry_flush_all(const char *name, osc_win *win, osc__flush_kind how)
{
    OSC__RUN_CALL(win, name, osc__flush_all(call, win, how));
}

static inline osc_status osc__entry_request_test(osc_request **request, bool *done)
{
    OSC__RUN_CALL(*request, "osc_request_test", osc__request_test(call, request, done));
}

static inline osc_status osc__entry_request_wait_any(const char *name, osc_request **requests,
                                                     size_t count, size_t *index)
{
    OSC__RUN_CALL(requests[0], name, osc__request_wait_any(call, requests, count, index));
}

static inline osc_status osc__entry_notify(osc_win *win, int rank, int counter)
{
    OSC__RUN_CALL(win, "osc_notify", osc__notify(call, win, rank, counter));
}

static inline osc_status osc__entry_counter_value(osc_win *win, int counter, uint64_t *value)
{
    OSC__RUN_CALL(win, "osc_counter_value", osc__counter_value(call, win, counter, value));
}

static inline osc_status osc__entry_counter_wait(const char *name, osc_win *win,
                                                 osc__counter_goal goal, double seconds,
                                                 size_t *index)
{
    OSC__RUN_CALL(win, name, osc__counter_wait(call, win, goal, seconds, index));
}

static inline osc_status osc__entry_wait_until(osc_win *win, size_t disp, osc_type type,
                                               osc_compare compare, const void *value,
                                               double seconds)
{
    OSC__RUN_CALL(win, "osc_wait_until",
                  osc__wait_until(call, win, disp, type, compare, value, seconds));
}

static inline void osc__engine_init(osc__engine *engine)
{
    engine->finalize = osc__finalize;
    engine->win_stats = osc__win_stats;
    engine->operate = osc__entry_operate;
    engine->progress = osc__entry_progress;
    engine->sync = osc__entry_sync;
    engine->rank_failed = osc__entry_rank_failed;
    engine->allocate = osc__entry_allocate;
    engine->deallocate = osc__entry_deallocate;
    engine->team_split = osc__entry_team_split;
    engine->team_split_host = osc__entry_team_split_host;
    engine->team_create = osc__entry_team_create;
    engine->team_free = osc__entry_team_free;
    engine->barrier = osc__entry_barrier;
    engine->broadcast = osc__entry_broadcast;
    engine->allgather = osc__entry_allgather;
    engine->allreduce = osc__entry_allreduce;
    engine->win_make = osc__entry_win_make;
    engine->win_free = osc__entry_win_free;
    engine->win_attach = osc__entry_win_attach;
    engine->win_detach = osc__entry_win_detach;
    engine->win_query = osc__entry_win_query;
    engine->fence = osc__entry_fence;
    engine->post = osc__entry_post;
    engine->start = osc__entry_start;
    engine->complete = osc__entry_complete;
    engine->wait = osc__entry_wait;
    engine->test = osc__entry_test;
    engine->lock = osc__entry_lock;
    engine->unlock = osc__entry_unlock;
    engine->lock_all = osc__entry_lock_all;
    engine->unlock_all = osc__entry_unlock_all;
    engine->flush = osc__entry_flush;
    engine->flush_all = osc__entry_flush_all;
    engine->request_test = osc__entry_request_test;
    engine->request_wait_any = osc__entry_request_wait_any;
    engine->notify = osc__entry_notify;
    engine->counter_value = osc__entry_counter_value;
    engine->counter_wait = osc__entry_counter_wait;
    engine->wait_until = osc__entry_wait_until;
}

#endif
