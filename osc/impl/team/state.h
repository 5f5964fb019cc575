/* osc/impl/team/state.h: the state of the teams. All of it is under the job's lock. */
#ifndef OSC_IMPL_TEAM_STATE_H
#define OSC_IMPL_TEAM_STATE_H

#include "osc/impl/core/job.h"

/* The team's members follow. */
typedef struct osc__team_state {
    osc_team team;
    uint64_t id;       /* the same on every member, and never used again */
    osc_status broken; /* how a collective call failed, leaving the members out of step */
    size_t run_ahead;  /* broadcast since the members last met, in bytes */
    uint64_t duplicates;
    osc__list link;
} osc__team_state;

typedef struct osc__team_layer {
    osc_team *world;
    osc__list all;
    uint32_t named;     /* how many ids this rank has made up */
    osc__list *inboxes; /* by world rank: its collective messages, in the order of arrival */
} osc__team_layer;

#endif
