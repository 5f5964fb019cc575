/* mpi/transfer.c: checks an operation's arguments, translates them, and hands them to osc. */
#include "mpi/transfer.h"

#include "mpi/datatypes.h"
#include "mpi/errors.h"
#include "mpi/progress.h"
#include "mpi/recipe.h"
#include "mpi/requests.h"
#include "mpi/state.h"
#include "mpi/windows.h"

/* MPI_BOTTOM is NULL in both hosts, as osc wants it. */
static int read_buffer(const char *role, const buffer *given, osc_local_buffer *out)
{
    const datatype *type;

    *out = osc_local(given->base, 0, OSC_BYTE);
    if (given->count < 0)
        return FAILURE(MPI_ERR_COUNT, "the %s count is %lld", role, (long long)given->count);
    if (given->count == 0)
        return MPI_SUCCESS;
    TRY(datatype_of(given->type, &type));
    *out = osc_local(given->base, (size_t)given->count, type->osc);
    return MPI_SUCCESS;
}

static int read_op(const transfer *order, osc_op *op)
{
    if (order->kind == PUT || order->kind == GET)
        return MPI_SUCCESS;
    if (!find_op(order->op, op))
        return FAILURE(MPI_ERR_OP, "an accumulate takes only predefined operations");
    if (*op == OSC_NO_OP && order->kind == ACCUMULATE)
        return FAILURE(MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch");
    return MPI_SUCCESS;
}

/* In a dynamic window it is an address, which may have its top bit set. */
static int check_disp(const window *record, MPI_Aint disp)
{
    if (disp >= 0 || record->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return MPI_SUCCESS;
    return FAILURE(MPI_ERR_DISP, "the displacement is %td", (ptrdiff_t)disp);
}

/* osc knows nothing of MPI's names, and takes a type that it lacks for bytes. */
int accumulate_class(MPI_Datatype type, osc_status status)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length;

    if (status != OSC_ERR_OP || !is_predefined(type))
        return class_of(status);
    PMPI_Type_get_name(type, name, &length);
    return FAILURE(MPI_ERR_OP, "the operation is not defined for %s", name);
}

static int issue(const transfer *order, const window *record, osc_request **request)
{
    osc_local_buffer origin = osc_local(NULL, 0, OSC_BYTE), result = origin, shape;
    osc_op op = OSC_REPLACE;

    TRY(read_op(order, &op));
    if (op != OSC_NO_OP)
        TRY(read_buffer("origin", &order->origin, &origin));
    TRY(read_buffer("result", &order->result, &result));
    TRY(read_buffer("target", &order->target, &shape));
    if (order->rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    TRY(check_disp(record, order->disp));
    count_operation();

    const osc_remote_buffer target =
        osc_remote(order->rank, (size_t)order->disp, shape.count, shape.type);
    switch (order->kind) {
    case PUT:
        return class_of(osc_put_typed(record->osc, target, origin, request));
    case GET:
        return class_of(osc_get_typed(record->osc, target, origin, request));
    case ACCUMULATE:
        return accumulate_class(order->target.type,
                                osc_accumulate_typed(record->osc, target, origin, op, request));
    default:
        return accumulate_class(
            order->target.type,
            osc_get_accumulate_typed(record->osc, target, origin, result, op, request));
    }
}

static int issue_with_request(const transfer *order, const window *record)
{
    osc_request *request = NULL;

    if (order->request == NULL)
        return FAILURE(MPI_ERR_ARG, "the address for the request is NULL");
    *order->request = MPI_REQUEST_NULL;
    count_poll(); /* with requests, a loop that polls needs no flush */
    TRY(issue(order, record, &request));
    return wrap_request(order->call, request, order->request);
}

int run_transfer(const transfer *order)
{
    const window *record = window_of(order->win);

    if (record == NULL)
        return raise_no_window(order->call);
    return raise_on_window(order->win, order->call,
                           order->wants_request ? issue_with_request(order, record)
                                                : issue(order, record, NULL));
}

static int check_swap(const window *record, MPI_Datatype handle, MPI_Aint disp,
                      const datatype **type)
{
    TRY(datatype_of(handle, type));
    if (!(*type)->compares)
        return FAILURE(
            MPI_ERR_TYPE,
            "the datatype is not a predefined integer, logical or byte of up to 8 bytes");
    return check_disp(record, disp);
}

int run_compare_and_swap(const char *call, const void *desired, const void *expected, void *old,
                         MPI_Datatype type, int rank, MPI_Aint disp, MPI_Win win)
{
    const window *record = window_of(win);
    const datatype *element;

    if (record == NULL)
        return raise_no_window(call);
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    TRY(raise_on_window(win, call, check_swap(record, type, disp, &element)));
    count_operation();
    return conclude(win, call,
                    osc_compare_and_swap(record->osc, rank, (size_t)disp, expected, desired, old,
                                         element->osc));
}
