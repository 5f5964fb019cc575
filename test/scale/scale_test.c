/* test/scale/scale_test.c: in a job too large for every rank to know every other, a rank pays for
 * the peers that it talks to, and still hears of every failure. */
#define _GNU_SOURCE
#include "test/failure/survivors.h"

#include <glob.h>
#include <malloc.h>

enum { JUST_LARGE = OSC__MOST_EAGER_RANKS + 2 };

typedef struct cost {
    int64_t descriptors, endpoints, addresses, heap_kib, requests;
} cost;

static int64_t launcher_requests;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
ssize_t __real_send(int fd, const void *data, size_t bytes, int flags);

ssize_t __wrap_send(int fd, const void *data, size_t bytes, int flags)
{
    __atomic_fetch_add(&launcher_requests, 1, __ATOMIC_RELAXED);
    return __real_send(fd, data, bytes, flags);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static cost own_cost(void)
{
    osc__job *job = test_world()->job;
    const struct mallinfo2 heap = mallinfo2();
    glob_t descriptors;

    ASSERT_EQ(0, glob("/proc/self/fd/*", 0, NULL, &descriptors));
    cost mine = {(int64_t)descriptors.gl_pathc, 0, 0, (int64_t)(heap.uordblks + heap.hblkhd) >> 10,
                 OSC__PEEK(launcher_requests)};
    globfree(&descriptors);
    pthread_mutex_lock(&job->lock);
    for (int rank = 0; rank < job->transport.size; rank++) {
        mine.endpoints += job->transport.peers[rank].endpoint != NULL;
        mine.addresses += job->transport.peers[rank].address != NULL;
    }
    pthread_mutex_unlock(&job->lock);
    return mine;
}

static int ring_ranks(void)
{
    const char *given = getenv("SCALE_RANKS");

    return given != NULL ? (int)strtol(given, NULL, 10) : 40;
}

TEST a_ring_costs_each_rank_a_few_links(void)
{
    const int size = ring_ranks(), logarithm = 32 - __builtin_clz((unsigned)size - 1);
    int64_t *cell;
    osc_win *win;

    IN_JOB(.ranks = size, .prefix = "ulimit -Sn 256;", .shows = "each of");
    const int64_t rank = osc_rank(test_world());
    ASSERT_OK(osc_win_allocate(test_world(), WORD, WORD, NULL, &cell, &win));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_put(win, (int)(rank + 1) % size, 0, &rank, WORD));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ((rank + size - 1) % size, *cell);

    cost most = own_cost();
    if (rank == 0) { /* it reads a few records of each rank, for all */
        ASSERT(most.requests >= size);
        most.requests -= 4 * (int64_t)(size - 1);
    }
    ASSERT_OK(osc_allreduce(test_world(), &most, &most, sizeof most / WORD, OSC_INT64, OSC_MAX));
    if (rank == 0)
        printf("each of %d ranks has at most %d descriptors, %d endpoints, %d addresses and %d KiB "
               "of heap, after %d requests to the launcher\n",
               size, (int)most.descriptors, (int)most.endpoints, (int)most.addresses,
               (int)most.heap_kib, (int)most.requests);
    ASSERT(most.requests <= 30 + 3 * most.addresses);
    ASSERT(most.descriptors < 100);
    ASSERT(most.endpoints <= 4 * logarithm && most.addresses <= 4 * logarithm);
    ASSERT_OK(osc_win_free(win));
}

TEST every_rank_hears_of_a_death(void)
{
    const int victim = 5;

    IN_JOB(.ranks = JUST_LARGE, .deaths = 1);
    osc_win *win = open_window(NULL);
    if (job_rank() == victim)
        job_die();
    ASSERT_BEREAVED(osc_counter_wait(win, 0, 1, OSC_FOREVER));
    ASSERT_CONTAINS("rank 5 has died", test_last_error());
    job_meet(test_world(), 0, JUST_LARGE - 1);
    ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_win_free(win));
    test_finalize(OSC_ERR_PEER_FAILED);
}

/* Every third rank shares an IPC namespace, and so a host. */
#define THREE_HOSTS                                                                                \
    "unshare -m sh -c 'mount -t tmpfs none /run; for h in 0 1 2; do touch /run/$h; "               \
    "unshare --ipc=/run/$h true; done; exec \"$@\"' sh"

TEST every_rank_knows_each_ranks_host(void)
{
    IN_JOB(.ranks = JUST_LARGE, .needs = THREE_HOSTS " true",
           .prefix = "UCX_TLS=sm,tcp,self " THREE_HOSTS,
           .wrapper = "sh -c 'exec nsenter --ipc=/run/$((PMI_RANK % 3)) \"$@\"' sh");
    for (int rank = 0; rank < JUST_LARGE; rank++)
        ASSERT_EQ(rank % 3, test_world()->job->transport.peers[rank].host);
    ASSERT_OK(osc_barrier(test_world()));
}

static void end_if_refused(void *context, osc_status status, const char *message)
{
    ASSERT_EQ(OSC_ERR_ARG, status);
    ASSERT_CONTAINS(context, message);
    job_meet(NULL, 0, JUST_LARGE);
    exit(0);
}

void test_configure(osc_options *options)
{
    options->context = getenv("EXPECTED_REFUSAL");
    if (options->context != NULL)
        options->on_error = end_if_refused;
}

TEST one_ranks_failure_to_start_is_named_on_all(void)
{
    static const char *const cases[][3] = {
        {"OSC_TIMEOUT", "soon", "OSC_TIMEOUT"},
        {"OSC_USE_RDMA", "always", "rank 7 and rank 0 disagree"}};

    IN_JOB(.ranks = JUST_LARGE, .variants = OSC__LENGTH(cases), .prefix = "OSC_USE_RDMA=never");
    const char *const *chosen = cases[job_variant()];
    if (job_rank() == 7)
        ASSERT_EQ(0, setenv(chosen[0], chosen[1], 1));
    ASSERT_EQ(0, setenv("EXPECTED_REFUSAL", chosen[2], 1));
    FAIL("a job of %d ranks has started", osc_size(test_world()));
}

SUITE(scale)
{
    RUN_TEST(a_ring_costs_each_rank_a_few_links);
    RUN_TEST(every_rank_hears_of_a_death);
    RUN_TEST(every_rank_knows_each_ranks_host);
    RUN_TEST(one_ranks_failure_to_start_is_named_on_all);
}
