/* osc/impl/team/planning.h: adds steps to a round. A short step that has none unfinished before it
 * runs there and then, so most short calls between neighbours are over once they are planned. */
#ifndef OSC_IMPL_TEAM_PLANNING_H
#define OSC_IMPL_TEAM_PLANNING_H

#include "osc/impl/team/steps.h"

/* Takes the next part of the call's data, of at most `most` bytes, for this round. */
static inline void osc__schedule_take_part(osc__schedule *schedule, size_t total, size_t most)
{
    osc__collective *collective = schedule->collective;

    schedule->part_start = collective->done;
    schedule->part_bytes = osc__min(total - collective->done, most);
    collective->done += schedule->part_bytes;
    collective->is_planned = collective->done == total;
}

/* Watches one ring for a moment, and takes its next message if that is all that the step awaits.
 * Anything else is left to a poll. */
static inline void osc__step_spin(osc__schedule *schedule, osc__schedule_step *step)
{
    const osc__collective_header awaited = osc__step_header(schedule, step, OSC__LAST_FRAGMENT);
    osc__peer *peer = step->peer;
    const char *message;
    size_t bytes;

    if (peer->reader.ring == NULL || peer->broken || peer->is_disconnected)
        return;
    for (int turn = 0; (message = osc__ring_peek(&peer->reader, &bytes)) == NULL; turn++) {
        if (turn == OSC__STORE_SPINS)
            return;
        osc__cpu_relax();
    }
    if (bytes != sizeof awaited + step->bytes || memcmp(message, &awaited, sizeof awaited) != 0)
        return;
    osc__step_use(schedule, step, (uintptr_t)message + sizeof awaited, step->bytes);
    osc__ring_consume(&peer->reader, bytes);
    step->has_last = step->is_finished = true;
}

static inline void osc__step_run_at_once(osc__schedule *schedule, osc__schedule_step *step)
{
    if (step->kind == OSC__SEND_STEP)
        (void)osc__step_advance_send(schedule, step);
    else if (step->kind == OSC__LOCAL_STEP)
        (void)osc__step_advance_locally(schedule, step);
    else if (schedule->may_spin)
        osc__step_spin(schedule, step);
    if (step->is_finished)
        schedule->first++;
}

OSC__ONE_COPY void osc__schedule_add(osc__schedule *schedule, osc__step_kind kind, int rank,
                                     uintptr_t to, uintptr_t left, uintptr_t right, size_t bytes)
{
    const osc_team *team = schedule->team;
    osc__schedule_step *step = schedule->end++;

    step->kind = kind;
    step->rank = rank;
    step->peer = kind != OSC__LOCAL_STEP ? osc__group_peer(team->job, &team->group, rank) : NULL;
    step->to = to;
    step->left = left;
    step->right = right;
    step->bytes = bytes;
    step->done = step->retired = step->offered = 0;
    step->may_offer = bytes >= OSC__SHORTEST_OFFER && schedule->may_offer;
    step->tag = 0;
    step->has_last = step->is_finished = step->has_lent = false;
    step->credit = OSC__FRAGMENTS_AHEAD;
    step->completion.pending = 0;
    step->completion.parent = NULL;
    osc__list_init(&step->kept);
    for (const osc__schedule_step *earlier = schedule->steps; earlier < step; earlier++)
        if (earlier->kind == kind && earlier->rank == rank)
            step->tag++;
    if (step == schedule->first && bytes <= OSC__NEAR_FRAGMENT && !schedule->lacks_memory)
        osc__step_run_at_once(schedule, step);
}

static inline void osc__plan_send(osc__schedule *schedule, int rank, uintptr_t from, size_t bytes)
{
    osc__schedule_add(schedule, OSC__SEND_STEP, rank, 0, from, 0, bytes);
}

static inline void osc__plan_receive(osc__schedule *schedule, int rank, uintptr_t to, size_t bytes)
{
    osc__schedule_add(schedule, OSC__RECEIVE_STEP, rank, to, 0, 0, bytes);
}

/* Either operand is 0, for what `rank` sends. */
static inline void osc__plan_merge(osc__schedule *schedule, int rank, uintptr_t to, uintptr_t left,
                                   uintptr_t right, size_t bytes)
{
    osc__schedule_add(schedule, OSC__RECEIVE_STEP, rank, to, left, right, bytes);
}

static inline void osc__plan_combine(osc__schedule *schedule, uintptr_t to, uintptr_t left,
                                     uintptr_t right, size_t bytes)
{
    osc__schedule_add(schedule, OSC__LOCAL_STEP, -1, to, left, right, bytes);
}

static inline void osc__plan_copy(osc__schedule *schedule, uintptr_t to, uintptr_t from,
                                  size_t bytes)
{
    if (to != from && bytes > 0)
        osc__plan_combine(schedule, to, from, 0, bytes);
}

#endif
