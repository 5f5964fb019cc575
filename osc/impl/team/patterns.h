/* osc/impl/team/patterns.h: the ways in which a circle of members spreads or combines a value. In
 * each, a member deals with a logarithmic number of others. */
#ifndef OSC_IMPL_TEAM_PATTERNS_H
#define OSC_IMPL_TEAM_PATTERNS_H

#include "osc/impl/team/hosts.h"
#include "osc/impl/team/planning.h"

enum {
    OSC__RADIX = 4,
    OSC__MOST_LEVELS = 16,
    OSC__SHORT_VALUE = 32 << 10 /* up to here, waits cost more than bytes */
};

/* A parent handles the whole value once for each child, so a long one goes down a narrow tree. */
static inline osc__subtree osc__subtree_for(const osc__circle *circle, size_t bytes)
{
    return osc__subtree_of(circle, bytes <= OSC__SHORT_VALUE ? OSC__RADIX : 2);
}

/* Gives the whole circle the root's `data`. */
OSC__ONE_COPY void osc__plan_fan_out(osc__schedule *schedule, const osc__circle *circle,
                                     uintptr_t data, size_t bytes)
{
    const osc__subtree tree = osc__subtree_for(circle, bytes);

    if (tree.parent >= 0)
        osc__plan_receive(schedule, osc__circle_rank(circle, tree.parent), data, bytes);
    for (int child = circle->me + 1; child < tree.end; child += tree.span)
        osc__plan_send(schedule, osc__circle_rank(circle, child), data, bytes);
}

/* Combines the circle's values at its root. Returns where that of this member's subtree will be:
 * at `value` for a leaf, and else at `to`. */
OSC__ONE_COPY uintptr_t osc__plan_fan_in(osc__schedule *schedule, const osc__circle *circle,
                                         uintptr_t value, uintptr_t to, size_t bytes)
{
    const osc__subtree tree = osc__subtree_for(circle, bytes);

    for (int child = circle->me + 1; child < tree.end; child += tree.span, value = to)
        osc__plan_merge(schedule, osc__circle_rank(circle, child), to, value, 0, bytes);
    if (tree.parent >= 0)
        osc__plan_send(schedule, osc__circle_rank(circle, tree.parent), value, bytes);
    return value;
}

/* One level of a butterfly: `radix` members, `distance` apart from place `base`, combine `bytes` at
 * `offset`. Either each combines all of them, or each its own slice. */
typedef struct osc__level {
    int base, distance, radix, me;
    bool is_sliced;
    size_t offset, bytes, slice;
} osc__level;

static inline int osc__level_rank(const osc__circle *circle, const osc__level *level, int member)
{
    return osc__circle_rank(circle,
                            level->base + osc__wrap(member, level->radix) * level->distance);
}

/* Returns the size of the member's share. */
static inline size_t osc__level_share(const osc__level *level, int member, size_t *offset)
{
    const int index = osc__wrap(member, level->radix);
    const size_t before = level->is_sliced ? (size_t)index * level->slice : 0;

    *offset = level->offset + before;
    return level->is_sliced && index < level->radix - 1 ? level->slice : level->bytes - before;
}

/* Members that combine the same bytes do so in the same order, to get the same bits. */
static inline void osc__plan_level_merges(osc__schedule *schedule, const osc__circle *circle,
                                          const osc__level *level, uintptr_t value, uintptr_t to,
                                          size_t bytes)
{
    const int my_turn = level->is_sliced ? value != to : level->me, first = level->me - my_turn;

    if (my_turn > 1 && value == to) {
        value = osc__schedule_scratch(schedule, OSC__FOR_OPERAND, bytes);
        osc__plan_copy(schedule, value, to, bytes);
    }
    if (my_turn > 0)
        osc__plan_merge(schedule, osc__level_rank(circle, level, first), to, 0,
                        my_turn == 1 ? value : 0, bytes);
    for (int turn = 1; turn < level->radix; turn++)
        if (turn != my_turn)
            osc__plan_merge(schedule, osc__level_rank(circle, level, first + turn), to,
                            turn == 1 && my_turn == 0 ? value : to, 0, bytes);
        else if (turn > 1)
            osc__plan_combine(schedule, to, to, value, bytes);
}

static inline void osc__plan_level_scatter(osc__schedule *schedule, const osc__circle *circle,
                                           const osc__level *level, uintptr_t value)
{
    for (int other = level->me + 1; other < level->me + level->radix; other++) {
        size_t offset;
        const size_t bytes = osc__level_share(level, other, &offset);

        osc__plan_send(schedule, osc__level_rank(circle, level, other), value + offset, bytes);
    }
}

OSC__ONE_COPY void osc__plan_level_gather(osc__schedule *schedule, const osc__circle *circle,
                                          const osc__level *level, uintptr_t result)
{
    size_t mine, theirs;
    const size_t my_bytes = osc__level_share(level, level->me, &mine);

    for (int other = level->me + 1; other < level->me + level->radix; other++) {
        const int rank = osc__level_rank(circle, level, other);
        const size_t their_bytes = osc__level_share(level, other, &theirs);

        osc__plan_send(schedule, rank, result + mine, my_bytes);
        osc__plan_receive(schedule, rank, result + theirs, their_bytes);
    }
}

/* A last pair moves as many bytes by swapping its values whole, with one wait fewer. But neighbours
 * can offer each other slices. */
static inline bool osc__level_slices(const osc__schedule *schedule, const osc__circle *circle,
                                     const osc__level *level, size_t bytes)
{
    const osc_team *team = schedule->team;

    if (bytes <= OSC__SHORT_VALUE || level->radix > 2)
        return bytes > OSC__SHORT_VALUE;
    osc__peer *partner =
        osc__group_peer(team->job, &team->group, osc__level_rank(circle, level, level->me + 1));
    return bytes / 2 >= OSC__SHORTEST_OFFER && osc__peer_connect(partner) && partner->may_have_ring;
}

/* Among the first `core` members: a power of the radix, times a last radix of 2 to 7. A long value
 * is scattered on the way in and gathered on the way out, so a member sends less than twice its
 * size. */
static inline void osc__plan_butterfly(osc__schedule *schedule, const osc__circle *circle, int core,
                                       uintptr_t value, uintptr_t result, size_t bytes)
{
    osc__level levels[OSC__MOST_LEVELS], *level = levels;
    size_t offset = 0;

    for (int distance = 1, rest = core, place = circle->me; rest > 1; level++, value = result) {
        const bool is_last = rest < 2 * OSC__RADIX;

        level->radix = is_last ? rest : OSC__RADIX;
        level->me = is_last ? place : place % OSC__RADIX;
        level->distance = distance;
        level->base = circle->me - level->me * distance;
        level->is_sliced = osc__level_slices(schedule, circle, level, bytes);
        schedule->may_offer = level->is_sliced;
        level->offset = offset;
        level->bytes = bytes;
        level->slice = level->is_sliced
                           ? osc__whole_elements(bytes / (size_t)level->radix, schedule->unit)
                           : bytes;
        osc__plan_level_scatter(schedule, circle, level, value);
        bytes = osc__level_share(level, level->me, &offset);
        osc__plan_level_merges(schedule, circle, level, value + offset, result + offset, bytes);
        rest = is_last ? 1 : rest / OSC__RADIX;
        place /= OSC__RADIX;
        distance *= level->radix;
    }
    schedule->may_offer = true;
    while (level-- > levels)
        if (level->is_sliced)
            osc__plan_level_gather(schedule, circle, level, result);
    schedule->may_offer = false;
}

/* Gives the whole circle the combination of its values. Members beyond the butterfly have one in it
 * stand in for them. */
OSC__ONE_COPY void osc__plan_exchange(osc__schedule *schedule, const osc__circle *circle,
                                      uintptr_t value, uintptr_t result, size_t bytes)
{
    int power = 1;

    while (circle->count / (2 * OSC__RADIX) >= power)
        power *= OSC__RADIX;
    const int core = circle->count & -power, me = circle->me;
    if (circle->count == 1) {
        osc__plan_copy(schedule, result, value, bytes);
    } else if (me >= core) {
        osc__plan_send(schedule, osc__circle_rank(circle, me - core), value, bytes);
        osc__plan_receive(schedule, osc__circle_rank(circle, me - core), result, bytes);
    } else {
        const bool stands_in = me < circle->count - core;

        if (stands_in)
            osc__plan_merge(schedule, osc__circle_rank(circle, me + core), result, value, 0, bytes);
        osc__plan_butterfly(schedule, circle, core, stands_in ? result : value, result, bytes);
        if (stands_in)
            osc__plan_send(schedule, osc__circle_rank(circle, me + core), result, bytes);
    }
}

/* Up each host's tree, across the hosts, and down again. */
OSC__ONE_COPY void osc__plan_allreduce(osc__schedule *schedule, uintptr_t mine, uintptr_t result,
                                       size_t bytes)
{
    if (osc__team_is_flat(schedule->team)) {
        const osc__circle all = osc__circle_of_all(schedule->team);

        osc__plan_exchange(schedule, &all, mine, result, bytes);
        return;
    }
    const osc__circle host = osc__circle_of_host(schedule->team, 0);
    const osc__circle leaders = osc__circle_of_leaders(schedule->team, 0);
    mine = osc__plan_fan_in(schedule, &host, mine, result, bytes);
    if (host.me == 0)
        osc__plan_exchange(schedule, &leaders, mine, result, bytes);
    osc__plan_fan_out(schedule, &host, result, bytes);
}

/* An allreduce of one byte that means nothing, but makes each step wait for the one before. */
static inline void osc__plan_meeting(osc__schedule *schedule)
{
    schedule->kernel = osc__leave_rows;
    osc__plan_allreduce(schedule, (uintptr_t)&schedule->tokens[0], (uintptr_t)&schedule->tokens[1],
                        1);
}

/* Leaves the combination of the values at earlier places at `before`, unless this is place 0. Each
 * turn doubles how far back that reaches. */
OSC__ONE_COPY void osc__plan_doubling(osc__schedule *schedule, const osc__circle *circle,
                                      uintptr_t value, uintptr_t before, size_t bytes)
{
    const int me = circle->me;

    for (long long distance = 1; distance < circle->count; distance *= 2) {
        const bool has_some = me > 0 && distance > 1;

        if (me + distance < circle->count) {
            const uintptr_t sum =
                has_some ? osc__schedule_scratch(schedule, OSC__FOR_OPERAND, bytes) : value;

            if (has_some)
                osc__plan_combine(schedule, sum, before, value, bytes);
            osc__plan_send(schedule, osc__circle_rank(circle, (int)(me + distance)), sum, bytes);
        }
        if (me >= distance)
            osc__plan_merge(schedule, osc__circle_rank(circle, (int)(me - distance)), before, 0,
                            has_some ? before : 0, bytes);
    }
}

#endif
