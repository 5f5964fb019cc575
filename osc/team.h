/* osc/team.h: teams of ranks, and collective calls on them. All members make a team's collective
 * calls in the same order. */
#ifndef OSC_TEAM_H
#define OSC_TEAM_H

#include "osc/impl/inline/handles.h"

/* This rank's number in the team, from 0; -1 if `team` is NULL. */
OSC__API int osc_rank(const osc_team *team)
{
    return team != NULL ? team->group.rank : -1;
}

/* The number of ranks in the team; 0 if `team` is NULL. */
OSC__API int osc_size(const osc_team *team)
{
    return team != NULL ? team->group.size : 0;
}

/* Whether `rank` is known to have died or become unreachable. False for no such rank. */
OSC__API bool osc_rank_failed(const osc_team *team, int rank)
{
    bool failed = false;

    if (team != NULL && osc__group_has(&team->group, rank))
        (void)OSC__TO_ENGINE(team, rank_failed, team, rank, &failed);
    return failed;
}

/* Collective. Ranks that give the same `color` form a team, ordered by `key` and then by their rank
 * in `parent`. A negative color gives *team == NULL. */
OSC__API osc_status osc_team_split(osc_team *parent, int color, int key, osc_team **team)
{
    return OSC__TO_ENGINE(parent, team_split, parent, color, key, team);
}

/* Collective. Ranks that can share memory form a team, in the order of `parent`. */
OSC__API osc_status osc_team_split_host(osc_team *parent, osc_team **team)
{
    return OSC__TO_ENGINE(parent, team_split_host, parent, team);
}

/* Makes a team of the listed ranks of `parent`, in that order. Collective over them alone, so it
 * works when other ranks have died. They give the same tag; calls that may overlap in time and
 * members use different tags. */
OSC__API osc_status osc_team_create(osc_team *parent, const int *ranks, size_t count, uint64_t tag,
                                    osc_team **team)
{
    return OSC__TO_ENGINE(parent, team_create, parent, ranks, count, tag, team);
}

/* Frees a team other than the world, without waiting for its members. Its windows stay usable. */
OSC__API osc_status osc_team_free(osc_team *team)
{
    return OSC__TO_ENGINE(team, team_free, team);
}

/* Returns once every member has called it. Completes no one-sided operation. */
OSC__API osc_status osc_barrier(osc_team *team)
{
    return OSC__TO_ENGINE(team, barrier, team);
}

/* Copies `data` from `root` to every other member. */
OSC__API osc_status osc_broadcast(osc_team *team, int root, void *data, size_t bytes)
{
    return OSC__TO_ENGINE(team, broadcast, team, root, data, bytes);
}

/* Fills `all` with every member's `mine`, in rank order. `mine` may lie in `all`. */
OSC__API osc_status osc_allgather(osc_team *team, const void *mine, void *all, size_t bytes_each)
{
    return OSC__TO_ENGINE(team, allgather, team, mine, all, bytes_each);
}

/* Combines the members' elements, and gives each member the same bits. `result` may be `mine`;
 * with a type that has gaps, it must otherwise share no element with it. OSC_REPLACE and OSC_NO_OP
 * are OSC_ERR_OP. */
OSC__API osc_status osc_allreduce(osc_team *team, const void *mine, void *result, size_t count,
                                  osc_type type, osc_op op)
{
    return OSC__TO_ENGINE(team, allreduce, team, mine, result, count, type, (unsigned)op);
}

/* As osc_allreduce, but only `root` gets the result; the others may give NULL for it. */
OSC__API osc_status osc_reduce(osc_team *team, int root, const void *mine, void *result,
                               size_t count, osc_type type, osc_op op)
{
    return OSC__TO_ENGINE(team, reduce_to_root, team, root, mine, result, count, type,
                          (unsigned)op);
}

/* Combines the elements of ranks 0 to this one. `result` may be `mine`. */
OSC__API osc_status osc_scan(osc_team *team, const void *mine, void *result, size_t count,
                             osc_type type, osc_op op)
{
    return OSC__TO_ENGINE(team, scan, team, mine, result, count, type, (unsigned)op, true);
}

/* As osc_scan, without this rank's own elements. Rank 0's `result` is left alone. */
OSC__API osc_status osc_exscan(osc_team *team, const void *mine, void *result, size_t count,
                               osc_type type, osc_op op)
{
    return OSC__TO_ENGINE(team, scan, team, mine, result, count, type, (unsigned)op, false);
}

/* As osc_allgather, where rank r gives bytes[r] bytes. The blocks are packed with no gaps. */
OSC__API osc_status osc_allgatherv(osc_team *team, const void *mine, void *all, const size_t *bytes)
{
    return OSC__TO_ENGINE(team, allgatherv, team, mine, all, bytes);
}

/* Block r of `from` goes to rank r, and block r of `to` comes from it. `to` may be `from`. */
OSC__API osc_status osc_alltoall(osc_team *team, const void *from, void *to, size_t bytes_each)
{
    return OSC__TO_ENGINE(team, alltoall, team, from, to, bytes_each);
}

/* As osc_alltoall, with packed blocks of any size, 0 included. OSC_ERR_ARG on a rank whose
 * to_bytes[r] is not what rank r sends it; nothing is then written outside its blocks, and the team
 * stays usable. */
OSC__API osc_status osc_alltoallv(osc_team *team, const void *from, const size_t *from_bytes,
                                  void *to, const size_t *to_bytes)
{
    return OSC__TO_ENGINE(team, alltoallv, team, from, from_bytes, to, to_bytes);
}

/* Starts a barrier and returns at once; the osc_request_* calls finish it. It counts in the team's
 * order of collective calls, several may be under way, and they advance while the program computes.
 */
OSC__API osc_status osc_ibarrier(osc_team *team, osc_request **request)
{
    return OSC__TO_ENGINE(team, ibarrier, team, request);
}

/* Starts an allreduce, in the same way. The buffers are in use until the request is complete. */
OSC__API osc_status osc_iallreduce(osc_team *team, const void *mine, void *result, size_t count,
                                   osc_type type, osc_op op, osc_request **request)
{
    return OSC__TO_ENGINE(team, iallreduce, team, mine, result, count, type, (unsigned)op, request);
}

#endif
