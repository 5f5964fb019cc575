/* mpi/engine.h: osc_init, kept apart so that osc's engine is compiled once for both MPIs. */
#ifndef OSC_MPI_ENGINE_H
#define OSC_MPI_ENGINE_H

#include <osc/osc.h>

osc_status start_engine(const osc_options *options, osc_team **world);

#endif
