/* osc/impl/diagnosis/clock.h: rank 0's clock, as the other ranks know it. */
#ifndef OSC_IMPL_DIAGNOSIS_CLOCK_H
#define OSC_IMPL_DIAGNOSIS_CLOCK_H

#include "osc/impl/diagnosis/quiet.h"

/* Seconds per second. Linux slews each host's clock by up to half of this. */
#define OSC__MOST_DRIFT 1e-3

/* At local time `when`, rank 0's clock was ahead by `offset`, give or take `error`. */
typedef struct osc__clock {
    double when, offset, error, drift;
} osc__clock;

static inline double osc__later(double a, double b)
{
    return a > b ? a : b;
}

static inline double osc__earlier(double a, double b)
{
    return a < b ? a : b;
}

/* Collective. Rank 0 reads its clock after a rank has entered a barrier, and before that rank hears
 * what it read. */
OSC__COLD osc__clock osc__clock_measure(osc_team *world)
{
    double least = -1e18, most = 1e18;

    for (int round = 0; round < 8; round++) {
        const double before = osc__now();
        const bool has_met = osc__quiet_barrier(world);
        double read = osc__now();

        if (!has_met || !osc__quiet_broadcast(world, 0, &read, sizeof read))
            break;
        least = osc__later(least, read - osc__now());
        most = osc__earlier(most, read - before);
    }
    const bool is_same = least <= 0 && most >= 0 &&
                         osc__group_peer(world->job, &world->group, 0)->neighbour_index >= 0;
    const osc__clock same = {osc__now(), 0, 0, 0};
    const osc__clock other = {same.when, (least + most) / 2, (most - least) / 2, OSC__MOST_DRIFT};
    return is_same ? same : other;
}

static inline double osc__clock_doubt(const osc__clock *clock, double local)
{
    return clock->error + clock->drift * (local - clock->when);
}

/* The earliest that rank 0's clock may have shown at time `local`. */
static inline double osc__earliest(const osc__clock *clock, double local)
{
    return local + clock->offset - osc__clock_doubt(clock, local);
}

static inline double osc__latest(const osc__clock *clock, double local)
{
    return local + clock->offset + osc__clock_doubt(clock, local);
}

#endif
