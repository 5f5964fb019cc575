/* test/bridge/fixture.h: what the bridge's tests share. They are plain MPI programs on two ranks.
 */
#ifndef OSC_TEST_BRIDGE_FIXTURE_H
#define OSC_TEST_BRIDGE_FIXTURE_H

#include "test/harness.h"

#include <mpi.h>

#define HAS_MPI_4_1 (MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1))

enum { CELLS = 4096 };

extern int me, peer;

/* Does nothing the second time. open_window calls it. */
void start_mpi(void);

/* A window of CELLS ints on every rank, whose errors return. Cell i of rank r holds stamp(r, i). */
MPI_Win open_window(int **cells);
int stamp(int rank, int cell);

#endif
