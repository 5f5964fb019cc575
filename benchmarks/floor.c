/* benchmarks/floor.c: what the machine needs for each scenario with no library in the way.
 *
 *     floor shm|tcp [SCENARIO...]
 *
 * shm: plain loads, stores and atomics on a shared mapping.
 * tcp: the scenario's payload over a busy-polled loopback socket, and one reply. */
#define _GNU_SOURCE
#include "benchmarks/scenario_shapes.h"
#include "benchmarks/timing.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct shared {
    double window[WORDS];
    atomic_long sums[WORDS];
    _Alignas(128) atomic_long counter;
    struct {
        _Alignas(128) atomic_long turn;
    } rank[2];
    double seconds; /* that rank 0 took over the last batch */
} * shared;
static double *window, source[WORDS], sink[WORDS];
static int me, wire;
static size_t out_bytes, back_bytes;

static void need(bool ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static void meet(void)
{
    static long turn;

    atomic_store_explicit(&shared->rank[me].turn, ++turn, memory_order_release);
    while (atomic_load_explicit(&shared->rank[!me].turn, memory_order_acquire) < turn)
        continue;
}

static void add(double *restrict to, const double *restrict from, size_t count)
{
    for (size_t k = 0; k < count; k++)
        to[k] += from[k];
}

static void move(bool sending, void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes;) {
        const ssize_t moved = sending ? send(wire, (char *)data + at, bytes - at, MSG_DONTWAIT)
                                      : recv(wire, (char *)data + at, bytes - at, MSG_DONTWAIT);
        need(moved > 0 || (moved < 0 && errno == EAGAIN), "the connection ended");
        at += moved > 0 ? (size_t)moved : 0;
    }
}

#define FENCED(name, ...) STEPS(name, __VA_ARGS__; atomic_thread_fence(memory_order_seq_cst))

/* clang-format off */
FENCED(put8, window[0] = source[0])
FENCED(get8, sink[0] = window[0])
STEPS(fadd8, atomic_fetch_add(&shared->counter, 1))
STEPS(cas8, long seen = shared->counter;
            atomic_compare_exchange_strong(&shared->counter, &seen, step))
FENCED(put8_burst, EACH(BURST) window[scattered(k)] = source[k])
FENCED(get8_burst, EACH(BURST) sink[k] = window[scattered(k)])
STEPS(acc8_burst, EACH(BURST) atomic_fetch_add(&shared->sums[scattered(k)], 1))
FENCED(put1m, memcpy(window, source, sizeof source))
FENCED(get1m, memcpy(sink, window, sizeof sink))
FENCED(acc1m, add(window, source, WORDS))
FENCED(put_column, EACH(COLUMN) window[COLUMN_PITCH * k] = source[k])
FENCED(get_column, EACH(COLUMN) sink[k] = window[COLUMN_PITCH * k])
FENCED(acc_tile, EACH(TILE) add(window + k * TILE_PITCH, source + k * TILE, TILE))
STEPS(lock_put, atomic_exchange(&shared->counter, 1); window[0] = source[0];
                atomic_store_explicit(&shared->counter, 0, memory_order_release))
STEPS(meet_put, window[me * 1024] = source[0]; meet())
STEPS(round_trip, move(me == 0, me ? sink : source, out_bytes); move(me == 1, sink, back_bytes))
STEPS(exchange, move(true, source, out_bytes); move(false, sink, out_bytes))
/* clang-format on */

static const struct scenario {
    const char *name;
    steps_function *in_memory;
    size_t calls, words_out, words_back; /* a scattered word travels with its displacement */
} scenarios[] = {
    {"put8", put8, 1, 2, 1},
    {"get8", get8, 1, 1, 1},
    {"fadd8", fadd8, 1, 2, 1},
    {"cas8", cas8, 1, 3, 1},
    {"put8_burst", put8_burst, BURST, 2 * BURST, 1},
    {"get8_burst", get8_burst, BURST, BURST, BURST},
    {"acc8_burst", acc8_burst, BURST, 2 * BURST, 1},
    {"put1m", put1m, 1, WORDS, 1},
    {"get1m", get1m, 1, 1, WORDS},
    {"acc1m", acc1m, 1, WORDS, 1},
    {"put_column", put_column, 1, COLUMN, 1},
    {"get_column", get_column, 1, 1, COLUMN},
    {"acc_tile", acc_tile, 1, TILE *TILE, 1},
    {"lock_put", lock_put, 1, 2, 1},
    {"fence_put", meet_put, 1, 2, 0},
    {"pscw_put", meet_put, 1, 2, 0},
};

static double time_both(steps_function *run, long steps)
{
    meet();
    const double seconds = time_alone(run, steps);
    if (me == 0)
        shared->seconds = seconds;
    meet();
    return shared->seconds;
}

static void measure(const struct scenario *s, bool tcp)
{
    steps_function *run = !tcp ? s->in_memory : s->words_back > 0 ? round_trip : exchange;
    const bool both_step = tcp || run == meet_put;

    out_bytes = 8 * s->words_out;
    back_bytes = 8 * s->words_back;
    if (me != 0 && !both_step)
        return;
    const double seconds = time_per_step(run, both_step ? time_both : time_alone, SCENARIO_SECONDS);
    if (me == 0)
        printf("%-20s %14.2f ns\n", s->name, 1e9 * seconds / (double)s->calls);
}

/* Forks, and leaves the two processes joined by `wire`. */
static void become_two(void)
{
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof at;
    const int on = 1, listener = socket(AF_INET, SOCK_STREAM, 0);
    const int client = socket(AF_INET, SOCK_STREAM, 0);

    need(bind(listener, (void *)&at, size) == 0 && listen(listener, 1) == 0, "listen");
    need(getsockname(listener, (void *)&at, &size) == 0, "getsockname");
    need(connect(client, (void *)&at, size) == 0, "connect");
    const pid_t child = fork();
    need(child >= 0, "fork");
    me = child == 0;
    if (me == 1)
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* or it would spin for ever without its parent */
    wire = me ? accept(listener, NULL, NULL) : client;
    need(setsockopt(wire, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "setsockopt");
}

/* Pins this process to the me-th core that it may use, as the launchers do. */
static void take_own_core(const cpu_set_t *allowed)
{
    cpu_set_t own;
    int seen = 0;

    CPU_ZERO(&own);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, allowed) && seen++ == me)
            CPU_SET(cpu, &own);
    need(sched_setaffinity(0, sizeof own, &own) == 0, "sched_setaffinity");
}

static bool chosen(const char *name, char **names)
{
    for (char **n = names; *n != NULL; n++)
        if (strcmp(*n, name) == 0)
            return true;
    return names[0] == NULL;
}

int main(int argc, char **argv)
{
    const bool tcp = argc > 1 && strcmp(argv[1], "tcp") == 0;
    cpu_set_t allowed;

    need(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    if (argc < 2 || (!tcp && strcmp(argv[1], "shm") != 0) || CPU_COUNT(&allowed) < 2) {
        fputs("usage, on two cores or more: floor shm|tcp [SCENARIO...]\n", stderr);
        return 2;
    }
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    need(shared != MAP_FAILED, "mmap");
    window = shared->window;
    become_two();
    take_own_core(&allowed);
    for (size_t k = 0; k < WORDS; k++)
        source[k] = (double)(1 + k % 97);
    for (size_t k = 0; k < sizeof scenarios / sizeof *scenarios; k++)
        if (chosen(scenarios[k].name, argv + 2))
            measure(&scenarios[k], tcp);
    meet();
    if (me == 0)
        wait(NULL);
    return sink[0] < 0; /* a use of what was read */
}
