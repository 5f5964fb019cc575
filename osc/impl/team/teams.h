/* osc/impl/team/teams.h: makes and frees teams. */
#ifndef OSC_IMPL_TEAM_TEAMS_H
#define OSC_IMPL_TEAM_TEAMS_H

#include "osc/impl/team/collectives.h"

/* A team of no members yet, with room for `capacity`; NULL when memory has run out. */
OSC__ONE_COPY osc_team *osc__team_new(osc__job *job, size_t capacity)
{
    osc__team_state *state = (osc__team_state *)calloc(1, sizeof *state + capacity * sizeof(int) +
                                                              osc__hosts_bytes(capacity));

    if (state == NULL)
        return NULL;
    state->team.engine = &job->engine;
    state->team.job = job;
    state->team.group.members = (int *)(void *)(state + 1);
    state->team.state = state;
    state->holders = 1;
    osc__hosts_place(&state->hosts, state->team.group.members + capacity, capacity);
    osc__list_init(&state->calls);
    osc__task_init(&state->task, osc__team_advance);
    osc__list_append(&job->teams->all, &state->link);
    return &state->team;
}

/* `member` is a world rank. */
static inline void osc__team_enrol(osc_team *team, int member)
{
    if (member == team->job->transport.rank)
        team->group.rank = team->group.size;
    team->group.members[team->group.size++] = member;
}

/* A team of the same members, with its own order of calls, which may outlive `parent`. It sends
 * nothing, yet counts among the parent's collective calls. Needs the job's lock. NULL when memory
 * has run out, and then it counts all the same. */
static inline osc_team *osc__team_duplicate(osc_team *parent)
{
    const uint64_t id = osc__mix(osc__mix(2, parent->state->id), ++parent->state->duplicates);
    osc_team *team = osc__team_new(parent->job, 0);

    if (team == NULL)
        return NULL;
    team->state->id = id | (uint64_t)1 << 63;
    team->group = parent->group;
    team->state->hosts = parent->state->hosts;
    team->state->origin = parent->state;
    parent->state->holders++;
    return team;
}

/* An id that no team has had. The world's is 0, and the top bit marks a derived one. */
static inline uint64_t osc__fresh_team_id(osc__job *job)
{
    return (uint64_t)job->transport.rank << 32 | ++job->teams->named;
}

typedef struct osc__split_entry {
    uint64_t color, id;
    int64_t key, rank;
} osc__split_entry;

static inline int osc__split_entry_compare(const void *left, const void *right)
{
    const osc__split_entry *a = (const osc__split_entry *)left,
                           *b = (const osc__split_entry *)right;

    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->rank > b->rank) - (a->rank < b->rank);
}

static inline void osc__team_select(osc_team *team, const osc__group *parent,
                                    osc__split_entry *entries, uint64_t color)
{
    size_t count = 0;

    for (int rank = 0; rank < parent->size; rank++)
        if (entries[rank].color == color)
            entries[count++] = entries[rank];
    qsort(entries, count, sizeof *entries, osc__split_entry_compare);
    team->state->id = entries[0].id;
    for (size_t i = 0; i < count; i++)
        osc__team_enrol(team, parent->members[entries[i].rank]);
    osc__team_find_hosts(team);
}

/* Ranks of equal `color` form a team; UINT64_MAX joins none. */
static inline osc_status osc__team_partition(osc__call *call, osc_team *parent, uint64_t color,
                                             int key, osc_team **out)
{
    const size_t size = (size_t)parent->group.size;
    osc__split_entry *entries = (osc__split_entry *)calloc(size, sizeof *entries);
    osc_status status = OSC_OK;

    osc__hold(call);
    osc_team *team = osc__team_new(call->job, size);
    const osc__split_entry mine = {color, osc__fresh_team_id(call->job), key, parent->group.rank};
    if (out == NULL)
        status = OSC__REFUSE(call, OSC_ERR_ARG, "`team` is NULL: pass the address of a handle");
    else if (entries == NULL || team == NULL)
        status = OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a team of %zu ranks", size);
    const osc_status verdict = osc__team_agree(call, parent, status);
    status = osc__worse(status, verdict);
    if (status == OSC_OK)
        status = osc__allgather(call, parent, &mine, entries, sizeof mine);
    if (status == OSC_OK && color != UINT64_MAX) {
        osc__team_select(team, &parent->group, entries, color);
    } else {
        osc__team_release(team);
        team = NULL;
    }
    if (status == OSC_OK)
        *out = team;
    free(entries);
    return status;
}

static inline osc_status osc__team_split(osc__call *call, osc_team *parent, int color, int key,
                                         osc_team **out)
{
    return osc__team_partition(call, parent, color < 0 ? UINT64_MAX : (uint64_t)color, key, out);
}

static inline osc_status osc__team_split_host(osc__call *call, osc_team *parent, osc_team **out)
{
    const osc__peer *self = osc__group_peer(call->job, &parent->group, parent->group.rank);

    return osc__team_partition(call, parent, (uint64_t)self->host, 0, out);
}

static inline osc_status osc__check_member_list(osc__call *call, const osc__group *parent,
                                                const int *ranks, size_t count)
{
    osc__rank_set listed = {(uint64_t *)calloc(osc__rank_set_words(parent->size), sizeof(uint64_t)),
                            parent->size, 0};

    if (listed.words == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory to check the list of ranks");
    osc_status status = osc__read_ranks(call, parent, ranks, count, &listed);
    if (status == OSC_OK && !osc__rank_set_has(&listed, parent->rank))
        status =
            OSC__REFUSE(call, OSC_ERR_ARG,
                        "only members make this call, and rank %d is not in `ranks`", parent->rank);
    free(listed.words);
    return status;
}

/* The members meet under an id that they can all work out, and there choose a fresh one. */
static inline osc_status osc__team_from_list(osc__call *call, osc_team *parent, const int *ranks,
                                             size_t count, uint64_t tag, osc_team **out)
{
    if (out == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`team` is NULL: pass the address of a handle");
    OSC__TRY(osc__check_member_list(call, &parent->group, ranks, count));
    osc__hold(call);
    osc_team *team = osc__team_new(call->job, count);
    if (team == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a team of %zu ranks", count);
    team->state->id = osc__mix(osc__mix(1, parent->state->id), tag);
    for (size_t i = 0; i < count; i++) {
        osc__team_enrol(team, parent->group.members[ranks[i]]);
        team->state->id = osc__mix(team->state->id, (uint64_t)ranks[i]);
    }
    team->state->id |= (uint64_t)1 << 63;
    osc__team_find_hosts(team);
    uint64_t id = osc__fresh_team_id(call->job);
    const osc_status status = osc__allreduce(call, team, &id, &id, 1, OSC_UINT64, OSC_MAX);
    if (status != OSC_OK) {
        osc__team_release(team);
        return status;
    }
    team->state->id = id;
    *out = team;
    return OSC_OK;
}

/* Without memory for the team, a member has no way to tell the others. */
static inline osc_status osc__team_create(osc__call *call, osc_team *parent, const int *ranks,
                                          size_t count, uint64_t tag, osc_team **out)
{
    const osc_status status = osc__team_from_list(call, parent, ranks, count, tag, out);

    if (status != OSC_ERR_NO_MEMORY || count <= 1 || parent->group.size == 1)
        return status;
    return osc__leave_job(call, osc__group_next_peer(call->job, &parent->group));
}

/* Needs no other member, since no id is used again. */
static inline osc_status osc__team_free(osc__call *call, osc_team *team)
{
    if (team == call->job->teams->world)
        return OSC__REFUSE(call, OSC_ERR_ARG, "the world cannot be freed: call osc_finalize");
    osc__hold(call);
    osc__team_release(team);
    return OSC_OK;
}

/* Makes the world. False when memory has run out; the caller closes the layer either way. */
OSC__COLD bool osc__team_layer_open(osc__job *job)
{
    osc__team_layer *teams = (osc__team_layer *)calloc(1, sizeof *teams);

    if (teams == NULL)
        return false;
    job->teams = teams;
    osc__list_init(&teams->all);
    osc__list_init(&teams->running);
    osc__list_init(&teams->inbox);
    osc__list_init(&teams->finished);
    osc__pool_init(&teams->fragments, sizeof(osc__collective_message) + OSC__FAR_FRAGMENT,
                   OSC__FRAGMENTS_AHEAD);
    teams->spare = osc__schedule_new();
    teams->world = osc__team_new(job, (size_t)job->transport.size);
    if (teams->spare == NULL || teams->world == NULL)
        return false;
    for (int rank = 0; rank < job->transport.size; rank++)
        osc__team_enrol(teams->world, rank);
    osc__team_find_hosts(teams->world);
    return true;
}

/* Also frees the requests that the program has not finished. */
OSC__COLD void osc__team_layer_close(osc__job *job)
{
    osc__team_layer *teams = job->teams;

    if (teams == NULL)
        return;
    OSC__FOR_EACH (link, &teams->all)
        if (!osc__list_alone(&OSC__ITEM(link, osc__team_state, link)->calls))
            osc__team_abandon_calls(OSC__ITEM(link, osc__team_state, link));
    for (osc__list *link; (link = osc__list_pop(&teams->finished)) != NULL;)
        osc__collective_free(OSC__ITEM(link, osc__collective, link));
    for (osc__list *link; (link = osc__list_pop(&teams->all)) != NULL;)
        free(OSC__ITEM(link, osc__team_state, link));
    osc__drop_collective_messages(job);
    osc__pool_close(&teams->fragments);
    osc__schedule_delete(teams->spare);
    free(teams);
}

#endif
