/* mpi/rank_list.c: translates a group's members. */
#include "mpi/rank_list.h"

#include "mpi/errors.h"

#include <stdlib.h>

void rank_list_free(rank_list *list)
{
    if (list->ranks != list->room)
        free(list->ranks);
}

int rank_list_make(MPI_Group group, MPI_Group whole, rank_list *list)
{
    int size;

    if (group == MPI_GROUP_NULL || PMPI_Group_size(group, &size) != MPI_SUCCESS)
        return FAILURE(MPI_ERR_GROUP, "the group is null or freed");
    list->count = (size_t)size;
    list->ranks = size <= SHORT_RANK_LIST ? list->room : calloc(2 * list->count, sizeof(int));
    if (list->ranks == NULL)
        return NO_MEMORY("a list of ranks");
    int *in_group = list->ranks + size;
    for (int i = 0; i < size; i++)
        in_group[i] = i;
    PMPI_Group_translate_ranks(group, size, in_group, whole, list->ranks);
    for (int i = 0; i < size; i++) {
        if (list->ranks[i] == MPI_UNDEFINED) {
            rank_list_free(list);
            return FAILURE(MPI_ERR_GROUP, "member %d of the group is not in the window", i);
        }
    }
    return MPI_SUCCESS;
}
