/* mpi/teams.h: osc's teams and lists of ranks, for MPI's communicators and groups. */
#ifndef OSC_MPI_TEAMS_H
#define OSC_MPI_TEAMS_H

#include "mpi/host.h"

enum { SHORT_RANK_LIST = 32 };

typedef struct rank_list {
    int *ranks;
    size_t count;
    int room[2 * SHORT_RANK_LIST]; /* spares a short list the heap */
} rank_list;

void start_teams(void);

/* Collective the first time. The team lasts as long as the communicator. */
int team_of(MPI_Comm comm, osc_team **team);

/* The ranks that the members of `group` have in `whole`. After a failure there is nothing to free.
 */
int rank_list_make(MPI_Group group, MPI_Group whole, rank_list *list);
void rank_list_free(rank_list *list);

#endif
