/* osc/impl/sync/locks.h: an origin asks for one target's lock, waits for it, and gives it back. */
#ifndef OSC_IMPL_SYNC_LOCKS_H
#define OSC_IMPL_SYNC_LOCKS_H

#include "osc/impl/core/memory/directory.h"
#include "osc/impl/sync/claims.h"
#include "osc/impl/sync/epoch.h"

static inline osc__record osc__lock_record(osc_lock_kind kind)
{
    return osc__make_record(OSC__LOCK, 0, 0, 0, kind);
}

static inline osc_status osc__ask_for_lock(osc__call *call, osc_win *win, int rank,
                                           osc_lock_kind kind)
{
    osc__target *target = osc__target_of(win, rank);
    const osc__record record = osc__lock_record(kind);
    osc__channel *channel;

    if (osc__lock_of(win, rank) != NULL) {
        osc__claim_enter(win, osc__lock_of(win, rank), win->group.rank, kind, false);
    } else {
        OSC__TRY(osc__await_channel(call, win, rank, &channel));
        osc__channel_ship(channel, &record, OSC__ANSWER);
        channel->has_withdrawn = channel->was_locked_out = false;
    }
    target->claimed = true;
    return OSC_OK;
}

/* The request rides with the epoch's first fragment, which the target holds until it is granted. */
static inline osc_status osc__defer_lock(osc__call *call, osc_win *win, int rank,
                                         osc_lock_kind kind)
{
    osc__channel *channel;

    OSC__TRY(osc__gather_barrier(call, win, rank, osc__lock_record(kind), &channel));
    channel->has_withdrawn = channel->was_locked_out = false;
    channel->locker = pthread_self();
    osc__list_join(&call->job->streams->deferred_locks, &channel->deferred_link);
    OSC__POKE(call->job->gates.has_deferred_locks, true);
    osc__target_of(win, rank)->claimed = true;
    return OSC_OK;
}

/* Locks must be granted in the order in which a thread asks for them, or a program that keeps to
 * one order could deadlock. A refusal is left for the deferred lock's own epoch to report. */
static inline osc_status osc__await_deferred_lock(osc__call *call)
{
    osc__job *job = call->job;

    if (OSC__LIKELY(!OSC__PEEK(job->gates.has_deferred_locks)))
        return OSC_OK;
    osc__hold(call);
    OSC__POKE(job->gates.has_deferred_locks, !osc__list_alone(&job->streams->deferred_locks));
    OSC__FOR_EACH (link, &job->streams->deferred_locks) {
        osc__channel *channel = OSC__ITEM(link, osc__channel, deferred_link);

        if (job->settings.options.threads && !pthread_equal(channel->locker, pthread_self()))
            continue;
        if (osc__await_completion(call, channel, OSC__REMOTELY) == OSC_ERR_TIMEOUT)
            return OSC_ERR_TIMEOUT;
        osc__list_remove(&channel->deferred_link);
        if (channel->refusal.status != OSC_OK)
            osc__mark_busy(channel);
        break; /* a thread has at most one */
    }
    return OSC_OK;
}

/* *obstacle becomes OSC__GRANTED, or a rank that the lock waits for. */
static inline osc_status osc__check_lock(osc__call *call, osc_win *win, int rank, int *obstacle)
{
    osc__control *control = osc__lock_of(win, rank);

    OSC__TRY(osc__check_alive(call, win, rank));
    if (control == NULL) {
        *obstacle = win->members[rank].channel->served == win->members[rank].channel->sent
                        ? (int)OSC__GRANTED
                        : rank;
        return osc__report_refusal(call, win->members[rank].channel);
    }
    *obstacle = osc__claim_check(win, control, win->group.rank);
    if (OSC__LIKELY(*obstacle != OSC__POISONED))
        return OSC_OK;
    const osc__verdict poisoned = {OSC_ERR_PEER_FAILED, 0, 0};
    return osc__explain_refusal(call, &poisoned, rank);
}

/* Waits for a lock that has been asked for. If `patience` is not negative, it stops after so many
 * seconds, leaving *is_held false. */
static inline osc_status osc__await_lock(osc__call *call, osc_win *win, int rank, double patience,
                                         bool *is_held)
{
    const bool is_mapped = osc__lock_of(win, rank) != NULL;
    double deadline = 0;
    int obstacle = rank;

    for (;;) {
        OSC__TRY(osc__check_lock(call, win, rank, &obstacle));
        *is_held = obstacle == OSC__GRANTED;
        if (*is_held)
            return OSC_OK;
        if (patience >= 0 && deadline == 0)
            deadline = osc__now() + patience;
        else if (patience >= 0 && osc__now() >= deadline)
            return OSC_OK;
        if (osc__pause_for(call, is_mapped ? OSC__A_SIGNAL : OSC__A_MESSAGE))
            continue;
        if (!is_mapped)
            return osc__give_up(call, rank, "grant its lock");
        return OSC__REFUSE(
            call, OSC_ERR_TIMEOUT,
            "timed out after %g s, waiting for rank %d to release the lock of rank %d",
            call->patience, osc__claim_holder(win, osc__lock_of(win, rank), obstacle), rank);
    }
}

OSC__ONE_COPY void osc__release_mapped_lock(osc__call *call, osc_win *win, int rank)
{
    osc__control *control = osc__lock_of(win, rank);
    const uint64_t *claims = osc__control_claims(control);
    const bool may_be_awaited = !osc__has_no_writer(win, control);

    osc__claim_leave(control, win->group.rank);
    for (int other = 0; other < win->group.size && may_be_awaited; other++) {
        const uint64_t claim = OSC__PEEK(claims[other]);

        if (claim != 0 && (claim & OSC__CLAIM_HELD) == 0)
            osc__wake_member(call, win, (claim & OSC__CLAIM_BY_PROXY) != 0 ? rank : other);
    }
}

/* Takes back a request, granted or not, under which nothing has been done. Never waits.
 *
 * A mapped origin clears its claim. Any other sends an unlock, which queues at the target behind
 * the very request that it is to end. So its fragment is flagged, and the target counts such flags
 * on arrival, out of turn. While the count is not zero a lock record passes without being granted;
 * the unlock then clears the claim, if one was entered, and lowers the count. A later request lies
 * behind that unlock, and is judged afresh. The target may have refused the lock before it saw the
 * flag: `has_withdrawn` has that refusal ignored. */
OSC__ONE_COPY void osc__withdraw_lock(osc__call *call, osc_win *win, int rank)
{
    osc__target *target = osc__target_of(win, rank);
    const osc__record record = osc__make_record(OSC__UNLOCK, 0, 0, 0, 0);

    if (target->claimed && osc__lock_of(win, rank) != NULL) {
        osc__release_mapped_lock(call, win, rank);
    } else if (target->claimed) {
        osc__hold(call);
        osc__channel_ship(win->members[rank].channel, &record, OSC__WITHDRAW);
        win->members[rank].channel->has_withdrawn = true;
    }
    target->claimed = false;
}

/* Sets the release going, after the epoch's operations. Can be repeated. */
static inline osc_status osc__release_lock(osc__call *call, osc_win *win, int rank)
{
    osc__target *target = osc__target_of(win, rank);
    const osc__record record = osc__make_record(OSC__UNLOCK, 0, 0, 0, 0);
    osc__channel *channel = win->members[rank].channel;

    if (target->claimed && osc__lock_of(win, rank) != NULL) {
        if (target->control == NULL && osc__rank_set_has(&win->core->busy, rank)) {
            osc__hold(call); /* in a dynamic window, some operations have gone by message */
            if (osc__await_completion(call, channel, OSC__REMOTELY) == OSC_ERR_TIMEOUT)
                return OSC_ERR_TIMEOUT;
        }
        osc__release_mapped_lock(call, win, rank);
    } else if (target->claimed && !osc__member_is_dead(win, rank)) {
        osc__hold(call);
        osc_status status = osc__finish_rdma(call, channel);
        if (status == OSC_OK)
            status = osc__await_channel(call, win, rank, &channel);
        if (status == OSC_ERR_TIMEOUT)
            return status;
        osc__channel_ship(channel, &record, OSC__ANSWER);
        osc__mark_busy(channel);
    }
    target->claimed = false;
    return OSC_OK;
}

#endif
