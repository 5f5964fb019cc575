/* mpi/requests.c: a pending operation is a generalized request, which the bridge completes when the
 * program waits for it or tests it. */
#include "mpi/requests.h"

#include "mpi/errors.h"
#include "mpi/handle_map.h"
#include "mpi/state.h"

#include <stdlib.h>

typedef struct pending_request {
    osc_request *osc;
    const char *call;
    int error;
} pending_request;

static handle_map pending;

static int describe(void *context, MPI_Status *status)
{
    const pending_request *record = context;

    PMPI_Status_set_elements(status, MPI_BYTE, 0);
    PMPI_Status_set_cancelled(status, false);
    status->MPI_SOURCE = MPI_ANY_SOURCE;
    status->MPI_TAG = MPI_ANY_TAG;
    return status->MPI_ERROR = record->error;
}

static int release(void *context)
{
    free(context);
    return MPI_SUCCESS;
}

/* A one-sided operation cannot be cancelled, so it goes on. */
static int ignore_cancel(void *context, int is_complete)
{
    (void)context, (void)is_complete;
    return MPI_SUCCESS;
}

/* The host raises a generalized request's error as one that has no communicator. */
static void complete(MPI_Request request, pending_request *record, osc_status status)
{
    record->error = class_of(status);
    if (status != OSC_OK)
        explain_if_fatal(MPI_COMM_NULL, record->call);
    handle_remove(&pending, KEY(request), record);
    count_add(&bridge.pending_requests, -1);
    PMPI_Grequest_complete(request);
}

int wrap_request(const char *call, osc_request *osc, MPI_Request *request)
{
    pending_request *record = osc != NULL ? malloc(sizeof *record) : NULL;

    if (record == NULL) { /* with no memory to track the operation, finish it now */
        TRY(class_of(osc_request_wait(&osc)));
        return PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, bridge.self.comm, request);
    }
    *record = (pending_request){osc, call, MPI_SUCCESS};
    if (PMPI_Grequest_start(describe, release, ignore_cancel, record, request) != MPI_SUCCESS) {
        (void)osc_request_wait(&osc);
        free(record);
        return FAILURE(MPI_ERR_OTHER, "the host MPI gives no handle for another request");
    }
    count_add(&bridge.pending_requests, 1);
    if (!handle_add(&pending, KEY(*request), record))
        complete(*request, record, osc_request_wait(&record->osc));
    return MPI_SUCCESS;
}

static bool may_hold_own(const MPI_Request *requests)
{
    return requests != NULL && !count_is_zero(&bridge.pending_requests);
}

bool test_own_requests(int count, const MPI_Request *requests)
{
    bool are_all_done = true;

    for (int i = 0; i < count && may_hold_own(requests); i++) {
        pending_request *record = handle_find(&pending, KEY(requests[i]));
        bool is_done = false;

        if (record == NULL)
            continue;
        const osc_status status = osc_request_test(&record->osc, &is_done);
        if (is_done || status != OSC_OK)
            complete(requests[i], record, status);
        else
            are_all_done = false;
    }
    return are_all_done;
}

void finish_own_requests(int count, const MPI_Request *requests)
{
    for (int i = 0; i < count && may_hold_own(requests); i++) {
        pending_request *record = handle_find(&pending, KEY(requests[i]));

        if (record != NULL)
            complete(requests[i], record, osc_request_wait(&record->osc));
    }
}
