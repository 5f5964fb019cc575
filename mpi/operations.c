/* mpi/operations.c: the entries of the one-sided operations.
 *
 * An operation is plain if it has the same known datatype and count on every side, and no argument
 * that needs a closer look. It goes straight to osc's inline paths; mpi/transfer.c takes the rest.
 */
#include "mpi/datatypes.h"
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/state.h"
#include "mpi/transfer.h"
#include "mpi/windows.h"

#include <limits.h>

typedef struct plain {
    osc_win *win;
    const datatype *type;
    size_t count, disp;
} plain;

INLINE bool matches(buffer local, buffer target)
{
    return LIKELY(local.type == target.type) && LIKELY(local.count == target.count);
}

INLINE bool find_plain(MPI_Win win, int rank, MPI_Aint disp, buffer target, plain *out)
{
    /* MPI_PROC_NULL is negative, and a size from a count of 32 bits cannot overflow. */
    if (!LIKELY((rank | disp) >= 0) || !LIKELY(target.count > 0 && target.count <= INT_MAX))
        return false;
    const window *record = window_of(win);
    if (!LIKELY(record != NULL))
        return false;
    *out = (plain){record->osc, known_datatype(target.type), (size_t)target.count, (size_t)disp};
    return LIKELY(out->type != NULL);
}

INLINE osc_status copy(transfer_kind kind, const plain *to, int rank, const void *local,
                       size_t bytes)
{
    return kind == PUT ? osc_put(to->win, rank, to->disp, local, bytes)
                       : osc_get(to->win, rank, to->disp, (void *)local, bytes);
}

INLINE osc_status update(transfer_kind kind, const plain *to, int rank, const void *operand,
                         const void *old, size_t count, osc_type type, osc_op op)
{
    return kind == ACCUMULATE
               ? osc_accumulate(to->win, rank, to->disp, operand, count, type, op)
               : osc_get_accumulate(to->win, rank, to->disp, operand, (void *)old, count, type, op);
}

/* osc's paths fold to a few instructions when they see constants, so the commonest operations, on
 * one word, get copies of their own. */
INLINE osc_status run_plain(transfer_kind kind, const plain *to, int rank, const void *local,
                            const void *old, osc_op op)
{
    const size_t bytes = to->count * to->type->block_bytes;
    const osc_type type = to->type->osc;

    count_operation();
    if (kind == PUT || kind == GET)
        return LIKELY(bytes == sizeof(uint64_t)) ? copy(kind, to, rank, local, sizeof(uint64_t))
                                                 : copy(kind, to, rank, local, bytes);
    if (to->count == 1 && op == OSC_SUM && type == OSC_INT64)
        return update(kind, to, rank, local, old, 1, OSC_INT64, OSC_SUM);
    if (to->count == 1 && op == OSC_SUM && type == OSC_INT32)
        return update(kind, to, rank, local, old, 1, OSC_INT32, OSC_SUM);
    if (to->count == 1 && op == OSC_SUM && type == OSC_DOUBLE)
        return update(kind, to, rank, local, old, 1, OSC_DOUBLE, OSC_SUM);
    return update(kind, to, rank, local, old, to->count, type, op);
}

INLINE bool is_plain(const transfer *order, plain *to, osc_op *op)
{
    if (order->wants_request ||
        !find_plain(order->win, order->rank, order->disp, order->target, to))
        return false;
    if (order->kind == PUT || order->kind == GET)
        return matches(order->origin, order->target) && LIKELY(to->type->block_bytes != 0);
    if (!find_op(order->op, op))
        return false;
    if (order->kind == ACCUMULATE)
        return matches(order->origin, order->target) && *op != OSC_NO_OP;
    return matches(order->result, order->target) &&
           (*op == OSC_NO_OP || matches(order->origin, order->target));
}

INLINE int operate(transfer order)
{
    osc_op op = OSC_REPLACE;
    plain to;

    if (LIKELY(is_plain(&order, &to, &op))) {
        const osc_status status =
            run_plain(order.kind, &to, order.rank, order.origin.base, order.result.base, op);

        if (order.kind == PUT || order.kind == GET || LIKELY(status == OSC_OK))
            return conclude(order.win, order.call, status);
        return raise_on_window(order.win, order.call, accumulate_class(order.target.type, status));
    }
    /* Only the copy has its address taken, so a plain operation stays in registers. */
    const transfer unusual = order;
    return run_transfer(&unusual);
}

/* The parameters that the entries share, and the fields of a transfer that they fill. */
#define LOCAL(role, pointer, count_type)                                                           \
    (pointer, role), (count_type, role##_count), (MPI_Datatype, role##_type)
#define TARGET(count_type)                                                                         \
    (int, rank), (MPI_Aint, disp), (count_type, target_count), (MPI_Datatype, target_type)
#define FIELDS(which)                                                                              \
    .call = __func__, .kind = which, .origin = {origin, origin_count, origin_type},                \
    .target = {NULL, target_count, target_type}, .rank = rank, .disp = disp, .win = win
#define RESULT_FIELD .result = {result, result_count, result_type}

/* An operation and its request form. The last arguments are its parameters before the window. */
#define OPERATION(name, request_name, fields, ...)                                                 \
    ENTRY(name, __VA_ARGS__, (MPI_Win, win))                                                       \
    {                                                                                              \
        return operate((transfer){fields});                                                        \
    }                                                                                              \
    ENTRY(request_name, __VA_ARGS__, (MPI_Win, win), (MPI_Request *, request))                     \
    {                                                                                              \
        return operate((transfer){fields, .wants_request = true, .request = request});             \
    }
#define ACCUMULATE_FIELDS FIELDS(ACCUMULATE), .op = op
#define GET_ACCUMULATE_FIELDS FIELDS(GET_ACCUMULATE), RESULT_FIELD, .op = op

#define OPERATIONS(suffix, count_type)                                                             \
    OPERATION(Put##suffix, Rput##suffix, FIELDS(PUT), LOCAL(origin, const void *, count_type),     \
              TARGET(count_type))                                                                  \
    OPERATION(Get##suffix, Rget##suffix, FIELDS(GET), LOCAL(origin, void *, count_type),           \
              TARGET(count_type))                                                                  \
    OPERATION(Accumulate##suffix, Raccumulate##suffix, ACCUMULATE_FIELDS,                          \
              LOCAL(origin, const void *, count_type), TARGET(count_type), (MPI_Op, op))           \
    OPERATION(Get_accumulate##suffix, Rget_accumulate##suffix, GET_ACCUMULATE_FIELDS,              \
              LOCAL(origin, const void *, count_type), LOCAL(result, void *, count_type),          \
              TARGET(count_type), (MPI_Op, op))

OPERATIONS(, int)
#if MPI_VERSION >= 4
OPERATIONS(_c, MPI_Count)
#endif

ENTRY(Fetch_and_op, (const void *, operand), (void *, old), (MPI_Datatype, type), (int, rank),
      (MPI_Aint, disp), (MPI_Op, op), (MPI_Win, win))
{
    return operate((transfer){.call = __func__,
                              .kind = GET_ACCUMULATE,
                              .origin = {operand, 1, type},
                              .result = {old, 1, type},
                              .target = {NULL, 1, type},
                              .rank = rank,
                              .disp = disp,
                              .op = op,
                              .win = win});
}

INLINE osc_status swap_plain(const plain *to, int rank, const void *expected, const void *desired,
                             void *old)
{
    const osc_type type = to->type->osc;

    count_operation();
    if (type == OSC_INT64)
        return osc_compare_and_swap(to->win, rank, to->disp, expected, desired, old, OSC_INT64);
    if (type == OSC_INT32)
        return osc_compare_and_swap(to->win, rank, to->disp, expected, desired, old, OSC_INT32);
    return osc_compare_and_swap(to->win, rank, to->disp, expected, desired, old, type);
}

ENTRY(Compare_and_swap, (const void *, desired), (const void *, expected), (void *, old),
      (MPI_Datatype, type), (int, rank), (MPI_Aint, disp), (MPI_Win, win))
{
    plain to;

    if (LIKELY(find_plain(win, rank, disp, (buffer){NULL, 1, type}, &to) && to.type->compares))
        return conclude(win, __func__, swap_plain(&to, rank, expected, desired, old));
    return run_compare_and_swap(__func__, desired, expected, old, type, rank, disp, win);
}
