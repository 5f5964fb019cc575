/* examples/search.c: breadth-first search on a graph that is spread over the ranks. A message tells
 * a vertex of a path to it. If that is the shortest so far, the handler tells the vertex's
 * neighbours in turn, and the search is over when the queue is at rest. */
#include <osc/osc.h>

#include <stdio.h>
#include <stdlib.h>

/* A de Bruijn graph: an edge shifts one bit into a vertex's number. So the distance from vertex 0
 * is the number's length in bits. */
enum { VERTICES = 1 << 16, UNSEEN = INT32_MAX };

typedef struct visit {
    int32_t vertex, distance;
} visit;

typedef struct graph {
    int ranks;
    int32_t *distances; /* vertex v belongs to rank v % ranks, and lies at v / ranks */
} graph;

static void send_visit(const graph *g, osc_queue *queue, int32_t vertex, int32_t distance)
{
    const visit next = {vertex, distance};

    OSC_CHECK(osc_queue_send(queue, vertex % g->ranks, &next, sizeof next));
}

static void on_visit(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    const graph *g = context;
    const visit *v = data;
    int32_t *best = &g->distances[v->vertex / g->ranks];

    (void)source, (void)bytes;
    if (v->distance >= *best)
        return;
    *best = v->distance;
    for (int32_t bit = 0; bit <= 1; bit++)
        send_visit(g, queue, (2 * v->vertex + bit) % VERTICES, v->distance + 1);
}

static int32_t length_in_bits(int32_t number)
{
    int32_t length = 0;

    while (number >> length != 0)
        length++;
    return length;
}

int main(void)
{
    osc_team *world;
    osc_queue *queue;
    int32_t wrong = 0;

    OSC_CHECK(osc_init(NULL, &world));
    const int me = osc_rank(world), ranks = osc_size(world);
    graph g = {ranks, malloc((size_t)(VERTICES / ranks + 1) * sizeof(int32_t))};
    if (g.distances == NULL)
        return 1;
    for (int32_t vertex = me; vertex < VERTICES; vertex += ranks)
        g.distances[vertex / ranks] = UNSEEN;
    OSC_CHECK(osc_queue_create(world, on_visit, &g, &queue));

    if (me == 0)
        send_visit(&g, queue, 0, 0);
    OSC_CHECK(osc_queue_quiesce(queue));

    for (int32_t vertex = me; vertex < VERTICES; vertex += ranks)
        wrong += g.distances[vertex / ranks] != length_in_bits(vertex);
    OSC_CHECK(osc_allreduce(world, &wrong, &wrong, 1, OSC_INT32, OSC_SUM));
    if (me == 0)
        printf("searched %d vertices, and %d distances are wrong\n", VERTICES, wrong);
    OSC_CHECK(osc_queue_free(queue));
    OSC_CHECK(osc_finalize(world));
    free(g.distances);
    return wrong != 0;
}
