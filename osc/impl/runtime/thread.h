/* osc/impl/runtime/thread.h: the progress thread.
 *
 * It takes a turn under the job's lock, or skips it if the lock is taken, and then naps in one of
 * three ways. `activity` tells it whether the program has polled since its last turn.
 * - The program polls: it naps for a tick, deaf to traffic, so that senders need not wake it.
 * - A call is about to sleep, and so keeps watch itself: it naps for long, deaf to traffic.
 * - The program computes: it goes on watch. It asks neighbours to ring, looks once more, since a
 *   message may have come just before that, arms UCX, and sleeps on both. The first such nap is a
 *   tick, as a neighbour reads the request with no fence. So is every nap while records are
 *   gathered or tasks are to be retried, for no event announces those.
 *
 * A call that polls may consume the event that was to end a long nap, or leave new work behind. So
 * the thread sets `is_asleep` under the lock first, and osc__sign_off, under the same lock, rings
 * the alarm if it is set. The alarm is an eventfd, which keeps a ring that comes before the sleep.
 */
#ifndef OSC_IMPL_RUNTIME_THREAD_H
#define OSC_IMPL_RUNTIME_THREAD_H

#include "osc/impl/stream/origin/channel.h"

/* In seconds. */
#define OSC__TICK 1e-3
#define OSC__THREAD_LONGEST_NAP 0.5

enum { OSC__THREAD_SLICE_NANOSECONDS = 100000 };

typedef struct osc__nap {
    double seconds;
    bool ends_on_traffic;
} osc__nap;

/* Ships the records that have lain for a tick. It also shuts the gates, so that the program's next
 * operation passes through the engine and wakes this thread. True if there is more to watch. */
static inline bool osc__ship_aged(osc__job *job)
{
    bool again = false;

    OSC__FOR_EACH (link, &job->gathering) {
        osc__channel *channel = OSC__ITEM(link, osc__channel, gathering.link);
        osc__target *target = osc__target_of(channel->win, channel->rank);

        if (channel->win->core->options.coalesce == OSC_ALWAYS)
            continue;
        if (channel->is_aged)
            osc__channel_ship_gathered(channel);
        channel->is_aged = osc__batch_unshipped(channel->open) > 0;
        again |= OSC__PEEK(target->batch) != NULL ||
                 (channel->is_aged && osc__channel_is_ready(channel));
        osc__shut_batch_gate(channel->win, channel->rank);
    }
    return again;
}

static inline osc__nap osc__thread_turn(osc__job *job)
{
    osc__progress_thread *thread = &job->thread;
    const bool program_is_active = job->waiting.activity != thread->seen_activity;
    const bool was_asleep = thread->is_asleep;
    osc__nap nap = {OSC__TICK, false};

    thread->seen_activity = job->waiting.activity;
    thread->is_asleep = false;
    if (job->waiting.waiters > 0 && program_is_active) {
        thread->is_asleep = job->waiting.about_to_sleep > 0;
        nap.seconds = thread->is_asleep ? OSC__THREAD_LONGEST_NAP : OSC__TICK;
        return nap;
    }
    const bool was_lent = osc__reclaim_worker(&job->gates);
    /* Neighbours are asked to wake us before the last look, or a message could slip between. */
    const bool goes_on_watch = !program_is_active && job->waiting.waiters == 0;
    const uint32_t events = OSC__WAKE_ON_MESSAGE | (job->retry_count > 0 ? OSC__WAKE_ON_STORE : 0);
    const bool newly_asked =
        goes_on_watch && osc__transport_ask_for_waking(&job->transport, events);
    if (osc__job_catch_up(job) == OSC__CATCH_UP_POLLS) {
        nap.seconds = 0;
        return nap;
    }
    const bool must_tick = osc__ship_aged(job) || was_lent;
    if (!goes_on_watch)
        return nap;
    nap.ends_on_traffic = true;
    if (osc__transport_ask_for_waking(&job->transport, events))
        nap.seconds = 0;
    else if (osc__transport_arm(&job->transport) && !must_tick && job->retry_count == 0)
        thread->is_asleep = true;
    if (thread->is_asleep && was_asleep && !newly_asked)
        nap.seconds = OSC__THREAD_LONGEST_NAP;
    return nap;
}

/* From Linux 6.12, a thread with a short time slice preempts a computing one when it wakes. */
static inline void osc__ask_for_prompt_wakeups(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;

    memset(&attributes, 0, sizeof attributes);
    if (osc__syscall(SYS_sched_getattr, 0L, &attributes, sizeof attributes, 0L) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = OSC__THREAD_SLICE_NANOSECONDS;
    (void)osc__syscall(SYS_sched_setattr, 0L, &attributes, 0L);
}

static inline void *osc__thread_main(void *context)
{
    osc__job *job = (osc__job *)context;
    double stalled_for = 0;
    unsigned activity = 0;

    osc__ask_for_prompt_wakeups();
    while (!OSC__ACQUIRE(job->thread.must_stop)) {
        osc__nap nap = {OSC__TICK, false};

        if (pthread_mutex_trylock(&job->lock) == 0) {
            nap = osc__thread_turn(job);
            pthread_mutex_unlock(&job->lock);
            stalled_for = 0;
        } else {
            /* A holder that is not polling may lack a core, which ticks would only take from it. */
            const unsigned latest = OSC__PEEK(job->waiting.activity);

            stalled_for = latest == activity ? stalled_for : 0;
            activity = latest;
            nap.seconds += stalled_for < OSC__THREAD_LONGEST_NAP ? stalled_for / 4
                                                                 : OSC__THREAD_LONGEST_NAP / 4;
            stalled_for += nap.seconds;
        }
        if (osc__transport_sleep(&job->transport, nap.ends_on_traffic, job->thread.alarm,
                                 nap.seconds))
            osc__alarm_reset(job->thread.alarm);
    }
    return NULL;
}

static inline osc_status osc__thread_start(osc__job *job, osc__cause *cause)
{
    job->thread.can_reclaim = job->transport.job_has_ucx_rma && osc__prepare_to_reclaim_worker();
    const osc__sigset signals = osc__block_signals();
    const int error = pthread_create(&job->thread.handle, NULL, osc__thread_main, job);

    osc__restore_signals(&signals);
    if (error != 0)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY,
                         "cannot start the progress thread (%s); OSC_PROGRESS_THREAD=never does "
                         "without it",
                         strerror(error));
    job->thread.is_running = true;
    return OSC_OK;
}

static inline void osc__thread_stop(osc__job *job)
{
    if (!job->thread.is_running)
        return;
    OSC__RELEASE(job->thread.must_stop, true);
    osc__alarm_ring(job->thread.alarm);
    pthread_join(job->thread.handle, NULL);
    job->thread.is_running = job->thread.is_asleep = false;
}

#endif
