/* benchmarks/rma_mpi.c: starts and ends an MPI job. */
#ifndef BENCH_MPI
#define BENCH_MPI
#endif
#include "benchmarks/rma.h"

#include <stdio.h>
#include <string.h>

int me, ranks;

void rma_start_job(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

void rma_end_job(void)
{
    MPI_Finalize();
}

void rma_peer_make(int rank, rma_peer *peer)
{
    MPI_Group everyone;

    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    MPI_Group_incl(everyone, 1, &rank, peer);
    MPI_Group_free(&everyone);
}

void rma_describe(rma_win win, int rank)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;

    (void)win, (void)rank; /* MPI does not tell how it reaches a rank */
    MPI_Get_library_version(version, &length);
    printf("# Library: %.*s\n", (int)strcspn(version, ",\n"), version);
}
