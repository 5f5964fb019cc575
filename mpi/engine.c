/* mpi/engine.c: the one file that compiles osc's engine. */
#define OSC_DIAGNOSIS
#include "mpi/engine.h"

osc_status start_engine(const osc_options *options, osc_team **world)
{
    return osc_init(options, world);
}
