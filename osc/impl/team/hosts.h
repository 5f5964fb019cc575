/* osc/impl/team/hosts.h: groups a team's members by host, and picks those that take part in one
 * phase of a collective call. */
#ifndef OSC_IMPL_TEAM_HOSTS_H
#define OSC_IMPL_TEAM_HOSTS_H

#include "osc/impl/team/state.h"

/* Two hosts that got one number would only make a call slower. */
static inline uint32_t osc__host_of(const osc__transport *transport, int rank)
{
    return (uint32_t)osc__mix(1, (uint64_t)transport->peers[rank].host);
}

static inline size_t osc__hosts_bytes(size_t members)
{
    return members * (sizeof(osc__seat) + 2 * sizeof(int)) + sizeof(int);
}

static inline void osc__hosts_place(osc__hosts *hosts, void *memory, size_t members)
{
    hosts->seats = (osc__seat *)memory;
    hosts->seat_of = (int *)(void *)(hosts->seats + members);
    hosts->starts = hosts->seat_of + members;
}

static inline int osc__seat_compare(const void *left, const void *right)
{
    const osc__seat *a = (const osc__seat *)left, *b = (const osc__seat *)right;

    return a->host != b->host ? (a->host > b->host) - (a->host < b->host) : a->rank - b->rank;
}

/* Names each host by its lowest rank. The members of a team on one host count as a host each: they
 * then deal with each other directly, and not through a leader. */
static inline void osc__seats_sort(osc__seat *seats, int size)
{
    qsort(seats, (size_t)size, sizeof *seats, osc__seat_compare);
    const bool is_one_host = seats[0].host == seats[size - 1].host;
    osc__seat lowest = seats[0];

    for (int seat = 0; seat < size; seat++) {
        if (is_one_host || seats[seat].host != lowest.host)
            lowest = seats[seat];
        seats[seat].host = (uint32_t)lowest.rank;
    }
    qsort(seats, (size_t)size, sizeof *seats, osc__seat_compare);
}

/* Call once the team has its members. */
OSC__COLD void osc__team_find_hosts(osc_team *team)
{
    const osc__group *group = &team->group;
    osc__hosts *hosts = &team->state->hosts;
    osc__seat *seats = hosts->seats;

    for (int rank = 0; rank < group->size; rank++) {
        seats[rank].host = osc__host_of(&team->job->transport, group->members[rank]);
        seats[rank].rank = rank;
    }
    osc__seats_sort(seats, group->size);
    for (int seat = 0; seat < group->size; seat++) {
        if (seats[seat].host == (uint32_t)seats[seat].rank)
            hosts->starts[hosts->count++] = seat;
        seats[seat].host = (uint32_t)hosts->count - 1;
        hosts->seat_of[seats[seat].rank] = seat;
        hosts->are_interleaved |= seats[seat].rank != seat;
    }
    hosts->starts[hosts->count] = group->size;
}

static inline int osc__host_of_member(const osc__hosts *hosts, int rank)
{
    return (int)hosts->seats[hosts->seat_of[rank]].host;
}

/* Some members, at places counted from 0, where `root` is. */
typedef struct osc__circle {
    int count, me, root;
    const osc__seat *seats; /* NULL if the circle is the whole team */
    const int *starts;      /* not NULL if it has one member of each host */
    int shift;              /* where place 0 lies in those */
} osc__circle;

OSC__ONE_COPY int osc__circle_rank(const osc__circle *circle, int place)
{
    const int index = osc__wrap(place + circle->shift, circle->count);

    if (circle->seats == NULL)
        return index;
    if (place == 0)
        return circle->root;
    return circle->seats[circle->starts != NULL ? circle->starts[index] : index].rank;
}

static inline osc__circle osc__circle_of_all(const osc_team *team)
{
    const osc__circle circle = {team->group.size, team->group.rank, 0, NULL, NULL, 0};

    return circle;
}

/* Whether every member is a leader. */
static inline bool osc__team_is_flat(const osc_team *team)
{
    return team->state->hosts.count == team->group.size;
}

/* The members on this host, from its leader on. `root` leads its own host, and the lowest rank each
 * of the others. */
OSC__ONE_COPY osc__circle osc__circle_of_host(const osc_team *team, int root)
{
    const osc__hosts *hosts = &team->state->hosts;
    const int host = osc__host_of_member(hosts, team->group.rank);
    const int first = hosts->starts[host], count = hosts->starts[host + 1] - first;
    const int leader = osc__host_of_member(hosts, root) == host ? hosts->seat_of[root] : first;
    const osc__circle circle = {count,
                                osc__wrap(hosts->seat_of[team->group.rank] - leader, count),
                                hosts->seats[leader].rank,
                                hosts->seats + first,
                                NULL,
                                leader - first};
    return circle;
}

/* The leaders of all hosts. `me` is the place of this host's. */
OSC__ONE_COPY osc__circle osc__circle_of_leaders(const osc_team *team, int root)
{
    const osc__hosts *hosts = &team->state->hosts;
    const int shift = osc__host_of_member(hosts, root);
    const int me = osc__wrap(osc__host_of_member(hosts, team->group.rank) - shift, hosts->count);
    const osc__circle circle = {hosts->count, me, root, hosts->seats, hosts->starts, shift};

    return circle;
}

/* A place in a tree over a circle, in which every subtree is a range of places with its root first.
 * The children of `me` are at me + 1 and every `span` after it, up to `end`. */
typedef struct osc__subtree {
    int parent; /* or -1 */
    int end, span;
} osc__subtree;

static inline int osc__subtree_end(const osc__subtree *parent, int child)
{
    return parent->end - child < parent->span ? parent->end : child + parent->span;
}

static inline osc__subtree osc__subtree_of(const osc__circle *circle, int radix)
{
    osc__subtree tree = {-1, circle->count, 0};

    for (int top = 0;; tree.end = osc__subtree_end(&tree, top)) {
        tree.span = tree.end - top <= radix + 1 ? 1 : (tree.end - top - 2) / radix + 1;
        if (top == circle->me)
            return tree;
        tree.parent = top;
        top = circle->me - (circle->me - top - 1) % tree.span;
    }
}

#endif
