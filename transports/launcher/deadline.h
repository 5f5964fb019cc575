/* transports/launcher/deadline.h: waiting on a descriptor for a limited time. */
#ifndef OSC_TRANSPORTS_LAUNCHER_DEADLINE_H
#define OSC_TRANSPORTS_LAUNCHER_DEADLINE_H

#include "osc/base/system.h"

#include <float.h>
#include <poll.h>

typedef struct osc__step_limit {
    double seconds; /* as allowed, for messages; 0: no limit */
    double end;     /* by osc__now */
} osc__step_limit;

static inline osc__step_limit osc__step_limit_of(double seconds)
{
    osc__step_limit limit = {seconds, seconds > 0 ? osc__now() + seconds : DBL_MAX};
    return limit;
}

/* False when time ran out first. A hang-up counts as ready, and a signal changes nothing. The
 * time may have gone by while this process was stopped, so the last look is not a hasty one. */
static inline bool osc__await_descriptor(int fd, short events, osc__step_limit limit)
{
    const double longest_poll = 3600;
    const int last_look_ms = 250;
    struct pollfd wanted = {fd, events, 0};

    for (;;) {
        const double left = limit.end - osc__now();
        const double wait = left < longest_poll ? left : longest_poll;

        if (poll(&wanted, 1, wait > 0 ? (int)(wait * 1e3) + 1 : last_look_ms) > 0)
            return true;
        if (left <= 0)
            return false;
    }
}

#endif
