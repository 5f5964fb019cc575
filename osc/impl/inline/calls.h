/* osc/impl/inline/calls.h: the list of the engine's calls, and the table through which the public
 * calls reach them. osc_init fills it in, so only the file that calls osc_init compiles the engine.
 */
#ifndef OSC_IMPL_INLINE_CALLS_H
#define OSC_IMPL_INLINE_CALLS_H

#include "osc/base/cause.h"
#include "osc/base/handles.h"
#include "osc/base/options.h"

/* Any put, get or accumulate, not yet checked. */
typedef struct osc__operation {
    unsigned action; /* a record kind, from OSC__PUT to OSC__COMPARE_SWAP */
    unsigned op;
    osc_remote_buffer remote;
    osc_local_buffer source, result; /* each is read only by the actions that have one */
    const void *expected; /* of a compare-and-swap; for an accumulate, its scale or NULL */
    osc_request **request;
} osc__operation;

typedef enum osc__flavour { OSC__ALLOCATED, OSC__SHARED, OSC__CREATED, OSC__DYNAMIC } osc__flavour;

typedef struct osc__window_params {
    osc__flavour flavour;
    void *base; /* the program's memory; or, where osc allocates, the address of its pointer */
    size_t bytes, disp_unit;
    const osc_win_options *options;
} osc__window_params;

typedef enum osc__flush_kind { OSC__LOCALLY, OSC__REMOTELY, OSC__IN_ORDER } osc__flush_kind;

typedef struct osc__counter_goal {
    const int *counters;
    const uint64_t *at_least;
    size_t count;
} osc__counter_goal;

/* X(entry, serialised, handle, (parameters), (arguments)). The engine's function osc__ENTRY takes
 * an osc__call and then the parameters. A serialised one starts out holding the job's lock if the
 * program has threads. */
/* clang-format off */
#define OSC__CALLS(X) \
    X(finalize, true, world, (osc_team *world), (world)) \
    X(abort_job, false, team, (osc_team *team, int status), (team, status)) \
    X(progress, true, team, (osc_team *team), (team)) \
    X(rank_failed, true, team, (const osc_team *team, int rank, bool *failed), \
      (team, rank, failed)) \
    X(allocate, true, team, (osc_team *team, size_t bytes, void *base), (team, bytes, base)) \
    X(deallocate, true, team, (osc_team *team, void *base), (team, base)) \
    X(borrow_memory, true, team, (osc_team *team, osc_team *lender), (team, lender)) \
    X(team_split, true, parent, (osc_team *parent, int color, int key, osc_team **team), \
      (parent, color, key, team)) \
    X(team_split_host, true, parent, (osc_team *parent, osc_team **team), (parent, team)) \
    X(team_create, true, parent, \
      (osc_team *parent, const int *ranks, size_t count, uint64_t tag, osc_team **team), \
      (parent, ranks, count, tag, team)) \
    X(team_free, true, team, (osc_team *team), (team)) \
    X(barrier, true, team, (osc_team *team), (team)) \
    X(broadcast, true, team, (osc_team *team, int root, void *data, size_t bytes), \
      (team, root, data, bytes)) \
    X(allgather, true, team, (osc_team *team, const void *mine, void *all, size_t each), \
      (team, mine, all, each)) \
    X(allreduce, true, team, \
      (osc_team *team, const void *mine, void *result, size_t count, osc_type type, unsigned op), \
      (team, mine, result, count, type, op)) \
    X(reduce_to_root, true, team, \
      (osc_team *team, int root, const void *mine, void *result, size_t count, osc_type type, \
       unsigned op), \
      (team, root, mine, result, count, type, op)) \
    X(scan, true, team, \
      (osc_team *team, const void *mine, void *result, size_t count, osc_type type, unsigned op, \
       bool is_inclusive), \
      (team, mine, result, count, type, op, is_inclusive)) \
    X(allgatherv, true, team, (osc_team *team, const void *mine, void *all, const size_t *bytes), \
      (team, mine, all, bytes)) \
    X(alltoall, true, team, (osc_team *team, const void *from, void *to, size_t each), \
      (team, from, to, each)) \
    X(alltoallv, true, team, \
      (osc_team *team, const void *from, const size_t *from_bytes, void *to, \
       const size_t *to_bytes), \
      (team, from, from_bytes, to, to_bytes)) \
    X(ibarrier, true, team, (osc_team *team, osc_request **request), (team, request)) \
    X(iallreduce, true, team, \
      (osc_team *team, const void *mine, void *result, size_t count, osc_type type, unsigned op, \
       osc_request **request), \
      (team, mine, result, count, type, op, request)) \
    X(win_make, true, team, (osc_team *team, const osc__window_params *params, osc_win **win), \
      (team, params, win)) \
    X(win_free, true, win, (osc_win *win), (win)) \
    X(win_attach, true, win, (osc_win *win, void *base, size_t bytes), (win, base, bytes)) \
    X(win_detach, true, win, (osc_win *win, const void *base), (win, base)) \
    X(win_query, true, win, (osc_win *win, int rank, osc_win_info *info), (win, rank, info)) \
    X(win_stats, true, win, (const osc_win *win, osc_win_stats *stats), (win, stats)) \
    X(win_set_name, true, win, (osc_win *win, const char *text), (win, text)) \
    X(note_message, false, team, (osc_team *team), (team)) \
    X(fence, true, win, (osc_win *win, int mode), (win, mode)) \
    X(post, true, win, (osc_win *win, const int *ranks, size_t count, int mode), \
      (win, ranks, count, mode)) \
    X(start, true, win, (osc_win *win, const int *ranks, size_t count, int mode), \
      (win, ranks, count, mode)) \
    X(complete, true, win, (osc_win *win), (win)) \
    X(wait, true, win, (osc_win *win), (win)) \
    X(test, true, win, (osc_win *win, bool *done), (win, done)) \
    X(lock, true, win, (osc_win *win, int rank, osc_lock_kind kind, int mode), \
      (win, rank, kind, mode)) \
    X(unlock, true, win, (osc_win *win, int rank), (win, rank)) \
    X(lock_all, true, win, (osc_win *win, int mode), (win, mode)) \
    X(unlock_all, true, win, (osc_win *win), (win)) \
    X(flush, true, win, (osc_win *win, int rank, osc__flush_kind how), (win, rank, how)) \
    X(flush_all, true, win, (osc_win *win, osc__flush_kind how), (win, how)) \
    X(sync, true, win, (osc_win *win), (win)) \
    X(operate, false, win, (osc_win *win, const osc__operation *operation), (win, operation)) \
    X(check_list, true, win, (osc_win *win, osc_places places, const osc__operation *one), \
      (win, places, one)) \
    X(refuse_argument, false, win, (osc_win *win, const char *reason), (win, reason)) \
    X(request_test, true, *request, (osc_request **request, bool *done), (request, done)) \
    X(request_wait_any, true, *requests, (osc_request **requests, size_t count, size_t *index), \
      (requests, count, index)) \
    X(queue_create, true, team, \
      (osc_team *team, osc_handler handler, void *context, osc_queue **queue), \
      (team, handler, context, queue)) \
    X(queue_send, true, queue, (osc_queue *queue, int rank, const void *data, size_t bytes), \
      (queue, rank, data, bytes)) \
    X(queue_poll, true, queue, (osc_queue *queue, size_t *handled), (queue, handled)) \
    X(queue_quiesce, true, queue, (osc_queue *queue), (queue)) \
    X(queue_free, true, queue, (osc_queue *queue), (queue)) \
    X(notify, true, win, (osc_win *win, int rank, int counter), (win, rank, counter)) \
    X(counter_value, true, win, (osc_win *win, int counter, uint64_t *value), \
      (win, counter, value)) \
    X(counter_wait, true, win, \
      (osc_win *win, osc__counter_goal goal, double seconds, size_t *index), \
      (win, goal, seconds, index)) \
    X(wait_until, true, win, \
      (osc_win *win, size_t disp, osc_type type, osc_compare compare, const void *value, \
       double seconds), \
      (win, disp, type, compare, value, seconds))
/* clang-format on */

#define OSC__UNPACK(...) __VA_ARGS__

/* `name` is that of the public call, for messages. */
#define OSC__TABLE_FIELD(entry, serialised, handle, parameters, arguments)                         \
    osc_status (*entry)(const char *name, OSC__UNPACK parameters);

typedef struct osc__engine {
    OSC__CALLS(OSC__TABLE_FIELD)
} osc__engine;

/* Every handle starts with the address of the table. */
OSC__INLINE const osc__engine *osc__engine_of(const void *handle)
{
    return *(const osc__engine *const *)handle;
}

OSC__COLD osc_status osc__refuse_null(const char *call, const char *reason)
{
    osc__print_refusal(call, reason);
    return OSC_ERR_ARG;
}

/* Calls the engine's `entry` with the other arguments, unless `handle` is NULL. */
#define OSC__TO_ENGINE_AS(name, handle, entry, ...)                                                \
    ((handle) != NULL ? osc__engine_of(handle)->entry(name, __VA_ARGS__)                           \
                      : osc__refuse_null(name, "`" #handle "` is NULL"))
#define OSC__TO_ENGINE(handle, ...) OSC__TO_ENGINE_AS(__func__, handle, __VA_ARGS__)

#endif
