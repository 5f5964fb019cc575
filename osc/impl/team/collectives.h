/* osc/impl/team/collectives.h: barrier, broadcast, allgather and allreduce, each in a logarithmic
 * number of steps, and the agreement by which one member's failure becomes everyone's. */
#ifndef OSC_IMPL_TEAM_COLLECTIVES_H
#define OSC_IMPL_TEAM_COLLECTIVES_H

#include "osc/impl/core/checks.h"
#include "osc/impl/datatype/copy.h"
#include "osc/impl/datatype/handle.h"
#include "osc/impl/team/messages.h"

enum { OSC__BARRIER, OSC__BROADCAST, OSC__ALLGATHER, OSC__ALLREDUCE };

enum {
    OSC__REDUCTION_BYTES = 16 << 10, /* at a time */
    OSC__MOST_RUN_AHEAD = 1 << 20,   /* bytes that a root broadcasts before it waits for the rest */
    OSC__COLLECTIVE_MESSAGE_OVERHEAD = 1 << 10
};

static inline uint64_t osc__mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static inline osc_status osc__collective_begin(osc__collective *collective, osc__call *call,
                                               osc_team *team, unsigned kind, uint64_t bytes,
                                               uint64_t detail)
{
    collective->call = call;
    collective->team = team;
    collective->signature = (uint32_t)osc__mix(osc__mix(osc__mix(1, kind), bytes), detail);
    osc__hold(call);
    OSC__TRY(osc__check_members(call, &team->group, 0));
    if (team->state->broken == OSC_OK)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_SYNC,
                       "an earlier collective call on this team failed (%s), so it can only be "
                       "freed",
                       osc_status_string(team->state->broken));
}

static inline osc_status osc__collective_end(osc_team *team, osc_status status)
{
    team->state->broken = status;
    return status;
}

static inline osc__wrapped osc__whole(void *base, size_t bytes)
{
    const osc__wrapped buffer = {(char *)base, bytes, 0};
    return buffer;
}

static inline osc__source osc__only(int rank)
{
    const osc__source source = {rank, 1, 1};
    return source;
}

/* Each step doubles the blocks that a rank holds, counting up from its own. */
static inline osc_status osc__disseminate(const osc__collective *collective, void *all, size_t each)
{
    const osc__group *group = &collective->team->group;
    osc__wrapped out = osc__whole(all, each * (size_t)group->size), in = out;

    out.offset = each * (size_t)group->rank;
    for (long long held = 1; held < group->size; held *= 2) {
        const size_t blocks = osc__min((size_t)held, (size_t)(group->size - held));
        const osc__source from = {osc__rank_plus(group, group->rank, held), (int)blocks, 1};

        in.offset = each * (size_t)from.rank;
        OSC__TRY(osc__exchange(collective, osc__rank_plus(group, group->rank, -held), out, from, in,
                               blocks * each));
    }
    collective->team->state->run_ahead = 0;
    return OSC_OK;
}

static inline osc_status osc__barrier(osc__call *call, osc_team *team)
{
    osc__collective collective;

    OSC__TRY(osc__collective_begin(&collective, call, team, OSC__BARRIER, 0, 0));
    return osc__collective_end(team, osc__disseminate(&collective, NULL, 0));
}

OSC__ONE_COPY osc_status osc__allgather(osc__call *call, osc_team *team, const void *mine,
                                        void *all, size_t each)
{
    osc__collective collective;

    if (each > 0 && (mine == NULL || all == NULL))
        return OSC__REFUSE(call, OSC_ERR_ARG, "`%s` is NULL", mine == NULL ? "mine" : "all");
    if (each > (size_t)PTRDIFF_MAX / (size_t)team->group.size)
        return OSC__REFUSE(call, OSC_ERR_LIMIT, "%d times %zu bytes is over PTRDIFF_MAX",
                           team->group.size, each);
    OSC__TRY(osc__collective_begin(&collective, call, team, OSC__ALLGATHER, each, 0));
    if (each > 0)
        memmove((char *)all + each * (size_t)team->group.rank, mine, each);
    return osc__collective_end(team, osc__disseminate(&collective, all, each));
}

/* A binomial tree. */
static inline osc_status osc__fan_out(const osc__collective *collective, int root, void *data,
                                      size_t bytes)
{
    osc_team *team = collective->team;
    const osc__group *group = &team->group;
    const osc__wrapped buffer = osc__whole(data, bytes);
    const int place = osc__rank_plus(group, group->rank, -root);

    for (long long reached = 1; reached < group->size; reached *= 2) {
        const bool sends = place < reached && place + reached < group->size;
        const bool receives = place >= reached && place < 2 * reached;

        OSC__TRY(osc__exchange(
            collective, sends ? osc__rank_plus(group, group->rank, reached) : -1, buffer,
            osc__only(receives ? osc__rank_plus(group, group->rank, -reached) : -1), buffer,
            bytes));
    }
    team->state->run_ahead +=
        osc__min(bytes, OSC__UNACKNOWLEDGED_BYTES) + OSC__COLLECTIVE_MESSAGE_OVERHEAD;
    return team->state->run_ahead > OSC__MOST_RUN_AHEAD ? osc__disseminate(collective, NULL, 0)
                                                        : OSC_OK;
}

static inline osc_status osc__broadcast(osc__call *call, osc_team *team, int root, void *data,
                                        size_t bytes)
{
    osc__collective collective;

    OSC__TRY(osc__check_rank(call, &team->group, root));
    if (bytes > 0 && data == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`data` is NULL");
    OSC__TRY(osc__collective_begin(&collective, call, team, OSC__BROADCAST, bytes, (uint64_t)root));
    return osc__collective_end(team, osc__fan_out(&collective, root, data, bytes));
}

/* Packed elements on their way to being reduced over a team. */
typedef struct osc__reduction {
    unsigned element, op;
    size_t bytes;
    char *ours, *theirs;
} osc__reduction;

/* The lower rank's values always come first, so that all ranks get the same bits. */
static inline osc_status osc__reduce_with(const osc__collective *collective,
                                          osc__reduction *reduction, osc__source from, bool sends)
{
    const osc_team *team = collective->team;
    const size_t bytes = reduction->bytes;

    OSC__TRY(osc__exchange(collective, sends ? from.rank : -1, osc__whole(reduction->ours, bytes),
                           from, osc__whole(reduction->theirs, bytes), bytes));
    if (from.rank < team->group.rank) {
        char *lower = reduction->theirs;

        reduction->theirs = reduction->ours;
        reduction->ours = lower;
    }
    osc__reduce(&team->job->kernels, reduction->element, reduction->op, reduction->ours,
                reduction->theirs, bytes / osc__element_bytes(reduction->element));
    return OSC_OK;
}

/* Recursive doubling among a power of two of ranks; each other rank has one of them stand in. */
static inline osc_status osc__reduce_over_team(const osc__collective *collective,
                                               osc__reduction *reduction)
{
    const osc__group *group = &collective->team->group;
    const int me = group->rank, core = 1 << (31 - __builtin_clz((unsigned)group->size));
    const bool stands_in = me < group->size - core;
    osc__wrapped ours = osc__whole(reduction->ours, reduction->bytes);

    if (me >= core) {
        const osc__source all = {me - core, group->size, 1};
        return osc__exchange(collective, me - core, ours, all, ours, reduction->bytes);
    }
    if (stands_in)
        OSC__TRY(osc__reduce_with(collective, reduction, osc__only(me + core), false));
    for (int bit = 1; bit < core; bit *= 2) {
        const bool speaks_alone = bit == 1 && (me ^ bit) >= group->size - core;
        const osc__source from = {me ^ bit, speaks_alone ? 1 : group->size, 1};

        OSC__TRY(osc__reduce_with(collective, reduction, from, true));
    }
    ours.base = reduction->ours;
    return osc__exchange(collective, stands_in ? me + core : -1, ours, osc__only(-1), ours,
                         reduction->bytes);
}

static inline osc_status osc__reduce_in_parts(const osc__collective *collective, const void *mine,
                                              void *result, const osc__layout *layout, size_t bytes,
                                              unsigned op)
{
    const size_t most =
        osc__whole_elements(OSC__REDUCTION_BYTES, osc__element_bytes(layout->element));
    char buffers[2][OSC__REDUCTION_BYTES];
    osc__cursor from, to;

    osc__cursor_open(&from, layout, (uintptr_t)mine);
    osc__cursor_open(&to, layout, (uintptr_t)result);
    while (bytes > 0) {
        osc__reduction part = {layout->element, op, osc__min(bytes, most), buffers[0], buffers[1]};

        osc__cursor_pack(&from, part.ours, part.bytes);
        OSC__TRY(osc__reduce_over_team(collective, &part));
        osc__cursor_unpack(&to, part.ours, part.bytes);
        bytes -= part.bytes;
    }
    return OSC_OK;
}

OSC__ONE_COPY osc_status osc__allreduce(osc__call *call, osc_team *team, const void *mine,
                                        void *result, size_t count, osc_type type, unsigned op)
{
    const osc__layout *layout = osc__layout_of(type);
    osc__collective collective;
    size_t bytes;

    if (layout == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`type` is NULL");
    if (op == OSC_REPLACE || op == OSC_NO_OP)
        return OSC__REFUSE(call, OSC_ERR_OP, "%s is only for accumulates", osc__op_name(op));
    if (__builtin_mul_overflow(count, layout->size, &bytes) || bytes > (size_t)PTRDIFF_MAX)
        return OSC__REFUSE(call, OSC_ERR_LIMIT, "%zu elements of %zu bytes are over PTRDIFF_MAX",
                           count, layout->size);
    if (layout->size == 0)
        return OSC_OK;
    OSC__TRY(osc__check_op(call, layout->element, op));
    if (count == 0)
        return OSC_OK;
    if (mine == NULL || result == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`%s` is NULL", mine == NULL ? "mine" : "result");
    OSC__TRY(osc__collective_begin(&collective, call, team, OSC__ALLREDUCE, bytes,
                                   layout->element * OSC__OP_END + op));
    return osc__collective_end(team,
                               osc__reduce_in_parts(&collective, mine, result, layout, bytes, op));
}

/* Gives every member the status and the cause of the lowest member that has failed, if any has. */
OSC__ONE_COPY osc_status osc__team_agree(osc__call *call, osc_team *team, osc_status status)
{
    const uint64_t mine = status != OSC_OK ? (uint64_t)team->group.rank << 8 | status : UINT64_MAX;
    uint64_t first = UINT64_MAX;
    osc__cause theirs;

    memset(&theirs, 0, sizeof theirs);
    if (status != OSC_OK)
        memcpy(theirs.text, call->cause.text, strlen(call->cause.text));
    OSC__TRY(osc__allreduce(call, team, &mine, &first, 1, OSC_UINT64, OSC_MIN));
    if (first == UINT64_MAX)
        return status;
    const int culprit = (int)(first >> 8);
    OSC__TRY(osc__broadcast(call, team, culprit, &theirs, sizeof theirs));
    if (status != OSC_OK)
        return status;
    return OSC__REFUSE(call, (osc_status)(first & 0xff), "on rank %d: %.370s", culprit,
                       theirs.text);
}

#endif
