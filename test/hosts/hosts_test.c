/* test/hosts/hosts_test.c: jobs on two hosts, where one window mixes routes and a link can fail. */
#include "test/command.h"
#include "test/hosts/hosts.h"

enum { RANKS = 4, PER_HOST = RANKS / 2 };

static bool uses_rdma(void)
{
    return getenv("OSC_USE_RDMA") != NULL;
}

TEST one_window_mixes_routes_under_one_lock(void)
{
    const int rounds = 100;
    int64_t *cells, count;
    osc_win_info info;
    osc_team *host;
    osc_win *shared;

    ACROSS_HOSTS("", .ranks = RANKS);
    osc_win *win = open_window(&cells);
    for (int rank = 0; rank < RANKS; rank++) {
        ASSERT_OK(osc_win_query(win, rank, &info));
        ASSERT_EQ(rank == job_rank()                         ? OSC_ROUTE_SELF
                  : rank / PER_HOST == job_rank() / PER_HOST ? OSC_ROUTE_MAPPED
                  : uses_rdma()                              ? OSC_ROUTE_RDMA
                                                             : OSC_ROUTE_MESSAGE,
                  info.route);
    }
    for (int i = 0; i < rounds * RANKS; i++) {
        ASSERT_OK(osc_lock(win, i % RANKS, OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_get(win, i % RANKS, 0, &count, WORD));
        ASSERT_OK(osc_flush(win, i % RANKS));
        count++;
        ASSERT_OK(osc_put(win, i % RANKS, 0, &count, WORD));
        ASSERT_OK(osc_unlock(win, i % RANKS));
    }
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ(rounds * RANKS, cells[0]);
    ASSERT_OK(osc_win_free(win));
    ASSERT_EQ(OSC_ERR_UNSUPPORTED,
              osc_win_allocate_shared(test_world(), WORD, WORD, NULL, &cells, &shared));
    ASSERT_OK(osc_team_split_host(test_world(), &host));
    ASSERT_EQ(PER_HOST, osc_size(host));
    ASSERT_OK(osc_team_free(host));
}

TEST random_programs_match_the_model(void)
{
    if (!job_is_possible(HOSTS_EXIST))
        return;
    ASSERT_CONTAINS("[  PASSED  ] 1 ",
                    test_shell(0, "TEST_ROUTE=tcp TEST_TMPDIR=\"$SCRATCH\" " ON_TWO_HOSTS
                                  " \"$OSCRUN\" -n 4 test/hosts/on_host.sh \"$MODEL\""));
}

/* Only the leaders, ranks 0 and 4, carry these collectives from host to host. */
TEST word_of_a_death_reaches_ranks_that_never_talked_to_it(void)
{
    const int victim = 5;

    ACROSS_HOSTS("", .ranks = 8, .deaths = 1);
    osc_win *win = open_window(NULL);
    if (job_rank() == victim)
        job_die();
    ASSERT_BEREAVED(osc_counter_wait(win, 0, 1, OSC_FOREVER));
    ASSERT_CONTAINS("rank 5 has died", test_last_error());
    carry_on_without(victim, win);
}

/* One waiter is mapped, one is the target, and one is remote. */
TEST a_holder_on_either_host_poisons_the_lock_for_all(void)
{
    const int victim = 1 + job_variant();

    ACROSS_HOSTS("", .ranks = RANKS, .deaths = 1, .variants = 2);
    osc_win *win = open_window(NULL);
    if (job_rank() == victim)
        hold_lock(win, 0, OSC_LOCK_EXCLUSIVE);
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == victim)
        job_die();
    ASSERT_BEREAVED(add_under_lock(win, 0, OSC_LOCK_SHARED));
    carry_on_without(victim, win);
}

TEST after_a_cut_each_host_carries_on_alone(void)
{
    static int64_t buffer[WORDS];
    const int first = job_rank() / PER_HOST * PER_HOST, neighbours[] = {first, first + 1};
    const int far = (job_rank() + PER_HOST) % RANKS;

    ACROSS_HOSTS("OSC_SILENCE_LIMIT=1", .ranks = RANKS);
    osc_win *win = open_window(NULL);
    ASSERT_OK(osc_lock_all(win, 0));
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == RANKS - 1)
        test_shell(0, "ip link set eth0 down");
    job_meet(test_world(), 1, RANKS);
    const double cut = test_now();
    if (job_rank() == first) { /* with data unacknowledged, and with none */
        (void)osc_put(win, far, 0, buffer, sizeof buffer);
        ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_flush(win, far));
    } else {
        ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_barrier(test_world()));
    }
    ASSERT_CONTAINS("cannot be reached", test_last_error());
    ASSERT(test_now() - cut < 8);                    /* the kernel alone would take minutes */
    const osc_status unlocked = osc_unlock_all(win); /* which may be first to miss a far rank */
    ASSERT(unlocked == OSC_ERR_PEER_FAILED || (unlocked == OSC_OK && job_rank() != first));
    work_together(neighbours, PER_HOST);
    ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_win_free(win));
    test_finalize(OSC_ERR_PEER_FAILED);
    job_meet(NULL, 2, RANKS);
}

TEST a_stopped_rank_on_another_host_is_not_dead(void)
{
    ACROSS_HOSTS("OSC_SILENCE_LIMIT=1", .ranks = RANKS);
    osc_win *win = open_window(NULL);
    if (job_rank() == RANKS - 1) {
        job_stop();
    } else if (job_rank() == RANKS - 2) {
        job_await_stop(RANKS - 1);
        test_sleep(3);
        job_resume(RANKS - 1);
    }
    ASSERT_OK(add_under_lock(win, RANKS - 1, OSC_LOCK_EXCLUSIVE));
    ASSERT_OK(osc_win_free(win));
}

SUITE(hosts)
{
    RUN_TEST(one_window_mixes_routes_under_one_lock);
    RUN_TEST(random_programs_match_the_model);
    RUN_TEST(word_of_a_death_reaches_ranks_that_never_talked_to_it);
    RUN_TEST(a_holder_on_either_host_poisons_the_lock_for_all);
    RUN_TEST(after_a_cut_each_host_carries_on_alone);
    RUN_TEST(a_stopped_rank_on_another_host_is_not_dead);
}
