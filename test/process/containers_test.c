/* test/process/containers_test.c: ranks that share some namespaces and not others. */
#define _GNU_SOURCE
#include "test/failure/survivors.h"

enum { RANKS = 3, VICTIM = 1 };

/* A shell is the first process of each namespace, and outlives the rank's children. */
#define CONTAINER(flags)                                                                           \
    "unshare " flags " sh -c 'ip link set lo up; \"$@\"; s=$?; "                                   \
    "while [ ! -e \"$TEST_TMPDIR/over\" ]; do sleep 0.05; done; exit $s' sh"

static void end_containers(void)
{
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/over", test_scratch_dir());
    FILE *file = fopen(path, "we");
    ASSERT(file != NULL && fclose(file) == 0);
}

/* The victim leaves a child that holds all that it can inherit. */
static void outlive_a_parent(void)
{
    osc_win *win = open_window(NULL);

    job_meet(test_world(), 0, RANKS);
    if (job_rank() == VICTIM && fork() == 0) {
        job_meet(NULL, 1, RANKS);
        _exit(0);
    }
    if (job_rank() == VICTIM)
        job_vanish();
    ASSERT_BEREAVED(osc_barrier(test_world()));
    ASSERT_CONTAINS("rank 1 has died", test_last_error());
    job_meet(test_world(), 1, RANKS);
    carry_on_without(VICTIM, win);
    end_containers();
}

TEST a_death_is_seen_with_only_memory_in_common(void)
{
    IN_JOB(.ranks = RANKS, .needs = "unshare -npf --mount-proc true",
           .wrapper = CONTAINER("-npf --mount-proc"),
           .prefix = "rm -f \"$SCRATCH/over\"; UCX_TLS=sm,self");
    outlive_a_parent();
}

TEST a_death_is_seen_with_only_the_network_in_common(void)
{
    IN_JOB(.ranks = RANKS, .needs = "unshare -ipf --mount-proc true",
           .wrapper = CONTAINER("-ipf --mount-proc"),
           .prefix = "rm -f \"$SCRATCH/over\"; UCX_TLS=tcp,self");
    outlive_a_parent();
}

TEST a_rank_that_no_doorbell_reaches_only_naps(void)
{
    IN_JOB(.ranks = 2, .prefix = "UCX_TLS=sm,self", .needs = "unshare -n true",
           .wrapper = "unshare -n");
    osc__job *job = test_world()->job;
    pthread_mutex_lock(&job->lock);
    for (int i = 0; i < 10; i++) {
        (void)osc__job_catch_up(job);
        ASSERT(!osc__transport_arm(&job->transport));
    }
    pthread_mutex_unlock(&job->lock);
}

TEST a_card_that_raises_no_events_may_miss_wakeups(void)
{
    osc__resources resources = {.names = "self/memory,srd/rdmap0s6:1"};
    const osc__census census = {.is_taken = true};

    ASSERT(osc__may_miss_wakeups(&resources, &census));
    resources = (osc__resources){.names = "self/memory,rc_mlx5/mlx5_0:1"};
    ASSERT(!osc__may_miss_wakeups(&resources, &census));
}

SUITE(containers)
{
    RUN_TEST(a_death_is_seen_with_only_memory_in_common);
    RUN_TEST(a_death_is_seen_with_only_the_network_in_common);
    RUN_TEST(a_rank_that_no_doorbell_reaches_only_naps);
    RUN_TEST(a_card_that_raises_no_events_may_miss_wakeups);
}
