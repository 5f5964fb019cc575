/* mpi/teams.c: makes a communicator's team on first use, and keeps it in an attribute. */
#include "mpi/teams.h"

#include "mpi/errors.h"
#include "mpi/rank_list.h"

#include <stdlib.h>
#include <sys/random.h>

static int team_keyval;

static int drop_team(MPI_Comm comm, int keyval, void *attribute, void *context)
{
    const team dropped = *(team *)attribute;

    (void)comm, (void)keyval, (void)context;
    free(attribute);
    if (dropped.job->world == NULL || dropped.osc == dropped.job->world)
        return MPI_SUCCESS;
    return class_of(osc_team_free(dropped.osc));
}

int start_teams(void)
{
    return PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop_team, &team_keyval, NULL);
}

static int list_members(MPI_Comm comm, MPI_Group whole, rank_list *members)
{
    MPI_Group group;

    PMPI_Comm_group(comm, &group);
    const int error = rank_list_make(group, whole, members);
    PMPI_Group_free(&group);
    return error;
}

/* Spawned processes may have no bridge, and end at a time of their own. */
static int check_in_world(MPI_Comm comm)
{
    MPI_Group world;
    rank_list members;

    if (!bridge.has_world)
        return MPI_SUCCESS;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    const int error = list_members(comm, world, &members);
    PMPI_Group_free(&world);
    if (error == MPI_ERR_GROUP)
        return FAILURE(MPI_ERR_COMM, "the communicator has processes from outside MPI_COMM_WORLD, "
                                     "which the bridge cannot reach");
    TRY(error);
    rank_list_free(&members);
    return MPI_SUCCESS;
}

/* The first job that has all of the communicator's processes, and their ranks in it; or NULL. */
static job *find_job(MPI_Comm comm, rank_list *members)
{
    for (job *each = job_at(&jobs); each != NULL; each = job_at(&each->next)) {
        if (each->group != MPI_GROUP_NULL && each->threads == bridge.threads &&
            list_members(comm, each->group, members) == MPI_SUCCESS)
            return each;
    }
    return NULL;
}

/* The largest of each field over all members. */
typedef struct agreement {
    int64_t job_id, negated_job_id; /* 0 from a member that has found none */
    int64_t fresh_id;               /* for the new team or job */
    int64_t failed;
} agreement;

/* Members may find different jobs, if another thread is just starting one. */
static int agree(MPI_Comm comm, const job *found, bool has_failed, agreement *all)
{
    const int64_t id = found != NULL ? (int64_t)found->id : 0;
    uint64_t random = 0;

    has_failed |= getrandom(&random, sizeof random, 0) != (ssize_t)sizeof random;
    *all = (agreement){id, -id, (int64_t)(random >> 1 | 1), has_failed};
    if (PMPI_Allreduce(MPI_IN_PLACE, all, sizeof *all / sizeof(int64_t), MPI_INT64_T, MPI_MAX,
                       comm) != MPI_SUCCESS)
        return FAILURE(MPI_ERR_OTHER, "the host MPI cannot reach the communicator's processes");
    return all->failed ? NO_MEMORY("a team, on some rank") : MPI_SUCCESS;
}

static int form(MPI_Comm comm, job *found, const rank_list *members, team *out)
{
    agreement all;

    TRY(agree(comm, found, out == NULL, &all));
    if (out == NULL)
        return NO_MEMORY("a team");
    if (found != NULL && all.job_id == -all.negated_job_id) {
        out->job = found;
        return class_of(osc_team_create(found->world, members->ranks, members->count,
                                        (uint64_t)all.fresh_id, &out->osc));
    }
    TRY(start_job(comm, (uint64_t)all.fresh_id, &out->job));
    out->osc = out->job->world;
    return MPI_SUCCESS;
}

static int make_team(MPI_Comm comm, team *out)
{
    rank_list members;

    TRY(check_in_world(comm));
    job *found = find_job(comm, &members);
    team *made = malloc(sizeof *made);
    const int error = form(comm, found, &members, made);

    if (found != NULL)
        rank_list_free(&members);
    if (error != MPI_SUCCESS) {
        free(made);
        return error;
    }
    *out = *made;
    return PMPI_Comm_set_attr(comm, team_keyval, made);
}

int team_of(MPI_Comm comm, team *out)
{
    const team *known;
    int is_inter, is_known;

    if (bridge.self.comm == MPI_COMM_NULL)
        return FAILURE(MPI_ERR_OTHER, "MPI is not running, or a tool has started it behind the "
                                      "bridge's back: preload that tool ahead of the bridge");
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        return FAILURE(MPI_ERR_COMM, "a window needs an intracommunicator");
    PMPI_Comm_get_attr(comm, team_keyval, &known, &is_known);
    if (!is_known)
        return make_team(comm, out);
    *out = *known;
    return MPI_SUCCESS;
}
