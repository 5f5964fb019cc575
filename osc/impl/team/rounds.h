/* osc/impl/team/rounds.h: runs a team's collective calls in order, round by round, for whichever
 * thread polls. Blocking calls and requests differ only in who waits. */
#ifndef OSC_IMPL_TEAM_ROUNDS_H
#define OSC_IMPL_TEAM_ROUNDS_H

#include "osc/impl/team/patterns.h"

/* Nothing holds back the root of a broadcast, or a leaf of a reduction. So once rounds of that sort
 * weigh this much, the members meet. */
enum { OSC__MOST_RUN_AHEAD = 8 << 20, OSC__LEAST_ROUND_WEIGHT = 32 << 10 };

static inline size_t osc__round_weight(size_t bytes)
{
    return osc__min(bytes, (size_t)OSC__FRAGMENTS_AHEAD * OSC__FAR_FRAGMENT) +
           OSC__LEAST_ROUND_WEIGHT;
}

static inline osc__collective *osc__team_first_call(const osc__team_state *team)
{
    return OSC__ITEM(team->calls.next, osc__collective, link);
}

/* A member that cannot play its part has no way to say so, but to leave the job. */
OSC__COLD void osc__collective_lack_memory(osc__collective *collective)
{
    osc__collective_fail(collective, OSC_ERR_NO_MEMORY, collective->team->group.rank);
    if (collective->team->group.size > 1)
        osc__peer_disconnect_for_memory(
            osc__group_next_peer(collective->team->job, &collective->team->group));
}

OSC__ONE_COPY void osc__round_plan(osc__schedule *schedule)
{
    osc__collective *collective = schedule->collective;
    osc__team_state *team = schedule->team->state;

    schedule->first = schedule->end = schedule->steps;
    schedule->unit = 1;
    schedule->unpack = NULL;
    schedule->lacks_memory = schedule->may_offer = false;
    if (OSC__UNLIKELY(collective->is_one_way && team->run_ahead > OSC__MOST_RUN_AHEAD)) {
        osc__plan_meeting(schedule);
        team->run_ahead = 0;
    } else {
        collective->plan(schedule, collective);
        team->run_ahead =
            collective->is_one_way ? team->run_ahead + osc__round_weight(schedule->part_bytes) : 0;
    }
    if (OSC__UNLIKELY(schedule->lacks_memory))
        osc__collective_lack_memory(collective);
}

/* Lets messages find the team's first call, once its first round is planned. */
static inline void osc__team_run(osc__team_state *team, osc__schedule *schedule)
{
    osc__team_layer *teams = team->team.job->teams;

    teams->spare = NULL;
    team->schedule = schedule;
    osc__list_append(&teams->running, &schedule->link);
    osc__schedule_claim_messages(schedule);
}

static inline void osc__schedule_begin(osc__schedule *schedule, osc__collective *collective,
                                       bool may_spin)
{
    schedule->team = collective->team;
    schedule->collective = collective;
    schedule->may_spin = may_spin;
    osc__round_plan(schedule);
    schedule->may_spin = false;
}

static inline void osc__team_begin_call(osc__team_state *team)
{
    osc__team_layer *teams = team->team.job->teams;
    osc__schedule *schedule = teams->spare != NULL ? teams->spare : osc__schedule_new();

    if (schedule == NULL) {
        osc__collective_lack_memory(osc__team_first_call(team));
        return;
    }
    osc__schedule_begin(schedule, osc__team_first_call(team), false);
    osc__team_run(team, schedule);
}

static inline void osc__team_end_call(osc__team_state *team)
{
    osc__team_layer *teams = team->team.job->teams;
    osc__collective *collective = osc__team_first_call(team);

    if (team->schedule != NULL) {
        osc__list_remove(&team->schedule->link);
        if (teams->spare == NULL)
            teams->spare = team->schedule;
        else
            osc__schedule_delete(team->schedule);
        team->schedule = NULL;
    }
    osc__list_remove(&collective->link);
    osc__list_append(&teams->finished, &collective->link);
    collective->request.completion.pending = 0;
}

/* Ends every unfinished call with the first one's fault. */
OSC__COLD void osc__team_abandon_calls(osc__team_state *team)
{
    const osc__collective_fault fault = osc__team_first_call(team)->fault;

    team->broken = fault.status;
    if (team->schedule != NULL && fault.status == OSC_ERR_ARG && !fault.is_misfit)
        osc__schedule_announce_mismatch(team->schedule, fault.rank);
    if (team->schedule != NULL)
        osc__schedule_cancel(team->schedule);
    while (!osc__list_alone(&team->calls)) {
        osc__team_first_call(team)->fault = fault;
        osc__team_end_call(team);
    }
}

static inline void osc__round_end(osc__team_state *team)
{
    osc__schedule *schedule = team->schedule;

    if (schedule->unpack != NULL)
        schedule->unpack(schedule);
    team->round++;
    if (schedule->collective->is_planned) {
        osc__team_end_call(team);
        return;
    }
    osc__round_plan(schedule);
    osc__schedule_claim_messages(schedule);
}

/* One turn for the team's first call. True if it got anywhere. */
static inline bool osc__team_turn(osc__team_state *team)
{
    const osc__collective *collective = osc__team_first_call(team);

    if (team->schedule == NULL)
        osc__team_begin_call(team);
    osc__schedule *schedule = team->schedule;
    if (schedule == NULL || osc__collective_is_stopped(collective)) {
        if (schedule != NULL && osc__schedule_is_lending(schedule))
            return false;
        osc__team_abandon_calls(team);
        return true;
    }
    const bool moved = osc__schedule_advance(schedule);
    if (schedule->first == schedule->end) {
        osc__round_end(team);
        return true;
    }
    if (!moved && schedule->first->peer != NULL)
        osc__peer_watch(schedule->first->peer);
    if (!moved && OSC__UNLIKELY(team->team.job->deaths > 0))
        osc__schedule_check_deaths(schedule);
    return moved || osc__collective_is_stopped(collective);
}

OSC__ONE_COPY bool osc__team_advance(osc__task *task)
{
    osc__team_state *team = OSC__ITEM(task, osc__team_state, task);
    const bool moved = !osc__list_alone(&team->calls) && osc__team_turn(team);

    osc__job_set_retry(team->team.job, task, !osc__list_alone(&team->calls));
    return moved;
}

/* Queues the call, and sends what it can. */
static inline void osc__collective_start(osc__collective *collective)
{
    osc__team_state *team = collective->team->state;

    collective->request.completion.pending = 1;
    osc__list_append(&team->calls, &collective->link);
    (void)osc__team_advance(&team->task);
}

enum { OSC__ROUNDS_PER_POLL = 32 };

/* Begins a blocking call on an idle team. True if that was all of it. Messages must not overtake
 * those in the inbox; and some rounds leave theirs to a poll, which serves the other peers too. */
static inline bool osc__collective_try_at_once(osc__collective *collective)
{
    osc__team_state *team = collective->team->state;
    const osc__job *job = team->team.job;
    osc__schedule *schedule = job->teams->spare;

    if (schedule == NULL || !osc__list_alone(&team->calls) || !osc__list_alone(&job->teams->inbox))
        return false;
    osc__schedule_begin(schedule, collective,
                        team->round % OSC__ROUNDS_PER_POLL != 0 && !job->waiting.is_crowded);
    if (schedule->first == schedule->end && collective->is_planned && schedule->unpack == NULL &&
        collective->fault.status == OSC_OK) {
        team->round++;
        return true;
    }
    osc__team_run(team, schedule);
    return false;
}

#endif
