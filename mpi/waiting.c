/* mpi/waiting.c: the host's calls that wait, taught to complete the bridge's requests and to serve
 * peers meanwhile. osc's progress thread would serve them too, but must first be woken, and must
 * then share a core with a host that spins. */
#include "mpi/errors.h"
#include "mpi/job.h"
#include "mpi/requests.h"

static bool has_peers_to_serve(void)
{
    return !count_is_zero(&job.served_windows);
}

/* What comes between two tests of the host. A test delays a peer's next request, so a wait that
 * goes on tests less often. osc_progress yields when the core is shared. */
static void serve_peers(size_t *tests)
{
    enum { EAGER_TESTS = 64, LATER_POLLS = 8 };

    for (int left = ++*tests <= EAGER_TESTS ? 1 : LATER_POLLS; left > 0; left--)
        (void)osc_progress(job.world);
}

static int wait_serving(MPI_Request *request, MPI_Status *status)
{
    for (size_t tests = 0; has_peers_to_serve(); serve_peers(&tests)) {
        int is_done = false;
        const int error = host()->Test(request, &is_done, status);

        if (error != MPI_SUCCESS || is_done)
            return error;
    }
    return host()->Wait(request, status);
}

ENTRY(Wait, MPI_Request *request, MPI_Status *status)
{
    finish_own_requests(1, request);
    return wait_serving(request, status);
}

ENTRY(Waitall, int count, MPI_Request requests[], MPI_Status statuses[])
{
    finish_own_requests(count, requests);
    for (size_t tests = 0; has_peers_to_serve(); serve_peers(&tests)) {
        int is_done = false;
        const int error = host()->Testall(count, requests, &is_done, statuses);

        if (error != MPI_SUCCESS || is_done)
            return error;
    }
    return host()->Waitall(count, requests, statuses);
}

ENTRY(Waitany, int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    for (size_t tests = 0; !test_own_requests(count, requests) || has_peers_to_serve();
         serve_peers(&tests)) {
        int is_done = false;
        const int error = host()->Testany(count, requests, index, &is_done, status);

        if (error != MPI_SUCCESS || is_done)
            return error;
    }
    return host()->Waitany(count, requests, index, status);
}

ENTRY(Waitsome, int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    for (size_t tests = 0; !test_own_requests(count, requests) || has_peers_to_serve();
         serve_peers(&tests)) {
        const int error = host()->Testsome(count, requests, done, indices, statuses);

        if (error != MPI_SUCCESS || *done != 0)
            return error;
    }
    return host()->Waitsome(count, requests, done, indices, statuses);
}

ENTRY(Test, MPI_Request *request, int *is_done, MPI_Status *status)
{
    (void)test_own_requests(1, request);
    return host()->Test(request, is_done, status);
}

ENTRY(Testall, int count, MPI_Request requests[], int *is_done, MPI_Status statuses[])
{
    (void)test_own_requests(count, requests);
    return host()->Testall(count, requests, is_done, statuses);
}

ENTRY(Testany, int count, MPI_Request requests[], int *index, int *is_done, MPI_Status *status)
{
    (void)test_own_requests(count, requests);
    return host()->Testany(count, requests, index, is_done, status);
}

ENTRY(Testsome, int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    (void)test_own_requests(count, requests);
    return host()->Testsome(count, requests, done, indices, statuses);
}

ENTRY(Request_get_status, MPI_Request request, int *is_done, MPI_Status *status)
{
    (void)test_own_requests(1, &request);
    return host()->Request_get_status(request, is_done, status);
}

/* osc's requests must be seen to their end. */
ENTRY(Request_free, MPI_Request *request)
{
    finish_own_requests(1, request);
    return host()->Request_free(request);
}

ENTRY(Recv, void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
      MPI_Status *status)
{
    MPI_Request request;

    if (!has_peers_to_serve() || source == MPI_PROC_NULL)
        return host()->Recv(buffer, count, type, source, tag, comm, status);
    TRY(PMPI_Irecv(buffer, count, type, source, tag, comm, &request));
    return wait_serving(&request, status);
}

/* Where targets most often wait for their origins. A blocking barrier does not match a nonblocking
 * one, so every rank takes this way, whether it has windows or not. */
ENTRY(Barrier, MPI_Comm comm)
{
    MPI_Request request;

    TRY(PMPI_Ibarrier(comm, &request));
    return wait_serving(&request, MPI_STATUS_IGNORE);
}
