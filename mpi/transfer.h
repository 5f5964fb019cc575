/* mpi/transfer.h: any one-sided operation, with all its checks. */
#ifndef OSC_MPI_TRANSFER_H
#define OSC_MPI_TRANSFER_H

#include "mpi/host.h"

typedef enum transfer_kind { PUT, GET, ACCUMULATE, GET_ACCUMULATE } transfer_kind;

typedef struct buffer {
    const void *base; /* unused for the target */
    MPI_Count count;
    MPI_Datatype type;
} buffer;

typedef struct transfer {
    const char *call;
    transfer_kind kind;
    buffer origin, result, target;
    int rank;
    MPI_Aint disp;
    MPI_Op op;
    MPI_Win win;
    bool wants_request;
    MPI_Request *request;
} transfer;

/* False for an operation that is not predefined. The commonest come first. */
INLINE bool find_op(MPI_Op op, osc_op *out)
{
#define MATCH(name) (op == MPI_##name && (*out = OSC_##name, true))
    return LIKELY(MATCH(SUM)) || MATCH(REPLACE) || MATCH(NO_OP) || MATCH(BXOR) || MATCH(BOR) ||
           MATCH(BAND) || MATCH(MAX) || MATCH(MIN) || MATCH(PROD) || MATCH(LAND) || MATCH(LOR) ||
           MATCH(LXOR) || MATCH(MAXLOC) || MATCH(MINLOC);
#undef MATCH
}

/* As class_of, for an accumulate on `type`. */
int accumulate_class(MPI_Datatype type, osc_status status);

/* Both raise their own errors. */
int run_transfer(const transfer *order);
int run_compare_and_swap(const char *call, const void *desired, const void *expected, void *old,
                         MPI_Datatype type, int rank, MPI_Aint disp, MPI_Win win);

#endif
