/* test/memcheck/engine.c: the engine of reader.c, and the only part built with OSC_MEMCHECK. */
#define OSC_MEMCHECK
#include "osc/osc.h"

osc_team *start_job(void);

osc_team *start_job(void)
{
    osc_team *world;

    OSC_CHECK(osc_init(NULL, &world));
    return world;
}
