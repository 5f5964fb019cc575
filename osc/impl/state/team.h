/* osc/impl/state/team.h: the state of a team. */
#ifndef OSC_IMPL_STATE_TEAM_H
#define OSC_IMPL_STATE_TEAM_H

#include "osc/base/list.h"
#include "osc/impl/state/engine.h"

typedef struct osc__job osc__job;

typedef struct osc__group {
    int rank, size;
    int *members; /* their ranks in the world */
} osc__group;

/* Its members follow it. */
struct osc_team {
    const osc__engine *engine;
    osc__job *job;
    osc__group group;
    uint64_t id;       /* the same on every member, and never used again */
    osc_status broken; /* how a collective call failed, leaving the members out of step */
    size_t run_ahead;  /* broadcast since the members last met, in bytes */
    osc__list link;
};

#endif
