/* fortran/notices.c: notified access in the module osc. */
#include "fortran/arguments.h"

void osc__f_notify(const window *win, int rank, int counter, int *status)
{
    osc__f_return(status, osc_notify(win->handle, rank, counter));
}

int64_t osc__f_counter_value(const window *win, int counter, int *status)
{
    uint64_t value = 0;

    osc__f_return(status, osc_counter_value(win->handle, counter, &value));
    return (int64_t)value;
}

void osc__f_counter_wait(const window *win, int counter, array *at_least, int *status,
                         const double *seconds)
{
    size_t goal;
    const osc_status result =
        osc__f_natural(at_least, &goal)
            ? osc_counter_wait(win->handle, counter, goal, seconds != NULL ? *seconds : OSC_FOREVER)
            : osc__f_refuse("osc_counter_wait", OSC_ERR_ARG,
                            "`at_least` is an integer of 0 or more");

    if (result == OSC_ERR_TIMEOUT && seconds != NULL && status == NULL)
        (void)osc__f_refuse("osc_counter_wait", result, "timed out; give `status` to go on");
    osc__f_return(status, result);
}
