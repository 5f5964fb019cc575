/* mpi/waiting.c: the calls that complete requests. Each first completes those of the bridge, and is
 * then the host's own call. */
#include "mpi/entry.h"
#include "mpi/requests.h"

#define REQUESTS (int, count), (MPI_Request *, requests)

ENTRY(Wait, (MPI_Request *, request), (MPI_Status *, status))
{
    finish_own_requests(1, request);
    return host()->Wait(request, status);
}

ENTRY(Waitall, REQUESTS, (MPI_Status *, statuses))
{
    finish_own_requests(count, requests);
    return host()->Waitall(count, requests, statuses);
}

ENTRY(Waitany, REQUESTS, (int *, index), (MPI_Status *, status))
{
    while (!test_own_requests(count, requests)) {
        int is_done = false;
        const int error = host()->Testany(count, requests, index, &is_done, status);

        if (error != MPI_SUCCESS || is_done)
            return error;
    }
    return host()->Waitany(count, requests, index, status);
}

ENTRY(Waitsome, REQUESTS, (int *, done), (int *, indices), (MPI_Status *, statuses))
{
    while (!test_own_requests(count, requests)) {
        const int error = host()->Testsome(count, requests, done, indices, statuses);

        if (error != MPI_SUCCESS || *done != 0)
            return error;
    }
    return host()->Waitsome(count, requests, done, indices, statuses);
}

/* osc's requests must be seen to their end. */
ENTRY(Request_free, (MPI_Request *, request))
{
    finish_own_requests(1, request);
    return host()->Request_free(request);
}

/* A call that looks at `count` requests, and never waits. */
#define TESTING_ENTRY(name, count, requests, ...)                                                  \
    ENTRY(name, __VA_ARGS__)                                                                       \
    {                                                                                              \
        (void)test_own_requests(count, requests);                                                  \
        return host()->name(EACH(ARGUMENT, __VA_ARGS__));                                          \
    }
#define ONE (int *, is_done), (MPI_Status *, status)
#define ALL (int *, is_done), (MPI_Status *, statuses)
#define ANY (int *, index), ONE
#define SOME (int *, done), (int *, indices), (MPI_Status *, statuses)

TESTING_ENTRY(Test, 1, request, (MPI_Request *, request), ONE)
TESTING_ENTRY(Testall, count, requests, REQUESTS, ALL)
TESTING_ENTRY(Testany, count, requests, REQUESTS, ANY)
TESTING_ENTRY(Testsome, count, requests, REQUESTS, SOME)
TESTING_ENTRY(Request_get_status, 1, &request, (MPI_Request, request), ONE)

#if HAS_MPI_4_1
#if defined(MPICH) && MPICH_NUMVERSION < 40302000 /* its array is not constant */
#define KEPT_REQUESTS REQUESTS
#else
#define KEPT_REQUESTS (int, count), (const MPI_Request *, requests)
#endif
TESTING_ENTRY(Request_get_status_all, count, requests, KEPT_REQUESTS, ALL)
TESTING_ENTRY(Request_get_status_any, count, requests, KEPT_REQUESTS, ANY)
TESTING_ENTRY(Request_get_status_some, count, requests, KEPT_REQUESTS, SOME)
#endif
