/* osc/impl/sync/target.h: what a target does with the records that synchronise: the same that a
 * mapped origin would do to the control block itself. */
#ifndef OSC_IMPL_SYNC_TARGET_H
#define OSC_IMPL_SYNC_TARGET_H

#include "osc/impl/stream/target/parking.h"
#include "osc/impl/sync/claims.h"
#include "osc/impl/sync/state.h"

static inline osc__outcome osc__apply_order(osc__apply_context *context, osc__record record,
                                            const char *payload)
{
    (void)context, (void)record, (void)payload;
    osc__full_fence();
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_lock(osc__apply_context *context, osc__record record,
                                           const char *payload)
{
    osc__target_stream *stream = context->stream;
    osc_win *win = stream->win;

    (void)payload;
    if (stream->withdrawals > 0)
        return OSC__APPLIED;
    if (!stream->has_claim)
        osc__claim_enter(win, win->core->control, stream->rank,
                         record.offset != 0 ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED, true);
    stream->has_claim = true;
    const int obstacle = osc__claim_check(win, win->core->control, stream->rank);
    if (obstacle == OSC__POISONED) {
        osc__claim_leave(win->core->control, stream->rank);
        stream->is_locked_out = true;
    }
    return obstacle < 0 ? OSC__APPLIED : OSC__MUST_WAIT;
}

/* Wakes the mapped origins that wait for this rank's lock. */
static inline void osc__wake_claimants(osc_win *win)
{
    const uint64_t *claims = osc__control_claims(win->core->control);

    for (int rank = 0; rank < win->group.size && win->core->control_is_mapped; rank++)
        if ((OSC__PEEK(claims[rank]) & (OSC__CLAIMED | OSC__CLAIM_BY_PROXY)) == OSC__CLAIMED &&
            rank != win->group.rank && osc__peer_connect(osc__win_peer(win, rank)))
            osc__peer_wake(osc__win_peer(win, rank), OSC__WAKE_ON_STORE);
}

static inline osc__outcome osc__apply_unlock(osc__apply_context *context, osc__record record,
                                             const char *payload)
{
    osc__target_stream *stream = context->stream;

    const bool may_be_awaited = !osc__has_no_writer(stream->win, stream->win->core->control);

    (void)record, (void)payload;
    osc__report_lock_out(context);
    if (stream->has_claim)
        osc__claim_leave(stream->win->core->control, stream->rank);
    stream->has_claim = stream->is_locked_out = false;
    if (may_be_awaited)
        osc__wake_claimants(stream->win);
    return OSC__APPLIED;
}

/* A window that is closing raises no more counts. */
static inline osc__outcome osc__pass_if_reached(const osc_win *win, const uint64_t *count,
                                                uint64_t goal)
{
    return OSC__ACQUIRE(*count) >= goal || win->core->is_closing ? OSC__APPLIED : OSC__MUST_WAIT;
}

static inline osc__outcome osc__apply_await_post(osc__apply_context *context, osc__record record,
                                                 const char *payload)
{
    const osc_win *win = context->stream->win;

    (void)payload;
    return osc__pass_if_reached(
        win, &osc__control_posts(win->core->control, win->group.size)[context->stream->rank],
        record.offset);
}

static inline osc__outcome osc__apply_await_fence(osc__apply_context *context, osc__record record,
                                                  const char *payload)
{
    const osc_win *win = context->stream->win;

    (void)payload;
    return osc__pass_if_reached(win, &win->core->control->flags[OSC__APPLIED_FLAG], record.offset);
}

static inline osc__outcome osc__apply_end_epoch(osc__apply_context *context, osc__record record,
                                                const char *payload)
{
    (void)record, (void)payload;
    context->stream->win->sync->ends_received++;
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_set_flag(osc__apply_context *context, osc__record record,
                                               const char *payload)
{
    const osc_win *win = context->stream->win;

    (void)payload;
    if (record.bytes > OSC__COMPLETE_FLAG || record.bytes == OSC__APPLIED_FLAG)
        return OSC__MALFORMED;
    OSC__RELEASE(*osc__control_flag(win->core->control, win->group.size, record.bytes,
                                    context->stream->rank),
                 record.offset);
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_notify(osc__apply_context *context, osc__record record,
                                             const char *payload)
{
    const osc__target_stream *stream = context->stream;
    const osc_win *win = stream->win;

    (void)payload;
    if (record.offset >= (uint64_t)win->core->options.notify_counters)
        return OSC__MALFORMED;
    if (!stream->is_locked_out && !(record.op != 0 && stream->refused_last))
        __atomic_fetch_add(
            &osc__control_counters(win->core->control, win->group.size)[record.offset], 1,
            __ATOMIC_RELEASE);
    return OSC__APPLIED;
}

/* For an origin that has died. */
static inline void osc__stream_abandon(osc__target_stream *stream)
{
    osc__stream_drop_parked(stream);
    if (stream->has_claim)
        osc__claim_abandon(stream->win->core->control, stream->rank);
    stream->has_claim = false;
    osc__wake_claimants(stream->win);
}

#endif
