/* test/liveness/one_host_test.c: watching processes by pidfd, and by heartbeat over loopback. */
#define _GNU_SOURCE
#include "test/liveness/peer.h"

#include <fcntl.h>
#include <sys/resource.h>

enum { RANKS = 40 };

static osc__liveness liveness;

static void on_both_signs(void (*scenario)(const osc__presence *peer))
{
    for (int heartbeat = 0; heartbeat < 2; heartbeat++) {
        const osc__presence peer = start_peer(RANKS, "");
        const osc__presence seen = heartbeat ? out_of_sight(peer) : peer;

        test_context("by %s", heartbeat ? "heartbeat" : "pidfd");
        open_liveness(&liveness, RANKS, "", 1);
        scenario(&seen);
        osc__liveness_close(&liveness);
    }
}

static void stop_then_kill(const osc__presence *peer)
{
    ASSERT_EQ(0, kill(peer->pid, SIGSTOP));
    ASSERT_EQ(peer->pid, waitpid(peer->pid, NULL, WUNTRACED));
    osc__liveness_watch(&liveness, 1, peer);
    ASSERT(!has_news(&liveness, 0.3));
    ASSERT(!osc__liveness_is_dead(&liveness, 1));

    ASSERT_EQ(0, kill(peer->pid, SIGKILL)); /* and it stays a zombie */
    ASSERT(has_news(&liveness, PATIENCE));
    ASSERT(osc__liveness_is_dead(&liveness, 1));
    ASSERT(has_news(&liveness, 0));
    ASSERT_EQ(1, osc__liveness_next_death(&liveness));

    osc__liveness_watch(&liveness, 1, peer);
    ASSERT(!has_news(&liveness, 0));
    ASSERT_EQ(-1, osc__liveness_next_death(&liveness));
    ASSERT(osc__liveness_is_dead(&liveness, 1));
    end_peer(peer);
}

TEST a_stopped_peer_lives_and_a_zombie_is_news_once(void)
{
    on_both_signs(stop_then_kill);
}

static void watch_too_late(const osc__presence *peer)
{
    end_peer(peer);
    osc__liveness_watch(&liveness, 1, peer);
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
}

TEST a_peer_that_is_gone_already_is_dead(void)
{
    on_both_signs(watch_too_late);
}

static void lose_every_rank(const osc__presence *peer)
{
    bool reported[RANKS] = {false};

    for (int rank = 0; rank < RANKS; rank++)
        osc__liveness_watch(&liveness, rank, peer);
    end_peer(peer);
    for (int i = 0; i < RANKS; i++) {
        const int dead = death_within(&liveness, PATIENCE);

        ASSERT(dead >= 0 && !reported[dead]);
        reported[dead] = true;
    }
    ASSERT(!has_news(&liveness, 0));
}

TEST many_deaths_at_once_are_each_reported(void)
{
    on_both_signs(lose_every_rank);
}

static void watch_without_descriptors(const osc__presence *peer)
{
    struct rlimit usual;

    ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &usual));
    const struct rlimit spent = {1, usual.rlim_max};
    ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &spent));
    osc__liveness_watch(&liveness, 1, peer);
    const int dead = death_within(&liveness, 1.2);
    ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &usual));
    ASSERT_EQ(-1, dead);
    end_peer(peer);
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
}

TEST running_out_of_descriptors_only_delays_the_watch(void)
{
    on_both_signs(watch_without_descriptors);
}

TEST a_reused_pid_is_a_death(void)
{
    osc__presence earlier = open_liveness(&liveness, 2, "", 1);
    const bool numbered = earlier.process != 0;

    earlier.process++;
    osc__liveness_watch(&liveness, 1, &earlier);
    const bool dead = osc__liveness_is_dead(&liveness, 1);
    osc__liveness_close(&liveness);
    if (!numbered)
        SKIP("there is no pidfd here");
    ASSERT(dead);
}

TEST another_hosts_loopback_is_never_dialled(void)
{
    osc__presence peer = out_of_sight(start_peer(2, ""));

    end_peer(&peer); /* so that a dial would be refused */
    peer.net_space++;
    open_liveness(&liveness, 2, "", 1);
    osc__liveness_watch(&liveness, 1, &peer);
    ASSERT(!has_news(&liveness, 0.1));
    osc__liveness_close(&liveness);
}

TEST the_listener_stays_only_while_someone_needs_it(void)
{
    const osc__presence mine = open_liveness(&liveness, 2, "", 1);
    osc__presence all[] = {mine, out_of_sight(mine)};

    ASSERT_EQ(1, mine.listening.count);
    ASSERT(osc__ip_is_loopback(&mine.listening.items[0]));
    ASSERT(fcntl(liveness.listener.sockets[0], F_GETFD) & FD_CLOEXEC);
    osc__liveness_settle(&liveness, all);
    ASSERT_EQ(1, liveness.listener.count);
    all[1] = mine;
    all[1].has_pidfd = 0;
    osc__liveness_settle(&liveness, all);
    ASSERT_EQ(1, liveness.listener.count);
    all[1] = mine;
    osc__liveness_settle(&liveness, all);
    ASSERT_EQ(mine.has_pidfd ? 0 : 1, liveness.listener.count);
    osc__liveness_close(&liveness);
}

TEST a_presence_has_no_padding(void)
{
    ASSERT_EQ(16 + 1 + 1 + 2, sizeof(osc__ip));
    ASSERT_EQ(4 * 8 + 3 * 4 + 4 + OSC__MOST_IPS * sizeof(osc__ip), sizeof(osc__presence));
}

SUITE(one_host)
{
    RUN_TEST(a_stopped_peer_lives_and_a_zombie_is_news_once);
    RUN_TEST(a_peer_that_is_gone_already_is_dead);
    RUN_TEST(many_deaths_at_once_are_each_reported);
    RUN_TEST(running_out_of_descriptors_only_delays_the_watch);
    RUN_TEST(a_reused_pid_is_a_death);
    RUN_TEST(another_hosts_loopback_is_never_dialled);
    RUN_TEST(the_listener_stays_only_while_someone_needs_it);
    RUN_TEST(a_presence_has_no_padding);
}
