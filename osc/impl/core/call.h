/* osc/impl/core/call.h: one public call on its way through the engine: the lock, if it needs it,
 * and the failure that it reports at the end. */
#ifndef OSC_IMPL_CORE_CALL_H
#define OSC_IMPL_CORE_CALL_H

#include "osc/impl/core/progress.h"

typedef struct osc__call {
    osc__job *job;
    const char *name;
    const osc_win *win; /* that it is about, or NULL */
    bool holds_lock;
    bool has_polled;
    bool is_waiting, is_about_to_sleep; /* and counted so in the job */
    bool is_quiet;                      /* its status is a result, not a failure */
    unsigned turns, idle_turns;
    double patience;                  /* seconds that it may block; negative: for ever */
    double began, idle_since, nap_at; /* when it blocked, last saw work, and asked to be woken */
    osc__cause cause;
} osc__call;

#define OSC__REFUSE(call, status, ...) OSC__FAIL(&(call)->cause, status, __VA_ARGS__)

/* Returns a failure at once; for functions with nothing to undo. */
#define OSC__TRY(expression)                                                                       \
    do {                                                                                           \
        const osc_status osc__tried = (expression);                                                \
        if (OSC__UNLIKELY(osc__tried != OSC_OK))                                                   \
            return osc__tried;                                                                     \
    } while (0)

static inline void osc__hold(osc__call *call)
{
    if (!call->holds_lock)
        pthread_mutex_lock(&call->job->lock);
    call->holds_lock = true;
}

static inline void osc__let_go(osc__call *call)
{
    if (call->holds_lock)
        pthread_mutex_unlock(&call->job->lock);
    call->holds_lock = false;
}

static inline void osc__hold_among_threads(osc__call *call)
{
    if (call->job->settings.options.threads)
        osc__hold(call);
}

OSC__ONE_COPY osc__call *osc__enter(osc__call *call, osc__job *job, const char *name,
                                    bool is_serialised)
{
    const double timeout = job->settings.options.timeout;

    call->job = job;
    call->name = name;
    call->win = NULL;
    call->holds_lock = call->has_polled = call->is_waiting = call->is_about_to_sleep = false;
    call->is_quiet = false;
    call->turns = call->idle_turns = 0;
    call->patience = timeout > 0 ? timeout : -1;
    call->began = call->idle_since = call->nap_at = 0;
    if (is_serialised)
        osc__hold_among_threads(call);
    return call;
}

OSC__COLD void osc__report(const osc_options *options, int rank, const char *name,
                           osc_status status, const osc__cause *cause)
{
    char message[sizeof cause->text + 200];

    if (rank >= 0)
        (void)snprintf(message, sizeof message, "osc: rank %d: %s: %s", rank, name, cause->text);
    else
        (void)snprintf(message, sizeof message, "osc: %s: %s", name, cause->text);
    if (options->on_error != NULL)
        options->on_error(options->context, status, message);
    else
        (void)fprintf(stderr, "%s\n", message);
}

/* Hands the transport back to the progress thread. A poll may have eaten the event that was to
 * wake it, so it must arm afresh. */
OSC__ONE_COPY void osc__sign_off(osc__call *call)
{
    osc__job *job = call->job;

    job->waiting.waiters -= call->is_waiting;
    if (call->is_about_to_sleep && --job->waiting.about_to_sleep == 0)
        osc__transport_stay_awake(&job->transport);
    if (call->has_polled || osc__job_has_chores(job)) {
        OSC__POKE(job->waiting.activity, job->waiting.activity + 1);
        if (OSC__UNLIKELY(job->thread.is_asleep)) {
            job->thread.is_asleep = false;
            osc__alarm_ring(job->thread.alarm);
        }
    }
    osc__wake_sleepers(job);
    call->has_polled = call->is_waiting = call->is_about_to_sleep = false;
    osc__let_go(call);
}

/* Every message about a window gets the window's name here. A call that deletes its window reports
 * first; the rest do so as they leave. */
OSC__COLD void osc__report_call(osc__call *call, osc_status status)
{
    const osc__job *job = call->job;
    char subject[sizeof(osc__label) + 80];

    (void)snprintf(subject, sizeof subject, "%s%s%s",
                   call->win != NULL ? osc__win_label(call->win).text : "",
                   call->win != NULL ? ": " : "", call->name);
    if (call->holds_lock)
        osc__sign_off(call);
    call->is_quiet = true;
    osc__report(&job->settings.options, job->transport.rank, subject, status, &call->cause);
}

OSC__ONE_COPY osc_status osc__leave(osc__call *call, osc_status status)
{
    if (OSC__UNLIKELY(status != OSC_OK) && !call->is_quiet)
        osc__report_call(call, status);
    else if (call->holds_lock)
        osc__sign_off(call);
    return status;
}

static inline osc_status osc__check_rank(osc__call *call, const osc__group *group, int rank)
{
    if (osc__group_has(group, rank))
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_RANK, "there is no rank %d: the team's ranks are 0..%d", rank,
                       group->size - 1);
}

/* `rank` is the number by which the program knows the peer in this call. */
OSC__COLD osc_status osc__refuse_dead(osc__call *call, const osc__peer *peer, int rank)
{
    if (rank == peer->rank)
        return OSC__REFUSE(call, OSC_ERR_PEER_FAILED, "rank %d %s", rank, peer->failure_reason);
    return OSC__REFUSE(call, OSC_ERR_PEER_FAILED, "rank %d (world rank %d) %s", rank, peer->rank,
                       peer->failure_reason);
}

static inline osc_status osc__check_alive(osc__call *call, const osc_win *win, int rank)
{
    return osc__member_is_dead(win, rank) ? osc__refuse_dead(call, osc__win_peer(win, rank), rank)
                                          : OSC_OK;
}

/* A call that works through several targets goes on after a failure, and reports the last, whose
 * cause it still has. */
static inline osc_status osc__worse(osc_status so_far, osc_status latest)
{
    return latest != OSC_OK ? latest : so_far;
}

#endif
