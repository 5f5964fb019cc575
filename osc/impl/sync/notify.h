/* osc/impl/sync/notify.h: raises a target's counter. */
#ifndef OSC_IMPL_SYNC_NOTIFY_H
#define OSC_IMPL_SYNC_NOTIFY_H

#include "osc/impl/sync/epoch.h"

static inline osc_status osc__check_counter(osc__call *call, const osc_win *win, int counter)
{
    if (counter >= 0 && counter < win->core->options.notify_counters)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_ARG,
                       "there is no counter %d: the window has 0..%d, and the option "
                       "notify_counters gives more",
                       counter, win->core->options.notify_counters - 1);
}

/* `rank` has been admitted. */
OSC__ONE_COPY osc_status osc__raise_counter(osc__call *call, osc_win *win, int rank, int counter)
{
    osc__control *control = osc__target_of(win, rank)->control;
    osc__channel *channel;

    if (control != NULL) {
        __atomic_fetch_add(&osc__control_counters(control, win->group.size)[counter], 1,
                           __ATOMIC_SEQ_CST);
        osc__wake_member(call, win, rank);
        if (rank == win->group.rank)
            osc__hold_among_threads(call); /* leaving then wakes a thread that waits for it */
        return OSC_OK;
    }
    OSC__TRY(osc__channel_to(call, win, rank, &channel));
    const osc__plan plan = osc__plan_signal(rank, OSC__NOTIFY, counter);

    return osc__submit(call, channel, &plan, osc__advance_notice, NULL);
}

static inline osc_status osc__notify(osc__call *call, osc_win *win, int rank, int counter)
{
    OSC__TRY(osc__check_access(call, win, rank));
    OSC__TRY(osc__check_counter(call, win, counter));
    OSC__TRY(osc__check_alive(call, win, rank));
    OSC__TRY(osc__admit(call, win, rank));
    return osc__raise_counter(call, win, rank, counter);
}

#endif
