/* osc/impl/team/state.h: the state of the teams and of their calls. All of it is under the job's
 * lock. */
#ifndef OSC_IMPL_TEAM_STATE_H
#define OSC_IMPL_TEAM_STATE_H

#include "osc/base/hash.h"
#include "osc/impl/core/plan.h"

typedef struct osc__schedule osc__schedule;

typedef struct osc__seat {
    uint32_t host;
    int rank;
} osc__seat;

/* A team's members, sorted by host. Hosts are numbered in the order of their lowest ranks. */
typedef struct osc__hosts {
    int count;
    bool are_interleaved; /* so that seats are not in the order of ranks */
    osc__seat *seats;
    int *seat_of; /* by rank */
    int *starts;  /* by host, its first seat; then the team's size */
} osc__hosts;

/* The arrays of `hosts` and the team's members follow, unless it shares those of `origin`. */
typedef struct osc__team_state {
    osc_team team;
    osc__hosts hosts;
    uint64_t id;       /* the same on every member, and never used again */
    uint32_t round;    /* the one under way, or the next; all members count alike */
    osc_status broken; /* how a collective call failed, leaving the members out of step */
    size_t run_ahead;  /* what one-way calls may have left unread since the members last met */
    osc__list calls;   /* unfinished, in order; only the first runs */
    osc__schedule *schedule; /* while one runs */
    osc__task task;          /* which advances it */
    uint64_t duplicates;
    size_t holders; /* its owner, its requests, and the teams that share its arrays */
    struct osc__team_state *origin;
    osc__list link;
} osc__team_state;

/* Why a collective call has failed. */
typedef struct osc__collective_fault {
    osc_status status;
    int rank;
    bool is_misfit; /* a block from `rank` had the wrong size, which leaves the team in step */
    size_t sent, expected;
} osc__collective_fault;

/* One collective call, as a series of rounds. */
typedef struct osc__collective {
    osc_request request; /* its peer is NULL */
    osc__list link;
    osc_team *team;
    uint32_t signature; /* of the call and its arguments, on which the members must agree */
    bool is_one_way;    /* some members can finish before others have begun */
    bool may_lend;      /* it outlasts UCX's use of its buffers, whatever happens */
    bool is_planned;    /* to its last round */
    osc__collective_fault fault;
    void (*plan)(osc__schedule *schedule, struct osc__collective *collective); /* the next round */

    /* The rest is for `plan`. */
    uintptr_t mine, result;
    size_t bytes, done;
    const size_t *from_bytes, *to_bytes;
    int root;
    osc_type type;
    unsigned op;
    void (*pattern)(osc__schedule *schedule, uintptr_t mine, uintptr_t result, size_t bytes);
} osc__collective;

typedef struct osc__team_layer {
    osc_team *world;
    osc__list all;
    uint32_t named;       /* how many ids this rank has made up */
    osc__list running;    /* schedules */
    osc__schedule *spare; /* or NULL */
    osc__list inbox;      /* messages for rounds that have not begun, in the order of arrival */
    osc__pool fragments;
    osc__list finished; /* calls whose outcome has not been taken */
} osc__team_layer;

#endif
