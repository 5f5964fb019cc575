/* osc/impl/team/teams.h: makes and frees teams. */
#ifndef OSC_IMPL_TEAM_TEAMS_H
#define OSC_IMPL_TEAM_TEAMS_H

#include "osc/impl/team/collectives.h"

/* A team of no members yet, with room for `capacity`; NULL when memory has run out. */
static inline osc_team *osc__team_new(osc__job *job, size_t capacity)
{
    osc_team *team = (osc_team *)calloc(1, sizeof *team + capacity * sizeof(int));

    if (team == NULL)
        return NULL;
    team->engine = &job->engine;
    team->job = job;
    team->group.members = (int *)(void *)(team + 1);
    osc__list_append(&job->teams, &team->link);
    return team;
}

static inline void osc__team_delete(osc_team *team)
{
    if (team != NULL)
        osc__list_remove(&team->link);
    free(team);
}

/* `member` is a world rank. */
static inline void osc__team_enrol(osc_team *team, int member)
{
    if (member == team->job->transport.rank)
        team->group.rank = team->group.size;
    team->group.members[team->group.size++] = member;
}

/* An id that no team has had. The world's is 0, and the top bit marks a provisional one. */
static inline uint64_t osc__fresh_team_id(osc__job *job)
{
    return (uint64_t)job->transport.rank << 32 | ++job->teams_named;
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
    team->id = entries[0].id;
    for (size_t i = 0; i < count; i++)
        osc__team_enrol(team, parent->members[entries[i].rank]);
}

/* Ranks of equal `color` form a team; UINT64_MAX joins none. */
static inline osc_status osc__team_split(osc__call *call, osc_team *parent, uint64_t color, int key,
                                         osc_team **out)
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
        osc__team_delete(team);
        team = NULL;
    }
    if (status == OSC_OK)
        *out = team;
    free(entries);
    return status;
}

static inline osc_status osc__team_split_host(osc__call *call, osc_team *parent, osc_team **out)
{
    const osc__transport *transport = &call->job->transport;

    return osc__team_split(call, parent, transport->presences[transport->rank].host >> 1, 0, out);
}

/* Adds the listed ranks to an empty set, which stays empty if the list is bad. */
static inline osc_status osc__read_ranks(osc__call *call, const osc__group *group, const int *ranks,
                                         size_t count, osc__rank_set *set)
{
    osc_status status = OSC_OK;

    if (ranks == NULL && count > 0)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`ranks` is NULL, but `count` is %zu", count);
    for (size_t i = 0; i < count && status == OSC_OK; i++) {
        status = osc__check_rank(call, group, ranks[i]);
        if (status == OSC_OK && osc__rank_set_has(set, ranks[i]))
            status = OSC__REFUSE(call, OSC_ERR_ARG, "rank %d is listed twice", ranks[i]);
        if (status == OSC_OK)
            osc__rank_set_add(set, ranks[i]);
    }
    if (status != OSC_OK)
        osc__rank_set_clear(set);
    return status;
}

static inline osc_status osc__check_founders(osc__call *call, const osc__group *parent,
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
static inline osc_status osc__team_found(osc__call *call, osc_team *parent, const int *ranks,
                                         size_t count, uint64_t tag, osc_team **out)
{
    if (out == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`team` is NULL: pass the address of a handle");
    OSC__TRY(osc__check_founders(call, &parent->group, ranks, count));
    osc__hold(call);
    osc_team *team = osc__team_new(call->job, count);
    if (team == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a team of %zu ranks", count);
    team->id = osc__mix(osc__mix(1, parent->id), tag);
    for (size_t i = 0; i < count; i++) {
        osc__team_enrol(team, parent->group.members[ranks[i]]);
        team->id = osc__mix(team->id, (uint64_t)ranks[i]);
    }
    team->id |= (uint64_t)1 << 63;
    uint64_t id = osc__fresh_team_id(call->job);
    const osc_status status = osc__allreduce(call, team, &id, &id, 1, OSC_UINT64, OSC_MAX);
    if (status != OSC_OK) {
        osc__team_delete(team);
        return status;
    }
    team->id = id;
    *out = team;
    return OSC_OK;
}

/* Without memory for the team, a member has no way to tell the others. */
static inline osc_status osc__team_create(osc__call *call, osc_team *parent, const int *ranks,
                                          size_t count, uint64_t tag, osc_team **out)
{
    const osc__group *group = &parent->group;
    const osc_status status = osc__team_found(call, parent, ranks, count, tag, out);

    if (status != OSC_ERR_NO_MEMORY || count <= 1 || group->size == 1)
        return status;
    return osc__leave_job(call, osc__group_peer(call->job, group, (group->rank + 1) % group->size));
}

/* Needs no other member, since no id is used again. */
static inline osc_status osc__team_free(osc__call *call, osc_team *team)
{
    if (team == call->job->world)
        return OSC__REFUSE(call, OSC_ERR_ARG, "the world cannot be freed: call osc_finalize");
    osc__hold(call);
    osc__team_delete(team);
    return OSC_OK;
}

#endif
