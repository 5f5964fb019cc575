/* benchmarks/collectives.c: the time of one collective call, short and long, on any number of
 * ranks. The root moves on with every call, so that it cannot run ahead. */
#include "benchmarks/bench.h"

#include <stdlib.h>

enum { MIB_OF_WORDS = 1 << 17 };

static uint64_t *source, *sink, turn;
static size_t words; /* that each rank gives, or in an alltoall gives to each */

static int root(void)
{
    return (int)(turn % (uint64_t)ranks);
}

/* Each rank gives its number plus the turn. */
static uint64_t sum_below(int end)
{
    return (uint64_t)end * turn + (uint64_t)(end * (end - 1) / 2);
}

/* Each of these makes the call, and checks the last word of its result. */

static bool barrier(void)
{
    rma_barrier();
    return true;
}

static bool allreduce(void)
{
    rma_sum_for_all(source, sink, words);
    return sink[words - 1] == sum_below(ranks);
}

static bool reduce(void)
{
    rma_sum_for_root(root(), source, sink, words);
    return me != root() || sink[words - 1] == sum_below(ranks);
}

static bool scan(void)
{
    rma_scan(source, sink, words);
    return sink[words - 1] == sum_below(me + 1);
}

static bool broadcast(void)
{
    rma_broadcast(root(), me == root() ? source : sink, words);
    return me == root() || sink[words - 1] == turn + (uint64_t)root();
}

static bool has_roots_block(void)
{
    return sink[(size_t)(root() + 1) * words - 1] == turn + (uint64_t)root();
}

static bool allgather(void)
{
    rma_allgather(source, sink, words);
    return has_roots_block();
}

static bool alltoall(void)
{
    for (size_t rank = 1; rank < (size_t)ranks; rank++)
        source[(rank + 1) * words - 1] = source[words - 1];
    rma_alltoall(source, sink, words);
    return has_roots_block();
}

static const struct collective {
    const char *name;
    bool (*call)(void);
    size_t words;
} collectives[] = {
    {"barrier", barrier, 1},
    {"allreduce8", allreduce, 1},
    {"allreduce8k", allreduce, 1024},
    {"allreduce1m", allreduce, MIB_OF_WORDS},
    {"reduce8", reduce, 1},
    {"reduce1m", reduce, MIB_OF_WORDS},
    {"scan8", scan, 1},
    {"broadcast8", broadcast, 1},
    {"broadcast1m", broadcast, MIB_OF_WORDS},
    {"allgather8", allgather, 1},
    {"allgather1m", allgather, MIB_OF_WORDS},
    {"alltoall8", alltoall, 1},
    {"alltoall1m", alltoall, MIB_OF_WORDS},
};

static const struct collective *collective;
static bool right;

STEPS(calls, source[words - 1] = ++turn + (uint64_t)me; right &= collective->call())

static bool run(size_t index)
{
    collective = &collectives[index];
    words = collective->words;
    right = true;
    source = zeroed_memory((size_t)ranks * words * sizeof *source);
    sink = zeroed_memory((size_t)ranks * words * sizeof *sink);
    for (size_t i = 0; i < (size_t)ranks * words; i++)
        source[i] = i;
    const double seconds = time_per_step(calls, time_together, settings.seconds);
    free(source);
    free(sink);
    return report(collective->name, 1e9 * seconds, "ns", right);
}

static const char *case_name(size_t index)
{
    return index < LENGTH(collectives) ? collectives[index].name : NULL;
}

const command collectives_command = {
    .name = "collectives",
    .summary = "barrier, reductions, broadcast, allgather and alltoall, on any number of ranks",
    .default_seconds = 0.05,
    .case_name = case_name,
    .run = run,
};
