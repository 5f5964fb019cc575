/* osc/impl/team/calls.h: what all collective calls share: how one is let in, how it is awaited or
 * becomes a request, and how its failure is put into words. */
#ifndef OSC_IMPL_TEAM_CALLS_H
#define OSC_IMPL_TEAM_CALLS_H

#include "osc/impl/team/rounds.h"

typedef enum osc__collective_kind {
    OSC__BARRIER,
    OSC__BROADCAST,
    OSC__ALLGATHER,
    OSC__ALLGATHERV,
    OSC__ALLTOALL,
    OSC__ALLTOALLV,
    OSC__ALLREDUCE,
    OSC__REDUCE, /* from here on they are one-way */
    OSC__SCAN,
    OSC__EXSCAN
} osc__collective_kind;

/* `detail` stands for the other arguments on which the members must agree. */
static inline void osc__collective_init(osc__collective *collective, osc_team *team,
                                        osc__collective_kind kind, size_t bytes, uint64_t detail)
{
    collective->team = team;
    collective->signature = (uint32_t)osc__mix(osc__mix(osc__mix(1, kind), bytes), detail);
    collective->is_one_way = kind == OSC__BROADCAST || kind > OSC__ALLREDUCE;
    collective->is_planned = false;
    collective->fault.status = OSC_OK;
    collective->bytes = bytes;
    collective->done = 0;
    collective->from_bytes = collective->to_bytes = NULL;
    collective->type = NULL;
}

static inline osc_status osc__check_buffer(osc__call *call, const void *buffer, size_t bytes,
                                           const char *name)
{
    if (bytes > 0 && buffer == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`%s` is NULL", name);
    return OSC_OK;
}

static inline osc_status osc__team_admit(osc__call *call, const osc_team *team)
{
    osc__hold(call);
    OSC__TRY(osc__check_members(call, &team->group, 0));
    if (team->state->broken == OSC_OK)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_SYNC,
                       "an earlier collective call on this team failed (%s), so it can only be "
                       "freed",
                       osc_status_string(team->state->broken));
}

OSC__COLD osc_status osc__explain_collective_fault(osc__call *call, const osc_team *team,
                                                   const osc__collective_fault *fault)
{
    if (fault->status == OSC_ERR_PEER_FAILED)
        return osc__refuse_dead(call, osc__group_peer(team->job, &team->group, fault->rank),
                                fault->rank);
    if (fault->status == OSC_ERR_NO_MEMORY && team->group.size > 1)
        return osc__leave_job(call, osc__group_next_peer(call->job, &team->group));
    if (fault->status == OSC_ERR_NO_MEMORY)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for the call's buffers");
    if (fault->is_misfit)
        return OSC__REFUSE(call, OSC_ERR_ARG, "rank %d sends %zu bytes, but to_bytes[%d] is %zu",
                           fault->rank, fault->sent, fault->rank, fault->expected);
    return OSC__REFUSE(call, OSC_ERR_ARG,
                       "rank %d is in another collective call, or gave other sizes: all members "
                       "must make the same calls in the same order",
                       fault->rank);
}

static inline osc_status osc__collective_outcome(osc__call *call, osc__collective *collective)
{
    osc__list_remove(&collective->link);
    if (OSC__LIKELY(collective->fault.status == OSC_OK))
        return OSC_OK;
    return osc__explain_collective_fault(call, collective->team, &collective->fault);
}

/* For a wait on the team's calls that has timed out. */
OSC__COLD osc_status osc__give_up_on_team(osc__call *call, const osc_team *team)
{
    const osc__schedule *schedule = team->state->schedule;
    const osc__schedule_step *step = schedule != NULL ? osc__schedule_awaited(schedule) : NULL;

    return OSC__REFUSE(call, OSC_ERR_TIMEOUT,
                       "timed out after %g s: every member must make this call, and it is waiting "
                       "for rank %d%s",
                       call->patience, step != NULL ? step->rank : team->group.rank,
                       team->group.size > 2 ? ", or for a rank that holds that one up" : "");
}

/* Requests that were made before the call go on. */
OSC__COLD osc_status osc__collective_give_up(osc__call *call, osc__collective *collective)
{
    osc__team_state *team = collective->team->state;
    const osc_status status = osc__give_up_on_team(call, collective->team);

    osc__collective_fail(collective, status, collective->team->group.rank);
    if (collective == osc__team_first_call(team))
        osc__team_abandon_calls(team);
    team->broken = status;
    osc__list_remove(&collective->link);
    return status;
}

/* UCX cannot be made to give a buffer back, so a call that may have to give up lends none. */
OSC__ONE_COPY osc_status osc__collective_run(osc__call *call, osc__collective *collective)
{
    OSC__TRY(osc__team_admit(call, collective->team));
    collective->may_lend = call->patience < 0 && call->job->settings.options.interrupted == NULL;
    call->has_polled = true; /* so that the progress thread does not go on watch */
    osc__send_gathered(call->job);
    if (osc__collective_try_at_once(collective))
        return OSC_OK;
    osc__collective_start(collective);
    while (collective->request.completion.pending > 0)
        if (!osc__pause(call) && collective->request.completion.pending > 0)
            return osc__collective_give_up(call, collective);
    return osc__collective_outcome(call, collective);
}

/* A call that fails leaves the handle NULL. */
static inline osc_status osc__clear_request(osc__call *call, osc_request **request)
{
    if (request == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`request` is NULL: pass the address of a handle");
    *request = NULL;
    return OSC_OK;
}

/* Starts a copy of `draft`, which holds on to the team and the type. */
OSC__ONE_COPY osc_status osc__collective_post(osc__call *call, const osc__collective *draft,
                                              osc_request **request)
{
    OSC__TRY(osc__team_admit(call, draft->team));
    osc__collective *collective = (osc__collective *)malloc(sizeof *collective);
    if (collective == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a request");
    *collective = *draft;
    memset(&collective->request, 0, sizeof collective->request);
    collective->request.engine = draft->team->engine;
    collective->request.job = call->job;
    collective->may_lend = true;
    collective->team->state->holders++;
    osc__type_hold(collective->type);
    osc__collective_start(collective);
    *request = &collective->request;
    return OSC_OK;
}

/* Lets go of a team, which may be NULL. Its last holder frees it. Needs the job's lock. */
OSC__ONE_COPY void osc__team_release(osc_team *team)
{
    osc__team_state *state = team != NULL ? team->state : NULL;

    while (state != NULL && --state->holders == 0) {
        osc__team_state *origin = state->origin;

        osc__job_set_retry(state->team.job, &state->task, false);
        osc__list_remove(&state->link);
        free(state);
        state = origin;
    }
}

static inline bool osc__request_is_collective(const osc_request *request)
{
    return request->peer == NULL;
}

static inline osc__collective *osc__collective_of(osc_request *request)
{
    return OSC__ITEM(request, osc__collective, request);
}

static inline void osc__collective_free(osc__collective *collective)
{
    osc__type_release(collective->type);
    osc__team_release(collective->team);
    free(collective);
}

/* For a wait on a request that has timed out, and can be repeated. */
static inline osc_status osc__collective_request_give_up(osc__call *call, osc_request *request)
{
    return osc__give_up_on_team(call, osc__collective_of(request)->team);
}

/* Frees a request that is complete, and says how it went. */
static inline osc_status osc__collective_request_end(osc__call *call, osc_request **handle)
{
    osc__collective *collective = osc__collective_of(*handle);
    const osc_status status = osc__collective_outcome(call, collective);

    osc__collective_free(collective);
    *handle = NULL;
    return status;
}

#endif
