/* test/liveness/one_host_test.c: watching processes by pidfd, by token, and over loopback. */
#define _GNU_SOURCE
#include "test/liveness/peer.h"

#include <sys/resource.h>

enum { RANKS = 40 };

static osc__liveness liveness;

enum { BY_PIDFD = 1, BY_TOKEN = 2, BY_HEARTBEAT = 4, BY_ANY = 7 };

static void on_signs(int signs, void (*scenario)(const osc__presence *peer))
{
    for (int sign = BY_PIDFD; sign <= BY_HEARTBEAT; sign *= 2) {
        if ((signs & sign) == 0)
            continue;
        const osc__presence peer = start_peer(RANKS, "");
        const osc__presence seen = sign == BY_PIDFD   ? peer
                                   : sign == BY_TOKEN ? in_a_container(peer)
                                                      : out_of_sight(peer);

        test_context("by sign %d", sign);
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
    ASSERT_EQ(-1, death_within(&liveness, 0.6));
    ASSERT(!osc__liveness_is_dead(&liveness, 1));

    ASSERT_EQ(0, kill(peer->pid, SIGKILL)); /* and it stays a zombie */
    ASSERT_EQ(0, waitid(P_PID, (id_t)peer->pid, &(siginfo_t){0}, WEXITED | WNOWAIT));
    ASSERT(has_news(&liveness, PATIENCE));
    ASSERT(osc__liveness_is_dead(&liveness, 1));
    ASSERT(has_news(&liveness, 0));
    ASSERT_EQ(1, osc__liveness_next_death(&liveness));

    osc__liveness_watch(&liveness, 1, peer);
    ASSERT_EQ(-1, death_within(&liveness, 0.6));
    ASSERT(!has_news(&liveness, 0));
    ASSERT(osc__liveness_is_dead(&liveness, 1));
    end_peer(peer);
}

TEST a_stopped_peer_lives_and_a_zombie_is_news_once(void)
{
    on_signs(BY_ANY, stop_then_kill);
}

static void watch_too_late(const osc__presence *peer)
{
    end_peer(peer);
    osc__liveness_watch(&liveness, 1, peer);
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
}

TEST a_peer_that_is_gone_already_is_dead(void)
{
    on_signs(BY_PIDFD | BY_TOKEN, watch_too_late);
}

static void be_refused(const osc__presence *peer)
{
    end_peer(peer);
    osc__liveness_watch(&liveness, 1, peer);
    ASSERT_EQ(1, osc__liveness_next_doubt(&liveness));
    ASSERT_EQ(-1, osc__liveness_next_doubt(&liveness));
    ASSERT_EQ(-1, death_within(&liveness, 2.7));
}

/* A firewall says the same. */
TEST a_refusal_from_a_host_that_never_answered_is_only_a_doubt(void)
{
    on_signs(BY_HEARTBEAT, be_refused);
}

/* Nobody passes on word of this death. */
static void await_one_of_many(const osc__presence *peer)
{
    osc__presence last = start_peer(RANKS, "");
    int descriptors = 0;

    last.host = peer->host;
    last.pid_space = peer->pid_space;
    for (int rank = 1; rank < RANKS; rank++) {
        osc__liveness_watch(&liveness, rank, rank < RANKS - 1 ? peer : &last);
        descriptors += osc__watch_has_fd(&liveness.watches[rank]);
    }
    ASSERT_EQ(osc__watch_is_remote(&liveness, &liveness.watches[1]) ? 1 : OSC__MOST_PIDFDS,
              descriptors);
    end_peer(&last);
    ASSERT(dies_while_awaited(&liveness, RANKS - 1, &last));
    ASSERT(!osc__liveness_is_dead(&liveness, 1));
    end_peer(peer);
}

TEST many_peers_take_few_descriptors_yet_an_awaited_death_is_seen(void)
{
    on_signs(BY_PIDFD | BY_HEARTBEAT, await_one_of_many);
}

static void lose_every_rank(const osc__presence *peer)
{
    bool reported[RANKS] = {false};

    for (int rank = 0; rank < OSC__MOST_PIDFDS; rank++)
        osc__liveness_watch(&liveness, rank, peer);
    end_peer(peer);
    for (int i = 0; i < OSC__MOST_PIDFDS; i++) {
        const int dead = death_within(&liveness, PATIENCE);

        ASSERT(dead >= 0 && !reported[dead]);
        reported[dead] = true;
    }
    ASSERT_EQ(-1, osc__liveness_next_death(&liveness));
}

TEST many_deaths_at_once_are_each_reported(void)
{
    on_signs(BY_ANY, lose_every_rank);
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
    while (liveness.watches[1].state == OSC__WATCH_TO_RETRY)
        ASSERT_EQ(-1, death_within(&liveness, 0.1));
    end_peer(peer);
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
}

TEST running_out_of_descriptors_only_delays_the_watch(void)
{
    on_signs(BY_ANY, watch_without_descriptors);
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

TEST a_child_keeps_no_sign_of_life_going(void)
{
    const osc__presence mine = open_liveness(&liveness, 3, "", 1);
    const osc__presence seen[] = {in_a_container(mine), out_of_sight(mine)};
    osc__presence child = start_peer(3, "");
    osc__liveness watcher;

    ASSERT_EQ(1, mine.listening.count);
    ASSERT(osc__ip_is_loopback(&mine.listening.items[0]));
    open_liveness(&watcher, 3, "", 1);
    osc__liveness_watch(&watcher, 1, &seen[0]);
    osc__liveness_watch(&watcher, 2, &seen[1]);
    ASSERT_EQ(-1, death_within(&watcher, 0.1));
    osc__liveness_close(&liveness);
    ASSERT(death_within(&watcher, PATIENCE) > 0 && death_within(&watcher, PATIENCE) > 0);
    osc__liveness_close(&watcher);
    end_peer(&child);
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
    RUN_TEST(a_refusal_from_a_host_that_never_answered_is_only_a_doubt);
    RUN_TEST(many_peers_take_few_descriptors_yet_an_awaited_death_is_seen);
    RUN_TEST(many_deaths_at_once_are_each_reported);
    RUN_TEST(running_out_of_descriptors_only_delays_the_watch);
    RUN_TEST(a_reused_pid_is_a_death);
    RUN_TEST(another_hosts_loopback_is_never_dialled);
    RUN_TEST(a_child_keeps_no_sign_of_life_going);
    RUN_TEST(a_presence_has_no_padding);
}
