/* mpi/teams.c: makes a communicator's team on first use, and keeps it in an attribute. */
#include "mpi/teams.h"

#include "mpi/errors.h"
#include "mpi/job.h"

#include <stdlib.h>

static int team_keyval;
static MPI_Group world_group;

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

static int drop_team(MPI_Comm comm, int keyval, void *team, void *context)
{
    (void)comm, (void)keyval, (void)context;
    return job.world != NULL ? class_of(osc_team_free(team)) : MPI_SUCCESS;
}

void start_teams(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop_team, &team_keyval, NULL);
    PMPI_Comm_group(MPI_COMM_WORLD, &world_group);
}

/* Threads may make teams of the same ranks at once, so the first member hands out a fresh tag. */
static uint64_t agree_on_tag(MPI_Comm comm)
{
    static uint64_t tags;
    uint64_t tag = __atomic_add_fetch(&tags, 1, __ATOMIC_RELAXED);

    PMPI_Bcast(&tag, 1, MPI_UINT64_T, 0, comm);
    return tag;
}

static int make_team(MPI_Comm comm, osc_team **team)
{
    MPI_Group group;
    rank_list members;

    PMPI_Comm_group(comm, &group);
    const int error = rank_list_make(group, world_group, &members);
    PMPI_Group_free(&group);
    if (error == MPI_ERR_GROUP)
        return FAILURE(MPI_ERR_COMM, "the communicator has processes from outside MPI_COMM_WORLD, "
                                     "which the bridge cannot reach");
    TRY(error);
    const osc_status status =
        osc_team_create(job.world, members.ranks, members.count, agree_on_tag(comm), team);
    rank_list_free(&members);
    TRY(class_of(status));
    return PMPI_Comm_set_attr(comm, team_keyval, *team);
}

int team_of(MPI_Comm comm, osc_team **team)
{
    int is_inter, is_known;

    if (job.world == NULL)
        return FAILURE(MPI_ERR_OTHER, "the bridge runs only between MPI_Init and MPI_Finalize");
    *team = job.world;
    if (comm == MPI_COMM_WORLD)
        return MPI_SUCCESS;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        return FAILURE(MPI_ERR_COMM, "a window needs an intracommunicator");
    PMPI_Comm_get_attr(comm, team_keyval, team, &is_known);
    return is_known ? MPI_SUCCESS : make_team(comm, team);
}
