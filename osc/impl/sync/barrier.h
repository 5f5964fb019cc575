/* osc/impl/sync/barrier.h: sequence flags in another rank's control block, and the barrier made of
 * them. */
#ifndef OSC_IMPL_SYNC_BARRIER_H
#define OSC_IMPL_SYNC_BARRIER_H

#include "osc/impl/core/failures.h"
#include "osc/impl/sync/epoch.h"

/* Sets a sequence flag at `rank`, after the records that have been gathered for it. Can be
 * repeated. */
static inline osc_status osc__set_flag(osc__call *call, osc_win *win, int rank, size_t flag,
                                       uint64_t value)
{
    osc__control *control = osc__target_of(win, rank)->control;
    const osc__record record = osc__make_record(OSC__SET_FLAG, 0, 0, flag, value);
    osc__channel *channel;

    OSC__TRY(osc__check_alive(call, win, rank));
    if (control != NULL) {
        OSC__RELEASE(*osc__control_flag(control, win->group.size, flag, win->group.rank), value);
        osc__wake_member(call, win, rank);
        return OSC_OK;
    }
    OSC__TRY(osc__await_channel(call, win, rank, &channel));
    osc__channel_ship(channel, &record, 0);
    return OSC_OK;
}

/* A member that has given up on the barrier sends a close notice instead. */
static inline osc_status osc__check_nobody_left(osc__call *call, const osc_win *win)
{
    if (OSC__LIKELY(!OSC__PEEK(win->sync->has_close_notices)))
        return OSC_OK;
    OSC__TRY(osc__check_members(call, &win->group, 0));
    return OSC__REFUSE(call, OSC_ERR_PEER_FAILED, "a member has lost contact with another");
}

static inline osc_status osc__win_barrier_round(osc__call *call, osc_win *win, size_t flag,
                                                uint64_t number, int distance)
{
    const osc__group *group = &win->group;
    const int to = osc__rank_plus(group, group->rank, distance);
    const osc__source from = {osc__rank_plus(group, group->rank, -distance), distance, -1};
    const osc__awaited awaited =
        osc__target_of(win, from.rank)->control != NULL ? OSC__A_SIGNAL : OSC__A_MESSAGE;
    osc_status status = osc__set_flag(call, win, to, flag, number);

    if (OSC__UNLIKELY(status != OSC_OK))
        return status == OSC_ERR_NO_MEMORY ? osc__leave_job(call, osc__win_peer(win, to)) : status;
    while (OSC__ACQUIRE(win->core->control->flags[flag]) < number) {
        if (status != OSC_OK)
            return status;
        if (win->core->is_closing)
            status = osc__check_nobody_left(call, win);
        if (status == OSC_OK)
            status = osc__pause_for_members(call, group, from, awaited);
    }
    if (osc__target_of(win, to)->control != NULL)
        return OSC_OK;
    return osc__drain(call, osc__win_peer(win, to), to);
}

/* Returns once every member has come to barrier `number` of the series that uses `sequence flags`.
 */
static inline osc_status osc__win_barrier(osc__call *call, osc_win *win, size_t flags,
                                          uint64_t number)
{
    for (long long distance = 1; distance < win->group.size; distance *= 2)
        OSC__TRY(osc__win_barrier_round(call, win, flags++, number, (int)distance));
    return OSC_OK;
}

/* How far operations must be before a barrier. Between two ranks, the sequence flag itself follows
 * them to the only rank that could care, so it saves the round trip. */
static inline osc__flush_kind osc__flush_before_barrier(const osc_win *win)
{
    return win->group.size == 2 && osc__needs_no_answer(win, 1 - win->group.rank) ? OSC__LOCALLY
                                                                                  : OSC__REMOTELY;
}

#endif
