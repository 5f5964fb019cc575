/* mpi/requests.h: osc's requests, as requests of the host. */
#ifndef OSC_MPI_REQUESTS_H
#define OSC_MPI_REQUESTS_H

#include "mpi/host.h"

/* Takes over `osc`, which is NULL if the operation is complete. */
int wrap_request(const char *call, osc_request *osc, MPI_Request *request);

/* Tells the host which of the bridge's requests among these have completed. True if none of them
 * is left pending. The host's own requests are left alone. */
bool test_own_requests(int count, const MPI_Request *requests);

/* The same, but waits for them all. */
void finish_own_requests(int count, const MPI_Request *requests);

#endif
