/* fortran/teams.c: the teams of the module osc, and their collective calls. */
#include "fortran/arguments.h"

int osc__f_rank(osc_team *const *team)
{
    return osc_rank(*team);
}

int osc__f_size(osc_team *const *team)
{
    return osc_size(*team);
}

bool osc__f_rank_failed(osc_team *const *team, int rank)
{
    return osc_rank_failed(*team, rank);
}

void osc__f_team_split(osc_team *const *parent, int color, int key, osc_team **team, int *status)
{
    osc__f_return(status, osc_team_split(*parent, color, key, team));
}

void osc__f_team_split_host(osc_team *const *parent, osc_team **team, int *status)
{
    osc__f_return(status, osc_team_split_host(*parent, team));
}

void osc__f_team_free(osc_team **team, int *status)
{
    const osc_status result = osc_team_free(*team);

    if (osc__f_has_freed(result))
        *team = NULL;
    osc__f_return(status, result);
}

void osc__f_barrier(osc_team *const *team, int *status)
{
    osc__f_return(status, osc_barrier(*team));
}

/* `to` must have `times` the elements of `from`, of the same type. */
static osc_status match(const char *call, array *from, array *to, int times, size_t *count)
{
    size_t room;

    if (!osc__f_count(from, count) || !osc__f_count(to, &room))
        return osc__f_refuse(call, OSC_ERR_ARG, OSC__F_ASSUMED_SIZE);
    if (!osc__f_is_block(from) || !osc__f_is_block(to))
        return osc__f_refuse(call, OSC_ERR_ARG, "the arrays must be contiguous");
    if (from->type != to->type || from->elem_len != to->elem_len)
        return osc__f_refuse(call, OSC_ERR_TYPE, "the arrays differ in type or kind");
    if (room != *count * (size_t)times)
        return osc__f_refuse(call, OSC_ERR_ARG, "the result has the wrong size");
    return OSC_OK;
}

void osc__f_broadcast(osc_team *const *team, int root, array *data, int *status)
{
    size_t count;
    osc_status result = match("osc_broadcast", data, data, 1, &count);

    if (result == OSC_OK)
        result = osc_broadcast(*team, root, data->base_addr, count * data->elem_len);
    osc__f_return(status, result);
}

void osc__f_allgather(osc_team *const *team, array *mine, array *all, int *status)
{
    size_t count;
    osc_status result = match("osc_allgather", mine, all, osc_size(*team), &count);

    if (result == OSC_OK)
        result = osc_allgather(*team, mine->base_addr, all->base_addr, count * mine->elem_len);
    osc__f_return(status, result);
}

void osc__f_alltoall(osc_team *const *team, array *from, array *to, int *status)
{
    const size_t ranks = *team != NULL ? (size_t)osc_size(*team) : 1;
    size_t count;
    osc_status result = match("osc_alltoall", from, to, 1, &count);

    if (result == OSC_OK && count % ranks != 0)
        result =
            osc__f_refuse("osc_alltoall", OSC_ERR_ARG, "the size is no multiple of the team's");
    if (result == OSC_OK)
        result = osc_alltoall(*team, from->base_addr, to->base_addr, count / ranks * to->elem_len);
    osc__f_return(status, result);
}

static osc_status match_numbers(const char *call, array *mine, array *combined, size_t *count)
{
    if (osc__f_element(mine) == NULL)
        return osc__f_refuse(call, OSC_ERR_TYPE, OSC__F_NOT_NUMBERS);
    return match(call, mine, combined, 1, count);
}

#define REDUCTION(name)                                                                            \
    void osc__f_##name(osc_team *const *team, array *mine, array *combined, osc_op op,             \
                       int *status)                                                                \
    {                                                                                              \
        size_t count;                                                                              \
        osc_status result = match_numbers("osc_" #name, mine, combined, &count);                   \
                                                                                                   \
        if (result == OSC_OK)                                                                      \
            result = osc_##name(*team, mine->base_addr, combined->base_addr, count,                \
                                osc__f_element(mine), op);                                         \
        osc__f_return(status, result);                                                             \
    }

REDUCTION(allreduce)
REDUCTION(scan)
REDUCTION(exscan)

void osc__f_reduce(osc_team *const *team, int root, array *mine, array *combined, osc_op op,
                   int *status)
{
    size_t count;
    osc_status result = match_numbers("osc_reduce", mine, combined, &count);

    if (result == OSC_OK)
        result = osc_reduce(*team, root, mine->base_addr, combined->base_addr, count,
                            osc__f_element(mine), op);
    osc__f_return(status, result);
}
