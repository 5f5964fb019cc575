/* osc/impl/team/reductions.h: the collective calls that combine values, and the barrier. */
#ifndef OSC_IMPL_TEAM_REDUCTIONS_H
#define OSC_IMPL_TEAM_REDUCTIONS_H

#include "osc/impl/core/checks.h"
#include "osc/impl/team/calls.h"

static inline void osc__plan_barrier(osc__schedule *schedule, osc__collective *collective)
{
    osc__plan_meeting(schedule);
    collective->is_planned = true;
}

static inline void osc__barrier_init(osc__collective *collective, osc_team *team)
{
    osc__collective_init(collective, team, OSC__BARRIER, 0, 0);
    collective->plan = osc__plan_barrier;
}

static inline osc_status osc__barrier(osc__call *call, osc_team *team)
{
    osc__collective collective;

    osc__barrier_init(&collective, team);
    return osc__collective_run(call, &collective);
}

static inline osc_status osc__ibarrier(osc__call *call, osc_team *team, osc_request **request)
{
    osc__collective collective;

    OSC__TRY(osc__clear_request(call, request));
    osc__barrier_init(&collective, team);
    return osc__collective_post(call, &collective, request);
}

/* Up each host's tree, then up that of the hosts. */
static inline void osc__plan_reduce(osc__schedule *schedule, uintptr_t mine, uintptr_t result,
                                    size_t bytes)
{
    const int root = schedule->collective->root;
    const osc__circle host = osc__circle_of_host(schedule->team, root);
    const osc__circle leaders = osc__circle_of_leaders(schedule->team, root);
    const uintptr_t to =
        result != 0 ? result : osc__schedule_scratch(schedule, OSC__FOR_SUBTREE, bytes);

    mine = osc__plan_fan_in(schedule, &host, mine, to, bytes);
    if (host.me == 0)
        mine = osc__plan_fan_in(schedule, &leaders, mine, to, bytes);
    if (result != 0)
        osc__plan_copy(schedule, result, mine, bytes);
}

/* Returns where the combination of the earlier hosts' values will be, or 0 on the first host. */
static inline uintptr_t osc__plan_earlier_hosts(osc__schedule *schedule, const osc__circle *host,
                                                const osc__circle *leaders, uintptr_t mine,
                                                size_t bytes)
{
    const uintptr_t before = osc__schedule_scratch(schedule, OSC__FOR_EARLIER_HOSTS, bytes);

    if (leaders->me < leaders->count - 1)
        mine = osc__plan_fan_in(schedule, host, mine,
                                osc__schedule_scratch(schedule, OSC__FOR_SUBTREE, bytes), bytes);
    if (host->me == 0)
        osc__plan_doubling(schedule, leaders, mine, before, bytes);
    if (leaders->me == 0)
        return 0;
    osc__plan_fan_out(schedule, host, before, bytes);
    return before;
}

/* Returns where the combination of the lower ranks' values will be, or 0 on rank 0. A host can
 * speak with one value only if its ranks are consecutive. */
OSC__ONE_COPY uintptr_t osc__plan_lower_ranks(osc__schedule *schedule, uintptr_t mine, size_t bytes)
{
    const osc_team *team = schedule->team;
    const bool by_hosts = !team->state->hosts.are_interleaved;
    const osc__circle near = by_hosts ? osc__circle_of_host(team, 0) : osc__circle_of_all(team);
    const osc__circle leaders = osc__circle_of_leaders(team, 0);
    const uintptr_t before = osc__schedule_scratch(schedule, OSC__FOR_EARLIER_NEIGHBOURS, bytes);

    osc__plan_doubling(schedule, &near, mine, before, bytes);
    const uintptr_t far =
        by_hosts ? osc__plan_earlier_hosts(schedule, &near, &leaders, mine, bytes) : 0;
    if (near.me == 0)
        return far;
    if (far != 0)
        osc__plan_combine(schedule, before, far, before, bytes);
    return before;
}

/* Passing the value from rank to rank moves the fewest bytes. That is also quickest, once the value
 * is long enough to keep all ranks busy. */
static inline bool osc__scans_in_a_chain(const osc__schedule *schedule)
{
    const size_t size = (size_t)schedule->team->group.size;

    return size <= 2 || schedule->collective->bytes / size >= OSC__SHORT_VALUE;
}

static inline void osc__plan_scan(osc__schedule *schedule, uintptr_t mine, uintptr_t result,
                                  size_t bytes)
{
    const osc__group *group = &schedule->team->group;
    const bool is_chain = osc__scans_in_a_chain(schedule);
    const uintptr_t before = is_chain ? 0 : osc__plan_lower_ranks(schedule, mine, bytes);

    if (group->rank == 0)
        osc__plan_copy(schedule, result, mine, bytes);
    else if (is_chain)
        osc__plan_merge(schedule, group->rank - 1, result, 0, mine, bytes);
    else
        osc__plan_combine(schedule, result, before, mine, bytes);
    if (is_chain && group->rank < group->size - 1)
        osc__plan_send(schedule, group->rank + 1, result, bytes);
}

static inline void osc__plan_exscan_link(osc__schedule *schedule, uintptr_t mine, uintptr_t result,
                                         size_t bytes)
{
    const int rank = schedule->team->group.rank;
    const bool has_next = rank < schedule->team->group.size - 1;
    const bool passes_on = rank > 0 && has_next;
    const uintptr_t sum =
        passes_on ? osc__schedule_scratch(schedule, OSC__FOR_OPERAND, bytes) : mine;

    osc__plan_copy(schedule, sum, mine, bytes);
    if (rank > 0)
        osc__plan_receive(schedule, rank - 1, result, bytes);
    if (passes_on)
        osc__plan_combine(schedule, sum, sum, result, bytes);
    if (has_next)
        osc__plan_send(schedule, rank + 1, sum, bytes);
}

static inline void osc__plan_exscan(osc__schedule *schedule, uintptr_t mine, uintptr_t result,
                                    size_t bytes)
{
    if (osc__scans_in_a_chain(schedule)) {
        osc__plan_exscan_link(schedule, mine, result, bytes);
        return;
    }
    const uintptr_t before = osc__plan_lower_ranks(schedule, mine, bytes);
    if (before != 0)
        osc__plan_copy(schedule, result, before, bytes);
}

static inline void osc__unpack_result(osc__schedule *schedule)
{
    osc__cursor_unpack(&schedule->to, schedule->scratch[OSC__FOR_PACKING].base,
                       schedule->part_bytes);
}

OSC__ONE_COPY void osc__plan_packed(osc__schedule *schedule, const osc__collective *collective,
                                    const osc__layout *layout)
{
    const size_t bytes = schedule->part_bytes;
    const uintptr_t packed = osc__schedule_scratch(schedule, OSC__FOR_PACKING, bytes);

    if (packed == 0)
        return;
    if (schedule->part_start == 0) {
        osc__cursor_open(&schedule->from, layout, collective->mine);
        osc__cursor_open(&schedule->to, layout, collective->result);
    }
    osc__cursor_pack(&schedule->from, (void *)packed, bytes);
    collective->pattern(schedule, packed, collective->result != 0 ? packed : 0, bytes);
    if (collective->result != 0)
        schedule->unpack = osc__unpack_result;
}

/* Works in the program's buffers, unless they have gaps. */
static inline void osc__plan_reduction(osc__schedule *schedule, osc__collective *collective)
{
    const osc__layout *layout = &osc__type_record(collective->type)->layout;
    const uintptr_t result = collective->result;
    const uintptr_t skip = (uintptr_t)layout->start + collective->done;
    const size_t total = collective->bytes;

    if (layout->dense && result != 0 && result != collective->mine &&
        osc__overlap(collective->mine, total, result, total)) {
        /* Or one round's result would overwrite the next one's values. */
        memmove((void *)(result + skip), (const void *)(collective->mine + skip), total);
        collective->mine = result;
    }
    schedule->kernel = schedule->team->job->kernels.of[layout->element][collective->op];
    schedule->unit = osc__element_bytes(layout->element);
    osc__schedule_take_part(schedule, total, osc__whole_elements(OSC__ROUND_BYTES, schedule->unit));
    if (layout->dense)
        collective->pattern(schedule, collective->mine + skip, result != 0 ? result + skip : 0,
                            schedule->part_bytes);
    else
        osc__plan_packed(schedule, collective, layout);
}

/* A reduction's arguments, not yet checked. */
typedef struct osc__reduction {
    osc__collective_kind kind;
    int root;
    const void *mine;
    void *result;
    size_t count;
    osc_type type;
    unsigned op;
} osc__reduction;

static inline osc_status osc__measure_reduction(osc__call *call, const osc__reduction *reduction,
                                                size_t *bytes)
{
    const osc__layout *layout = osc__layout_of(reduction->type);
    const unsigned op = reduction->op;

    if (layout == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`type` is NULL");
    if (op == OSC_REPLACE || op == OSC_NO_OP)
        return OSC__REFUSE(call, OSC_ERR_OP, "%s is only for accumulates", osc__op_name(op));
    if (__builtin_mul_overflow(reduction->count, layout->size, bytes) ||
        *bytes > (size_t)PTRDIFF_MAX)
        return OSC__REFUSE(call, OSC_ERR_LIMIT, "%zu elements of %zu bytes are over PTRDIFF_MAX",
                           reduction->count, layout->size);
    return layout->size > 0 ? osc__check_op(call, layout->element, op) : OSC_OK;
}

/* Blocks if `request` is NULL. A reduction of nothing needs no other member. */
OSC__ONE_COPY osc_status osc__team_reduce(osc__call *call, osc_team *team,
                                          const osc__reduction *reduction, osc_request **request)
{
    const osc__collective_kind kind = reduction->kind;
    const bool has_result = kind == OSC__REDUCE ? team->group.rank == reduction->root
                                                : kind != OSC__EXSCAN || team->group.rank > 0;
    osc__collective collective;
    size_t bytes;

    OSC__TRY(osc__measure_reduction(call, reduction, &bytes));
    OSC__TRY(osc__check_buffer(call, reduction->mine, bytes, "mine"));
    OSC__TRY(osc__check_buffer(call, reduction->result, has_result ? bytes : 0, "result"));
    if (bytes == 0)
        return OSC_OK;
    const unsigned element = osc__type_record(reduction->type)->layout.element;
    osc__collective_init(&collective, team, kind, bytes,
                         (uint64_t)reduction->root << 32 | (element * OSC__OP_END + reduction->op));
    collective.plan = osc__plan_reduction;
    collective.pattern = kind == OSC__ALLREDUCE ? osc__plan_allreduce
                         : kind == OSC__REDUCE  ? osc__plan_reduce
                         : kind == OSC__SCAN    ? osc__plan_scan
                                                : osc__plan_exscan;
    collective.mine = (uintptr_t)reduction->mine;
    collective.result = has_result ? (uintptr_t)reduction->result : 0;
    collective.root = reduction->root;
    collective.type = reduction->type;
    collective.op = reduction->op;
    return request != NULL ? osc__collective_post(call, &collective, request)
                           : osc__collective_run(call, &collective);
}

static inline osc_status osc__allreduce(osc__call *call, osc_team *team, const void *mine,
                                        void *result, size_t count, osc_type type, unsigned op)
{
    const osc__reduction reduction = {OSC__ALLREDUCE, 0, mine, result, count, type, op};

    return osc__team_reduce(call, team, &reduction, NULL);
}

static inline osc_status osc__iallreduce(osc__call *call, osc_team *team, const void *mine,
                                         void *result, size_t count, osc_type type, unsigned op,
                                         osc_request **request)
{
    const osc__reduction reduction = {OSC__ALLREDUCE, 0, mine, result, count, type, op};

    OSC__TRY(osc__clear_request(call, request));
    return osc__team_reduce(call, team, &reduction, request);
}

static inline osc_status osc__reduce_to_root(osc__call *call, osc_team *team, int root,
                                             const void *mine, void *result, size_t count,
                                             osc_type type, unsigned op)
{
    const osc__reduction reduction = {OSC__REDUCE, root, mine, result, count, type, op};

    OSC__TRY(osc__check_rank(call, &team->group, root));
    return osc__team_reduce(call, team, &reduction, NULL);
}

static inline osc_status osc__scan(osc__call *call, osc_team *team, const void *mine, void *result,
                                   size_t count, osc_type type, unsigned op, bool is_inclusive)
{
    const osc__reduction reduction = {
        is_inclusive ? OSC__SCAN : OSC__EXSCAN, 0, mine, result, count, type, op};

    return osc__team_reduce(call, team, &reduction, NULL);
}

#endif
