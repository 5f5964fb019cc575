/* osc/impl/core/wait.h: how a call blocks: it polls, then yields, then sleeps.
 *
 *     while (!what_it_waits_for)
 *         if (!osc__pause(call))
 *             return osc__give_up(call, ...);
 *
 * A pause takes the job's lock, and may drop it for a while. */
#ifndef OSC_IMPL_CORE_WAIT_H
#define OSC_IMPL_CORE_WAIT_H

#include "osc/impl/core/call.h"

enum {
    OSC__STORE_SPINS = 64, /* a microsecond or two, before the transport is disturbed */
    OSC__RING_SPINS = 256,
    OSC__NETWORK_SPINS = 256,
    OSC__TURNS_PER_CLOCK = 256
};

/* In seconds. */
#define OSC__YIELD_FOR 1e-3
#define OSC__SHARED_CORE_YIELD 2.5e-6 /* a longer yield let somebody else run */
#define OSC__GREEDY_CORE_YIELD 1e-3   /* and one this long, somebody who does not yield back */
#define OSC__SHUN_YIELDING_FOR 0.1
#define OSC__YIELD_PROBE_INTERVAL 200e-6
#define OSC__SHORTEST_NAP 50e-6
#define OSC__UNWOKEN_NAP 1e-3 /* when what ends the wait may not wake us */
#define OSC__LONGEST_NAP 0.05

/* What can end a wait. */
typedef enum osc__awaited {
    OSC__A_MESSAGE,
    OSC__A_SIGNAL,     /* a store to a control block, after which the storer wakes us */
    OSC__A_PLAIN_STORE /* to a window */
} osc__awaited;

static inline void osc__run_on_idle(osc__call *call)
{
    const osc_options *options = &call->job->settings.options;

    if (options->on_idle != NULL)
        options->on_idle(options->context);
    if (options->interrupted != NULL && options->interrupted(options->context))
        call->patience = 0;
}

/* Yielding to a process that never yields back costs a whole time slice, where a sleeper is woken
 * at once. So the time that a yield takes decides how the next waits go. */
OSC__ONE_COPY void osc__yield(osc__call *call)
{
    osc__job *job = call->job;

    osc__let_go(call);
    if (call->is_waiting)
        osc__run_on_idle(call);
    const double before = osc__now();
    sched_yield();
    const double after = osc__now();
    osc__hold(call);
    OSC__POKE(job->waiting.is_crowded, after - before > OSC__SHARED_CORE_YIELD);
    job->waiting.next_yield = after + OSC__YIELD_PROBE_INTERVAL;
    if (after - before > OSC__GREEDY_CORE_YIELD)
        job->waiting.no_yield_before = after + OSC__SHUN_YIELDING_FOR;
}

static inline double osc__longest_nap(const osc__call *call, osc__awaited awaited, bool is_armed)
{
    const osc__job *job = call->job;
    const bool may_be_missed =
        !is_armed || awaited == OSC__A_PLAIN_STORE ||
        (awaited == OSC__A_SIGNAL && osc__own_mailbox(&job->transport) == NULL) ||
        job->waiting.about_to_sleep > 1; /* another sleeper may take the alarm */

    return may_be_missed || job->settings.options.on_idle != NULL ? OSC__UNWOKEN_NAP
                                                                  : OSC__LONGEST_NAP;
}

/* Naps start short and grow, which bounds the cost of a wake-up that was missed. */
static inline void osc__sleep(osc__call *call, osc__awaited awaited, double now)
{
    osc__job *job = call->job;
    osc__transport *transport = &job->transport;

    job->waiting.about_to_sleep += !call->is_about_to_sleep;
    call->is_about_to_sleep = true;
    if (osc__transport_ask_for_waking(transport, OSC__WAKE_ON_MESSAGE | OSC__WAKE_ON_STORE) ||
        call->nap_at == 0) {
        call->nap_at = now;
        return;
    }
    const bool is_armed = osc__transport_arm(transport);
    const double longest = osc__longest_nap(call, awaited, is_armed);
    double nap = OSC__SHORTEST_NAP + (now - call->nap_at);

    nap = nap < longest ? nap : longest;
    if (call->patience >= 0 && nap > call->began + call->patience - now)
        nap = call->began + call->patience - now;
    job->waiting.sleepers++;
    osc__let_go(call);
    osc__run_on_idle(call);
    const bool rang = osc__transport_sleep(transport, true, job->waiting.alarm, nap);
    osc__hold(call);
    job->waiting.sleepers--;
    if (rang)
        osc__alarm_reset(job->waiting.alarm);
}

static inline bool osc__is_overdue(osc__call *call, double now)
{
    if (call->began == 0)
        call->began = now;
    return call->patience >= 0 && now - call->began >= call->patience;
}

static inline bool osc__rest(osc__call *call, osc__awaited awaited)
{
    osc__job *job = call->job;
    const double now = osc__now();

    if (osc__is_overdue(call, now))
        return false;
    if (call->idle_since == 0)
        call->idle_since = now;
    osc__send_gathered(job); /* other threads' records, and those that lacked credit */
    if (now - call->idle_since < OSC__YIELD_FOR && now >= job->waiting.no_yield_before)
        osc__yield(call);
    else
        osc__sleep(call, awaited, now);
    osc__transport_poll_all_next(&job->transport);
    return true;
}

static inline unsigned osc__spins(const osc__job *job)
{
    if (job->waiting.is_crowded)
        return 0;
    return job->transport.writer_count == 0 && job->transport.ucx_carries_data
               ? (unsigned)OSC__NETWORK_SPINS
               : (unsigned)OSC__RING_SPINS;
}

/* Lets other threads in between two polls. */
static inline void osc__breathe(osc__call *call)
{
    if (call->job->settings.options.threads)
        osc__let_go(call);
    osc__cpu_relax();
    osc__hold(call);
}

/* One turn of a wait. False when the call has waited too long. */
OSC__ONE_COPY bool osc__pause_for(osc__call *call, osc__awaited awaited)
{
    osc__job *job = call->job;

    if (awaited != OSC__A_MESSAGE && !call->holds_lock && call->turns < OSC__STORE_SPINS &&
        !OSC__PEEK(job->waiting.is_crowded)) {
        call->turns++;
        osc__cpu_relax();
        return true;
    }
    osc__hold(call);
    if (!call->is_waiting) {
        call->is_waiting = call->has_polled = true;
        job->waiting.waiters++;
        osc__send_gathered(job);
    }
    OSC__POKE(job->waiting.activity, job->waiting.activity + 1);
    if (osc__job_poll(job)) {
        call->idle_turns = 0;
        call->idle_since = call->nap_at = 0;
    } else if (call->idle_turns++ >= osc__spins(job)) {
        return osc__rest(call, awaited);
    } else {
        osc__breathe(call);
    }
    if (++call->turns % OSC__TURNS_PER_CLOCK != 0)
        return true;
    /* A stream of other work keeps a call from resting, but not from its duties. */
    osc__send_gathered(job);
    osc__let_go(call);
    osc__run_on_idle(call);
    osc__hold(call);
    return call->patience < 0 || !osc__is_overdue(call, osc__now());
}

static inline bool osc__pause(osc__call *call)
{
    return osc__pause_for(call, OSC__A_MESSAGE);
}

/* `deed` completes "waiting for rank 3 to ...". */
OSC__COLD osc_status osc__give_up(osc__call *call, int rank, const char *deed)
{
    return OSC__REFUSE(call, OSC_ERR_TIMEOUT, "timed out after %g s, waiting for rank %d to %s",
                       call->patience, rank, deed);
}

/* One turn of a wait that depends on member `rank` of `win`. */
OSC__ONE_COPY osc_status osc__pause_on(osc__call *call, osc_win *win, int rank, const char *deed)
{
    const osc__awaited awaited =
        osc__target_of(win, rank)->control != NULL ? OSC__A_SIGNAL : OSC__A_MESSAGE;

    OSC__TRY(osc__check_alive(call, win, rank));
    if (call->holds_lock)
        osc__peer_watch(osc__win_peer(win, rank));
    return osc__pause_for(call, awaited) ? OSC_OK : osc__give_up(call, rank, deed);
}

/* Waits until a count in a control block, which `rank` raises, is at least `goal`. */
static inline osc_status osc__await_count(osc__call *call, osc_win *win, const uint64_t *count,
                                          uint64_t goal, int rank, const char *deed)
{
    while (OSC__ACQUIRE(*count) < goal) {
        const osc_status status = osc__pause_on(call, win, rank, deed);

        if (status != OSC_OK) /* its last act may have been to raise the count */
            return OSC__ACQUIRE(*count) >= goal ? OSC_OK : status;
    }
    return OSC_OK;
}

/* Waits until all that was sent to the peer has left this process, or the peer is lost. */
OSC__ONE_COPY osc_status osc__drain(osc__call *call, const osc__peer *peer, int rank)
{
    while (!osc__peer_is_drained(peer) && !peer->dead)
        if (!osc__pause(call))
            return osc__give_up(call, rank, "take a message");
    return OSC_OK;
}

/* Programs wait by repeating calls that do not block, so those must yield too. */
static inline void osc__yield_if_due(osc__call *call)
{
    const osc__job *job = call->job;
    const double now = osc__now();

    if (now >= job->waiting.no_yield_before &&
        (job->waiting.is_crowded || now >= job->waiting.next_yield))
        osc__yield(call);
}

/* The turn that a call gives when it is not to block. */
static inline void osc__poll_once(osc__call *call)
{
    osc__hold(call);
    call->has_polled = true;
    osc__send_gathered(call->job);
    if (osc__job_catch_up(call->job) == 0)
        osc__yield_if_due(call);
}

/* The turn of a call that need not poll. Where only mapped memory is in use, it leaves the
 * transport to the progress thread, which would otherwise stand down. */
OSC__ONE_COPY void osc__poll_in_passing(osc__call *call, const osc_win *win)
{
    if (!win->all_direct || !call->job->thread.is_running) {
        osc__poll_once(call);
        return;
    }
    osc__hold(call);
    osc__send_gathered(call->job);
    osc__yield_if_due(call);
}

/* Call after a store to a control block that member `rank` may be waiting for. */
OSC__ONE_COPY void osc__wake_member(osc__call *call, osc_win *win, int rank)
{
    if (rank != win->group.rank) {
        osc__peer *peer = osc__win_peer(win, rank);

        if (OSC__UNLIKELY(osc__peer_mailbox(peer) == NULL) && osc__peer_may_share_memory(peer)) {
            osc__hold(call);
            (void)osc__peer_connect(peer);
        }
        osc__peer_wake(peer, OSC__WAKE_ON_STORE);
    } else if (OSC__PEEK(call->job->retry_count) > 0) {
        osc__hold(call);
        osc__job_retry(call->job);
    }
}

static inline osc_status osc__progress(osc__call *call, const osc_team *team)
{
    (void)team;
    osc__poll_once(call);
    return OSC_OK;
}

#endif
