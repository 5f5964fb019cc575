/* osc/impl/sync/barrier.h: sequence flags in another rank's control block, and the barrier made of
 * them.
 *
 * In a small window each member signals every other, which takes one trip. In a large one they
 * disseminate: within each host, then among the hosts' leaders, then within each host again. */
#ifndef OSC_IMPL_SYNC_BARRIER_H
#define OSC_IMPL_SYNC_BARRIER_H

#include "osc/impl/core/failures.h"
#include "osc/impl/sync/epoch.h"
#include "osc/impl/team/calls.h"

/* Up to this size a window is small, and a flag has a bit for each member below its count. */
enum { OSC__SMALL_WINDOW = 8 };

/* Sets a sequence flag at `rank`, after the records that have been gathered for it. Can be
 * repeated. */
OSC__ONE_COPY osc_status osc__set_flag(osc__call *call, osc_win *win, int rank, size_t flag,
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

OSC__ONE_COPY osc_status osc__signal_member(osc__call *call, osc_win *win, int rank, size_t flag,
                                            uint64_t value)
{
    const osc_status status = osc__set_flag(call, win, rank, flag, value);

    return status == OSC_ERR_NO_MEMORY ? osc__leave_job(call, osc__win_peer(win, rank)) : status;
}

OSC__ONE_COPY osc_status osc__await_flag(osc__call *call, osc_win *win, const uint64_t *flag,
                                         uint64_t goal, osc__source from)
{
    const osc__awaited awaited =
        osc__target_of(win, from.rank)->control != NULL ? OSC__A_SIGNAL : OSC__A_MESSAGE;
    osc_status status = OSC_OK;

    while (OSC__ACQUIRE(*flag) < goal) {
        if (status != OSC_OK)
            return status;
        if (win->core->is_closing)
            status = osc__check_nobody_left(call, win);
        if (status == OSC_OK)
            status = osc__pause_for_members(call, &win->group, from, awaited);
    }
    return OSC_OK;
}

/* This rank may compute, or die, next: its signal must not be left in a queue. */
OSC__ONE_COPY osc_status osc__drain_signal(osc__call *call, osc_win *win, int rank)
{
    if (osc__target_of(win, rank)->control != NULL)
        return OSC_OK;
    return osc__drain(call, osc__win_peer(win, rank), rank);
}

/* Each member tells every other a bit for each rank. *bits becomes the union of what the others
 * have told. A member may be a barrier ahead, so odd and even ones have their own flags. */
static inline osc_status osc__signal_all(osc__call *call, osc_win *win, size_t flags,
                                         uint64_t number, unsigned *bits)
{
    const osc__group *group = &win->group;
    const size_t row = flags + number % 2 * OSC__SMALL_WINDOW;
    const uint64_t count = number << OSC__SMALL_WINDOW;

    for (int distance = 1; distance < group->size; distance++)
        OSC__TRY(osc__signal_member(call, win, osc__wrap(group->rank + distance, group->size),
                                    row + (size_t)group->rank, count | *bits));
    *bits = 0;
    for (int distance = 1; distance < group->size; distance++) {
        const osc__source from = {osc__wrap(group->rank - distance, group->size), 1, 1};
        const uint64_t *flag = &win->core->control->flags[row + (size_t)from.rank];

        OSC__TRY(osc__await_flag(call, win, flag, count, from));
        OSC__TRY(osc__drain_signal(call, win, from.rank));
        *bits |= (unsigned)(OSC__PEEK(*flag) - count);
    }
    return OSC_OK;
}

OSC__ONE_COPY osc_status osc__disseminate(osc__call *call, osc_win *win, const osc__circle *circle,
                                          size_t flag, uint64_t number)
{
    const bool is_whole = circle->count == win->group.size;

    for (long long distance = 1; distance < circle->count; distance *= 2, flag++) {
        const int to = osc__circle_rank(circle, (int)((circle->me + distance) % circle->count));
        const osc__source from = {
            osc__circle_rank(circle, osc__wrap(circle->me - distance, circle->count)),
            is_whole ? (int)distance : 1, -1};

        OSC__TRY(osc__signal_member(call, win, to, flag, number));
        OSC__TRY(osc__await_flag(call, win, &win->core->control->flags[flag], number, from));
        OSC__TRY(osc__drain_signal(call, win, to));
    }
    return OSC_OK;
}

/* Returns once every member has come to barrier `number` of the series that uses `flags`. */
OSC__ONE_COPY osc_status osc__win_barrier(osc__call *call, osc_win *win, size_t flags,
                                          uint64_t number)
{
    const osc__circle everyone = {win->group.size, win->group.rank, 0, NULL, NULL, 0};
    unsigned no_bits = 0;

    if (win->group.size <= OSC__SMALL_WINDOW)
        return osc__signal_all(call, win, flags, number, &no_bits);
    if (win->sync->team == NULL)
        return osc__disseminate(call, win, &everyone, flags, number);
    const osc__circle host = osc__circle_of_host(win->sync->team, 0),
                      leaders = osc__circle_of_leaders(win->sync->team, 0);

    OSC__TRY(osc__disseminate(call, win, &host, flags, number));
    if (host.me == 0)
        OSC__TRY(osc__disseminate(call, win, &leaders, flags + OSC__MOST_ROUNDS, number));
    return osc__disseminate(call, win, &host, flags + 2 * (size_t)OSC__MOST_ROUNDS, number);
}

/* How far operations must be before a barrier, if their targets will wait for them anyway. */
static inline osc__flush_kind osc__flush_before_barrier(const osc_win *win)
{
    OSC__FOR_EACH_RANK (rank, &win->core->busy)
        if (!osc__needs_no_answer(win, rank))
            return OSC__REMOTELY;
    return OSC__LOCALLY;
}

#endif
