/* osc/impl/team/blocks.h: the collective calls that move bytes unchanged. */
#ifndef OSC_IMPL_TEAM_BLOCKS_H
#define OSC_IMPL_TEAM_BLOCKS_H

#include "osc/impl/team/calls.h"

/* Down the tree of the hosts, then down that of each. */
static inline void osc__plan_broadcast(osc__schedule *schedule, osc__collective *collective)
{
    const osc__circle host = osc__circle_of_host(schedule->team, collective->root);
    const osc__circle leaders = osc__circle_of_leaders(schedule->team, collective->root);

    osc__schedule_take_part(schedule, collective->bytes, SIZE_MAX);
    if (host.me == 0)
        osc__plan_fan_out(schedule, &leaders, collective->result, collective->bytes);
    if (host.count > 1)
        osc__plan_fan_out(schedule, &host, collective->result, collective->bytes);
}

OSC__ONE_COPY osc_status osc__broadcast(osc__call *call, osc_team *team, int root, void *data,
                                        size_t bytes)
{
    osc__collective collective;

    OSC__TRY(osc__check_rank(call, &team->group, root));
    OSC__TRY(osc__check_buffer(call, data, bytes, "data"));
    osc__collective_init(&collective, team, OSC__BROADCAST, bytes, (uint64_t)root);
    collective.plan = osc__plan_broadcast;
    collective.result = (uintptr_t)data;
    collective.root = root;
    return osc__collective_run(call, &collective);
}

/* Blocks have the listed `sizes`; or, if that is NULL, `each` bytes. */
static inline size_t osc__block_bytes(const size_t *sizes, size_t each, int rank)
{
    return sizes != NULL ? sizes[rank] : each;
}

static inline size_t osc__block_offset(const size_t *sizes, size_t each, int rank)
{
    size_t offset = sizes != NULL ? 0 : each * (size_t)rank;

    for (int earlier = 0; sizes != NULL && earlier < rank; earlier++)
        offset += sizes[earlier];
    return offset;
}

static inline osc_status osc__check_equal_blocks(osc__call *call, const osc_team *team, size_t each)
{
    size_t total;

    if (!__builtin_mul_overflow(each, (size_t)team->group.size, &total) &&
        total <= (size_t)PTRDIFF_MAX)
        return OSC_OK;
    return OSC__REFUSE(call, OSC_ERR_LIMIT, "%d times %zu bytes is over PTRDIFF_MAX",
                       team->group.size, each);
}

OSC__ONE_COPY osc_status osc__sum_blocks(osc__call *call, const osc_team *team, const size_t *sizes,
                                         const char *name, size_t *total)
{
    *total = 0;
    if (sizes == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`%s` is NULL: give a size for each rank", name);
    for (int rank = 0; rank < team->group.size; rank++)
        if (__builtin_add_overflow(*total, sizes[rank], total) || *total > (size_t)PTRDIFF_MAX)
            return OSC__REFUSE(call, OSC_ERR_LIMIT,
                               "%s[%d] is %zu, which takes the sum over PTRDIFF_MAX", name, rank,
                               sizes[rank]);
    return OSC_OK;
}

/* An allgather lines the blocks up by seats, so that those of a subtree or a host lie together.
 * That is the program's own buffer, unless hosts are interleaved: then each round stages a part. */
typedef struct osc__gathering {
    osc__schedule *schedule;
    uintptr_t part;        /* where this round's lies */
    const size_t *offsets; /* by seat; NULL if the blocks are equal */
    uintptr_t mine;        /* this rank's share of the part, which can leave before it is copied */
} osc__gathering;

static inline size_t osc__seat_offset(const osc__gathering *gathering, size_t seat)
{
    return gathering->offsets != NULL ? gathering->offsets[seat]
                                      : seat * gathering->schedule->collective->bytes;
}

/* The same within the round's part, or at the nearer end of that. */
static inline size_t osc__seat_in_part(const osc__gathering *gathering, size_t seat)
{
    const size_t start = gathering->schedule->part_start;

    return osc__min(osc__max(osc__seat_offset(gathering, seat), start) - start,
                    gathering->schedule->part_bytes);
}

static inline void osc__plan_piece(osc__schedule *schedule, osc__step_kind kind, int rank,
                                   uintptr_t at, size_t bytes)
{
    if (kind == OSC__SEND_STEP)
        osc__plan_send(schedule, rank, at, bytes);
    else
        osc__plan_receive(schedule, rank, at, bytes);
}

/* Sends or receives the blocks of seats `first` up to `end`, which may go round past the last. Some
 * message always travels, so that other sizes are noticed. */
OSC__ONE_COPY void osc__plan_seats(const osc__gathering *gathering, osc__step_kind kind, int rank,
                                   size_t first, size_t end)
{
    osc__schedule *schedule = gathering->schedule;
    const osc_team *team = schedule->team;
    const size_t size = (size_t)team->group.size, start = osc__seat_in_part(gathering, first);
    const size_t bytes = osc__seat_in_part(gathering, osc__min(end, size)) - start;
    const size_t wrapped = end > size ? osc__seat_in_part(gathering, end - size) : 0;
    const bool is_own =
        end == first + 1 && first == (size_t)team->state->hosts.seat_of[team->group.rank];

    if (bytes > 0 || wrapped == 0)
        osc__plan_piece(schedule, kind, rank, is_own ? gathering->mine : gathering->part + start,
                        bytes);
    if (wrapped > 0)
        osc__plan_piece(schedule, kind, rank, gathering->part, wrapped);
}

/* The first seat of a host, counting on past the last. */
static inline size_t osc__first_seat(const osc__circle *leaders, long long host)
{
    const int *starts = leaders->starts;

    return host <= leaders->count
               ? (size_t)starts[host]
               : (size_t)starts[leaders->count] + (size_t)starts[host - leaders->count];
}

/* Each turn multiplies the hosts whose blocks a leader holds, counting up from its own. */
static inline void osc__plan_dissemination(const osc__gathering *gathering,
                                           const osc__circle *leaders)
{
    const int count = leaders->count, me = leaders->me;

    for (long long held = 1; held < count; held *= OSC__RADIX)
        for (long long far = held; far < count && far < held * OSC__RADIX; far += held) {
            const long long hosts = count - far < held ? count - far : held;
            const int to = osc__wrap((int)(me - far), count);
            const int from = osc__wrap((int)(me + far - count), count);

            osc__plan_seats(gathering, OSC__SEND_STEP, osc__circle_rank(leaders, to),
                            osc__first_seat(leaders, me), osc__first_seat(leaders, me + hosts));
            osc__plan_seats(gathering, OSC__RECEIVE_STEP, osc__circle_rank(leaders, from),
                            osc__first_seat(leaders, from), osc__first_seat(leaders, from + hosts));
        }
}

/* A subtree's blocks go up the host's tree, and all the others come down. */
static inline void osc__plan_gathering(const osc__gathering *gathering)
{
    const osc_team *team = gathering->schedule->team;
    const osc__circle host = osc__circle_of_host(team, 0),
                      leaders = osc__circle_of_leaders(team, 0);
    const osc__subtree tree = osc__subtree_of(&host, OSC__RADIX);
    const size_t base = osc__first_seat(&leaders, leaders.me), size = (size_t)team->group.size;
    const size_t first = base + (size_t)host.me, end = base + (size_t)tree.end;

    for (int child = host.me + 1; child < tree.end; child += tree.span)
        osc__plan_seats(gathering, OSC__RECEIVE_STEP, osc__circle_rank(&host, child),
                        base + (size_t)child, base + (size_t)osc__subtree_end(&tree, child));
    if (tree.parent < 0) {
        osc__plan_dissemination(gathering, &leaders);
    } else {
        const int parent = osc__circle_rank(&host, tree.parent);

        osc__plan_seats(gathering, OSC__SEND_STEP, parent, first, end);
        osc__plan_seats(gathering, OSC__RECEIVE_STEP, parent, end, size + first);
    }
    for (int child = host.me + 1; child < tree.end; child += tree.span)
        osc__plan_seats(gathering, OSC__SEND_STEP, osc__circle_rank(&host, child),
                        base + (size_t)osc__subtree_end(&tree, child), size + base + (size_t)child);
}

/* Returns how much of the rank's block this round has: that from `skip` on, at `place`. */
static inline size_t osc__block_in_part(const osc__gathering *gathering, int rank, uintptr_t *place,
                                        size_t *skip)
{
    const osc__schedule *schedule = gathering->schedule;
    const size_t seat = (size_t)schedule->team->state->hosts.seat_of[rank];
    const size_t start = osc__seat_in_part(gathering, seat);

    *place = gathering->part + start;
    *skip = schedule->part_start + start - osc__seat_offset(gathering, seat);
    return osc__seat_in_part(gathering, seat + 1) - start;
}

static inline void osc__unstage_blocks(osc__schedule *schedule)
{
    const osc__collective *collective = schedule->collective;
    const void *offsets =
        collective->to_bytes != NULL ? schedule->scratch[OSC__FOR_OFFSETS].base : NULL;
    const osc__gathering gathering = {schedule, (uintptr_t)schedule->scratch[OSC__FOR_PACKING].base,
                                      (const size_t *)offsets, 0};
    uintptr_t block = collective->result, place;
    size_t skip;

    for (int rank = 0; rank < schedule->team->group.size; rank++) {
        const size_t bytes = osc__block_in_part(&gathering, rank, &place, &skip);

        osc__schedule_write(schedule, block + skip, place, 0, bytes);
        block += osc__block_bytes(collective->to_bytes, collective->bytes, rank);
    }
}

/* NULL when memory has run out. */
OSC__ONE_COPY const size_t *osc__seat_offsets(osc__schedule *schedule, const size_t *sizes)
{
    const size_t size = (size_t)schedule->team->group.size;
    size_t *offsets =
        (size_t *)osc__schedule_scratch(schedule, OSC__FOR_OFFSETS, (size + 1) * sizeof(size_t));

    if (offsets == NULL)
        return NULL;
    offsets[0] = 0;
    for (size_t seat = 0; seat < size; seat++)
        offsets[seat + 1] = offsets[seat] + sizes[schedule->team->state->hosts.seats[seat].rank];
    return offsets;
}

static inline void osc__plan_allgather(osc__schedule *schedule, osc__collective *collective)
{
    const osc_team *team = schedule->team;
    const bool is_staged = team->state->hosts.are_interleaved;
    osc__gathering gathering = {schedule, collective->result, NULL, 0};
    uintptr_t place;
    size_t skip;

    if (collective->to_bytes != NULL)
        gathering.offsets = osc__seat_offsets(schedule, collective->to_bytes);
    osc__schedule_take_part(schedule, osc__seat_offset(&gathering, (size_t)team->group.size),
                            is_staged ? (size_t)OSC__ROUND_BYTES : SIZE_MAX);
    if (is_staged) {
        gathering.part = osc__schedule_scratch(schedule, OSC__FOR_PACKING, schedule->part_bytes);
        schedule->unpack = osc__unstage_blocks;
    }
    const size_t bytes = osc__block_in_part(&gathering, team->group.rank, &place, &skip);
    gathering.mine = collective->mine + skip;
    schedule->may_offer = true;
    osc__plan_copy(schedule, place, gathering.mine, bytes);
    osc__plan_gathering(&gathering);
}

OSC__ONE_COPY osc_status osc__gather_blocks(osc__call *call, osc__collective *collective,
                                            const void *mine, void *all, size_t total)
{
    const int rank = collective->team->group.rank;
    const size_t bytes = osc__block_bytes(collective->to_bytes, collective->bytes, rank);

    OSC__TRY(osc__check_buffer(call, mine, bytes, "mine"));
    OSC__TRY(osc__check_buffer(call, all, total, "all"));
    collective->plan = osc__plan_allgather;
    collective->mine = (uintptr_t)mine;
    collective->result = (uintptr_t)all;
    if (bytes > 0 && osc__overlap(collective->mine, bytes, collective->result, total)) {
        OSC__TRY(osc__team_admit(call, collective->team)); /* a refused call changes nothing */
        collective->mine =
            collective->result + osc__block_offset(collective->to_bytes, collective->bytes, rank);
        memmove((void *)collective->mine, mine, bytes);
    }
    return osc__collective_run(call, collective);
}

OSC__ONE_COPY osc_status osc__allgather(osc__call *call, osc_team *team, const void *mine,
                                        void *all, size_t each)
{
    osc__collective collective;

    OSC__TRY(osc__check_equal_blocks(call, team, each));
    osc__collective_init(&collective, team, OSC__ALLGATHER, each, 0);
    return osc__gather_blocks(call, &collective, mine, all, each * (size_t)team->group.size);
}

static inline osc_status osc__allgatherv(osc__call *call, osc_team *team, const void *mine,
                                         void *all, const size_t *bytes)
{
    osc__collective collective;
    uint64_t hash = 1;
    size_t total;

    OSC__TRY(osc__sum_blocks(call, team, bytes, "bytes", &total));
    for (int rank = 0; rank < team->group.size; rank++)
        hash = osc__mix(hash, bytes[rank]);
    osc__collective_init(&collective, team, OSC__ALLGATHERV, 0, hash);
    collective.to_bytes = bytes;
    return osc__gather_blocks(call, &collective, mine, all, total);
}

enum { OSC__PARTNERS_AT_ONCE = 16 };

static inline void osc__plan_swap(osc__schedule *schedule, osc__collective *collective, int partner)
{
    const size_t out = osc__block_bytes(collective->from_bytes, collective->bytes, partner);
    const size_t in = osc__block_bytes(collective->to_bytes, collective->bytes, partner);
    const uintptr_t from = collective->mine + schedule->from_offset;
    const uintptr_t to = collective->result + schedule->to_offset;

    schedule->from_offset += out;
    schedule->to_offset += in;
    if (partner != schedule->team->group.rank) {
        osc__plan_send(schedule, partner, from, out);
        osc__plan_receive(schedule, partner, to, in);
        return;
    }
    osc__plan_copy(schedule, to, from, osc__min(in, out));
    if (in != out)
        osc__collective_note_misfit(collective, partner, out, in);
}

/* In turn t, the ranks whose sum is t swap blocks. So each block travels once, straight to its
 * place, and no rank is everyone's partner at the same time. */
static inline void osc__plan_alltoall(osc__schedule *schedule, osc__collective *collective)
{
    const osc__group *group = &schedule->team->group;

    osc__schedule_take_part(schedule, (size_t)group->size, OSC__PARTNERS_AT_ONCE);
    schedule->may_offer = collective->mine != collective->result;
    for (int turn = (int)schedule->part_start; turn < (int)collective->done; turn++) {
        const int partner = osc__wrap(turn - group->rank, group->size);

        if (turn == 0 || partner == 0) {
            schedule->from_offset =
                osc__block_offset(collective->from_bytes, collective->bytes, partner);
            schedule->to_offset =
                osc__block_offset(collective->to_bytes, collective->bytes, partner);
        }
        osc__plan_swap(schedule, collective, partner);
    }
}

static inline bool osc__swaps_in_place(const osc__collective *collective)
{
    return collective->mine == collective->result &&
           (collective->from_bytes == NULL ||
            memcmp(collective->from_bytes, collective->to_bytes,
                   (size_t)collective->team->group.size * sizeof(size_t)) == 0);
}

OSC__ONE_COPY osc_status osc__swap_blocks(osc__call *call, osc__collective *collective,
                                          const void *from, size_t out, void *to, size_t in)
{
    OSC__TRY(osc__check_buffer(call, from, out, "from"));
    OSC__TRY(osc__check_buffer(call, to, in, "to"));
    collective->plan = osc__plan_alltoall;
    collective->mine = (uintptr_t)from;
    collective->result = (uintptr_t)to;
    if (out > 0 && in > 0 && osc__overlap(collective->mine, out, collective->result, in) &&
        !osc__swaps_in_place(collective))
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "`from` and `to` overlap: they must be apart, or one buffer with the "
                           "same blocks");
    return osc__collective_run(call, collective);
}

static inline osc_status osc__alltoall(osc__call *call, osc_team *team, const void *from, void *to,
                                       size_t each)
{
    const size_t total = each * (size_t)team->group.size;
    osc__collective collective;

    OSC__TRY(osc__check_equal_blocks(call, team, each));
    osc__collective_init(&collective, team, OSC__ALLTOALL, each, 0);
    return osc__swap_blocks(call, &collective, from, total, to, total);
}

static inline osc_status osc__alltoallv(osc__call *call, osc_team *team, const void *from,
                                        const size_t *from_bytes, void *to, const size_t *to_bytes)
{
    osc__collective collective;
    size_t out, in;

    OSC__TRY(osc__sum_blocks(call, team, from_bytes, "from_bytes", &out));
    OSC__TRY(osc__sum_blocks(call, team, to_bytes, "to_bytes", &in));
    osc__collective_init(&collective, team, OSC__ALLTOALLV, 0, 0);
    collective.from_bytes = from_bytes;
    collective.to_bytes = to_bytes;
    return osc__swap_blocks(call, &collective, from, out, to, in);
}

#endif
