/* mpi/teams.h: osc's teams, for MPI's communicators. */
#ifndef OSC_MPI_TEAMS_H
#define OSC_MPI_TEAMS_H

#include "mpi/jobs.h"

typedef struct team {
    osc_team *osc;
    job *job;
} team;

int start_teams(void);

/* Collective the first time. The team lasts as long as the communicator. */
int team_of(MPI_Comm comm, team *out);

#endif
