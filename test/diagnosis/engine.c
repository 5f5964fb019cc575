/* test/diagnosis/engine.c: the only file here that is built with OSC_DIAGNOSIS. */
#define OSC_DIAGNOSIS
#include "test/diagnosis/engine.h"

osc_team *start_job(const osc_options *options)
{
    osc_team *world;

    OSC_CHECK(osc_init(options, &world));
    return world;
}

size_t take_races(const osc_team *team)
{
    const size_t count = team->job->races->reports;

    team->job->races->reports = 0;
    return count;
}
