/* benchmarks/rma.h: the calls that the benchmarks make, on osc or, with -DBENCH_MPI, on MPI.
 * Each is one call of the library with its default options, and a failure ends the job.
 * Displacements count 8-byte words. */
#ifndef BENCHMARKS_RMA_H
#define BENCHMARKS_RMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef BENCH_MPI
#include "benchmarks/rma_mpi.h"
#else
#include "benchmarks/rma_osc.h"
#endif

extern int me, ranks;

void rma_start_job(void);
void rma_end_job(void);
/* Prints comment lines that name the library, and how it reaches `rank` if it will say. */
void rma_describe(rma_win win, int rank);

#endif
