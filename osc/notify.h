/* osc/notify.h: notified access, in which the notice travels with the data.
 *
 * A notifying operation adds one to a counter of the target once it has taken effect there (for a
 * get: once the data has been read), even when it moves nothing. It leaves at once, without a
 * flush. A rank that sees the count sees the data. Counters start at 0. */
#ifndef OSC_NOTIFY_H
#define OSC_NOTIFY_H

#include "osc/typed.h"

#include <limits.h>

/* Makes any typed operation on `remote` a notifying one. */
OSC__API osc_remote_buffer osc_notifying(osc_remote_buffer remote, int counter)
{
    remote.notify = counter >= 0 && counter < INT_MAX ? counter + 1 : counter;
    return remote;
}

/* osc_put, notifying. */
OSC__API osc_status osc_put_notify(osc_win *win, int rank, size_t disp, const void *from,
                                   size_t bytes, int counter)
{
    const osc_local_buffer source = osc_local(from, bytes, OSC_BYTE);

    return osc__operate_typed(__func__, win, OSC__PUT, OSC_REPLACE,
                              osc_notifying(osc_remote(rank, disp, bytes, OSC_BYTE), counter),
                              source, source, NULL);
}

/* Adds one to a counter of `rank` after all earlier operations on it have taken effect. Needs an
 * access epoch. */
OSC__API osc_status osc_notify(osc_win *win, int rank, int counter)
{
    return OSC__TO_ENGINE(win, notify, win, rank, counter);
}

/* Reads one of this rank's counters. Like the calls below, it needs no epoch. */
OSC__API osc_status osc_counter_value(osc_win *win, int counter, uint64_t *value)
{
    return OSC__TO_ENGINE(win, counter_value, win, counter, value);
}

/* Waits until a counter is `at_least`, for at most `seconds`, which may be 0 or OSC_FOREVER.
 * Running out of them is a result, not a failure: it returns OSC_ERR_TIMEOUT and does not call
 * on_error. While any member of the window is dead, a wait gives OSC_ERR_PEER_FAILED after two
 * seconds, or at once in a window of two; it can be repeated. */
OSC__API osc_status osc_counter_wait(osc_win *win, int counter, uint64_t at_least, double seconds)
{
    const osc__counter_goal goal = {&counter, &at_least, 1};
    size_t index;

    return OSC__TO_ENGINE(win, counter_wait, win, goal, seconds, &index);
}

/* The same for any of several counters. *index is the first that has reached its goal. */
OSC__API osc_status osc_counter_wait_any(osc_win *win, const int *counters,
                                         const uint64_t *at_least, size_t count, double seconds,
                                         size_t *index)
{
    const osc__counter_goal goal = {counters, at_least, count};

    return OSC__TO_ENGINE(win, counter_wait, win, goal, seconds, index);
}

/* Waits in the same way until an integer in this rank's own window compares so with *value. */
OSC__API osc_status osc_wait_until(osc_win *win, size_t disp, osc_type type, osc_compare compare,
                                   const void *value, double seconds)
{
    return OSC__TO_ENGINE(win, wait_until, win, disp, type, compare, value, seconds);
}

#endif
