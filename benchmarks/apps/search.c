/* benchmarks/apps/search.c: breadth-first search, level by level, on a Kronecker graph with the
 * parameters of Graph 500: 32,768 vertices times the scale, and 16 edges a vertex. Each end of an
 * edge is a message of 8 bytes, and a rank's share of those is the unit. */
#include "benchmarks/apps/app.h"
#include "benchmarks/apps/mail.h"

enum { VERTICES_PER_SCALE = 1 << 15, EDGE_FACTOR = 16, ROOT = 0, INDEX_BITS = 24 };
#define UNSEEN UINT32_MAX

typedef struct edge {
    uint32_t ends[2];
} edge;

typedef struct visit {
    uint32_t index, parent;
} visit;

static mail box;
static uint32_t vertices, own_vertices, depth, found;
static size_t edge_count;
static edge *edges;
static uint32_t *starts, *neighbours; /* each is its owner, then INDEX_BITS of index there */
static uint32_t *levels, *parents, *order;

static int owner(uint32_t vertex)
{
    return (int)(vertex % (uint32_t)ranks);
}

static uint32_t index_of(uint32_t vertex)
{
    return vertex / (uint32_t)ranks;
}

/* Each bit picks a quadrant, with chances of 57, 19, 19 and 5 in 100. The numbering is then
 * scrambled, but for the busiest vertex, which is the root. */
static edge draw_edge(size_t number)
{
    uint64_t ends[2] = {0, 0}, chances = 0;

    for (unsigned bit = 0; (vertices - 1) >> bit != 0; bit++, chances >>= 8) {
        if (bit % 8 == 0)
            chances = random_number((int)bit, number);
        const uint64_t chance = (chances & 255) * 100 / 256;
        ends[0] |= (uint64_t)(chance >= 76) << bit;
        ends[1] |= (uint64_t)((chance >= 57) ^ (chance >= 76) ^ (chance >= 95)) << bit;
    }
    for (int end = 0; end < 2; end++)
        ends[end] = ends[end] != 0 ? below(vertices, random_number(0, ends[end])) : ROOT;
    return (edge){{(uint32_t)ends[0], (uint32_t)ends[1]}};
}

static void list_neighbours(void)
{
    starts = zeroed_memory((own_vertices + 1) * sizeof *starts);
    for (size_t i = 0; i < 2 * edge_count; i++)
        starts[index_of(edges[i / 2].ends[i % 2])] += owner(edges[i / 2].ends[i % 2]) == me;
    for (uint32_t index = 0; index < own_vertices; index++)
        starts[index + 1] += starts[index];
    neighbours = zeroed_memory(starts[own_vertices] * sizeof *neighbours);
    for (size_t i = 0; i < 2 * edge_count; i++) {
        const uint32_t from = edges[i / 2].ends[i % 2], to = edges[i / 2].ends[1 - i % 2];

        if (owner(from) == me)
            neighbours[--starts[index_of(from)]] = (uint32_t)owner(to) << INDEX_BITS | index_of(to);
    }
}

MAIL_HANDLER(reach, visit, arrival)
{
    if (levels[arrival->index] != UNSEEN)
        return;
    levels[arrival->index] = depth;
    parents[arrival->index] = arrival->parent;
    order[found++] = arrival->index;
}

static size_t open_graph(void)
{
    vertices = (uint32_t)(VERTICES_PER_SCALE * settings.scale);
    own_vertices = index_of(vertices - 1) + 1;
    edge_count = (size_t)EDGE_FACTOR * vertices;
    edges = zeroed_memory(edge_count * sizeof *edges);
    for (size_t i = 0; i < edge_count; i++)
        edges[i] = draw_edge(i);
    list_neighbours();
    levels = zeroed_memory(own_vertices * sizeof *levels);
    parents = zeroed_memory(own_vertices * sizeof *parents);
    order = zeroed_memory(own_vertices * sizeof *order);
    mail_open(&box, reach, visit, starts[own_vertices]);
    return 2 * edge_count / (size_t)ranks;
}

static void visit_neighbours(uint32_t index)
{
    const uint32_t vertex = index * (uint32_t)ranks + (uint32_t)me;

    for (const uint32_t *to = neighbours + starts[index], *end = neighbours + starts[index + 1];
         to < end; to++) {
        const visit next = {*to & ((1u << INDEX_BITS) - 1), vertex};

        mail_send(&box, (int)(*to >> INDEX_BITS), &next);
    }
}

static void search(long steps)
{
    for (long step = 0; step < steps; step++) {
        memset(levels, 0xff, own_vertices * sizeof *levels);
        depth = found = 0;
        if (owner(ROOT) == me)
            reach(&(visit){index_of(ROOT), ROOT});
        for (uint32_t done = 0, end; end = found, total(end - done) > 0;) {
            for (depth++; done < end; done++)
                visit_neighbours(order[done]);
            mail_deliver(&box, reach, visit, false);
        }
    }
}

/* By relaxing all edges until nothing changes. */
static uint32_t *levels_found_alone(void)
{
    uint32_t *all = memset(zeroed_memory(vertices * sizeof *all), 0xff, vertices * sizeof *all);

    all[ROOT] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < 2 * edge_count; i++) {
            const uint32_t from = edges[i / 2].ends[i % 2], to = edges[i / 2].ends[1 - i % 2];

            if ((uint64_t)all[from] + 1 < all[to]) {
                all[to] = all[from] + 1;
                changed = true;
            }
        }
    }
    return all;
}

static bool close_graph(void)
{
    uint32_t *expected = levels_found_alone();
    void *arrays[] = {expected, edges, starts, neighbours, levels, parents, order};
    bool right = true;

    for (uint32_t vertex = (uint32_t)me; vertex < vertices; vertex += (uint32_t)ranks) {
        const uint32_t level = levels[index_of(vertex)];

        right &= level == expected[vertex] && (level == UNSEEN || vertex == ROOT ||
                                               expected[parents[index_of(vertex)]] + 1 == level);
    }
    mail_close(&box);
    for (size_t i = 0; i < LENGTH(arrays); i++)
        free(arrays[i]);
    return right;
}

const app search_app = {"search", open_graph, search, close_graph};
