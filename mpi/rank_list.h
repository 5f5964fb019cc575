/* mpi/rank_list.h: osc's lists of ranks, for MPI's groups. */
#ifndef OSC_MPI_RANK_LIST_H
#define OSC_MPI_RANK_LIST_H

#include "mpi/host.h"

enum { SHORT_RANK_LIST = 32 };

typedef struct rank_list {
    int *ranks;
    size_t count;
    int room[2 * SHORT_RANK_LIST]; /* spares a short list the heap */
} rank_list;

/* The ranks that the members of `group` have in `whole`; MPI_ERR_GROUP if one has none. After a
 * failure there is nothing to free. */
int rank_list_make(MPI_Group group, MPI_Group whole, rank_list *list);
void rank_list_free(rank_list *list);

#endif
