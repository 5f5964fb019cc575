/* test/liveness/two_hosts_test.c: heartbeats between two network namespaces and a veth pair. */
#define _GNU_SOURCE
#include "test/liveness/peer.h"

#include <fcntl.h>
#include <sched.h>

enum { RANKS = 24 };
#define SILENCE 1.0
#define WELL_PAST_SILENCE 3.3 /* keepalive needs two seconds more */
#define NO_NAMESPACES "network namespaces, or iproute2's veth links, are not allowed here"

static int home, near_host, far_host; /* network namespaces */
static osc__liveness liveness;
static osc__presence peer;

static int current_host(void)
{
    return open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
}

static bool try_on(int host, const char *command)
{
    ASSERT_EQ(0, setns(host, CLONE_NEWNET));
    const int status = system(command); /* NOLINT(cert-env33-c): the commands are our own */
    ASSERT_EQ(0, setns(near_host, CLONE_NEWNET));
    return status == 0;
}

static void leave_hosts(void)
{
    ASSERT_EQ(0, setns(home, CLONE_NEWNET));
    close(home);
    close(near_host);
    close(far_host);
}

/* Leaves the caller on the near host. Each has an eth0 without an address. */
static bool make_hosts(void)
{
    char command[160];

    home = current_host();
    if (unshare(CLONE_NEWNET) != 0) {
        close(home);
        return false;
    }
    far_host = current_host();
    ASSERT_EQ(0, unshare(CLONE_NEWNET));
    near_host = current_host();
    (void)snprintf(command, sizeof command,
                   "ip link add eth0 up type veth peer name eth0 netns /proc/%d/fd/%d", getpid(),
                   far_host);
    if (try_on(near_host, command) && try_on(far_host, "ip link set eth0 up"))
        return true;
    leave_hosts();
    return false;
}

/* Runs a command on each host, then starts the peer on the far one and the watcher on the near. */
static bool start(const char *on_near, const char *on_far, double silence)
{
    if (!make_hosts())
        return false;
    ASSERT(try_on(near_host, on_near) && try_on(far_host, on_far));
    ASSERT_EQ(0, setns(far_host, CLONE_NEWNET));
    peer = out_of_sight(start_peer(RANKS, "ib0,eth0"));
    ASSERT_EQ(0, setns(near_host, CLONE_NEWNET));
    open_liveness(&liveness, RANKS, "eth0", silence);
    return true;
}

static void finish(void)
{
    end_peer(&peer);
    osc__liveness_close(&liveness);
    leave_hosts();
}

#define NEAR_V4 "ip addr add 10.0.0.1/24 dev eth0"
#define FAR_V4 "ip addr add 10.0.0.2/24 dev eth0"
#define CUT "ip link set eth0 down"

TEST a_stopped_peer_outlasts_the_limit_but_a_cut_link_does_not(void)
{
    /* The peer's queues are so short that it needs several. */
    if (!start(NEAR_V4, FAR_V4 "; echo 16 >/proc/sys/net/core/somaxconn; true", SILENCE))
        SKIP(NO_NAMESPACES);
    ASSERT_EQ(0, kill(peer.pid, SIGSTOP));
    for (int rank = 1; rank < RANKS; rank++)
        osc__liveness_watch(&liveness, rank, &peer);
    ASSERT_EQ(-1, death_within(&liveness, WELL_PAST_SILENCE));
    ASSERT(try_on(far_host, CUT));
    for (int rank = 1; rank < RANKS; rank++)
        ASSERT(death_within(&liveness, PATIENCE) > 0);
    finish();
}

/* It begins just before a probe is due, when the last answer is oldest. */
TEST an_outage_just_within_the_limit_is_no_death(void)
{
    if (!start(NEAR_V4, FAR_V4, 2 * SILENCE))
        SKIP(NO_NAMESPACES);
    osc__liveness_watch(&liveness, 1, &peer);
    ASSERT_EQ(-1, death_within(&liveness, 0.8));
    ASSERT(try_on(far_host, "ip addr flush dev eth0; sleep 1.4; " FAR_V4));
    ASSERT_EQ(-1, death_within(&liveness, 2.2));
    finish();
}

TEST a_link_cut_at_either_end_before_the_dial_is_noticed(void)
{
    for (int near_end = 0; near_end < 2; near_end++) {
        if (!start(NEAR_V4, FAR_V4, SILENCE))
            SKIP(NO_NAMESPACES);
        ASSERT(try_on(near_end ? near_host : far_host, CUT));
        const double began = test_now();
        osc__liveness_watch(&liveness, 1, &peer);
        ASSERT_EQ(1, death_within(&liveness, PATIENCE));
        ASSERT(test_now() - began > 0.9 * SILENCE);
        finish();
    }
}

TEST without_a_limit_only_the_process_can_die(void)
{
    if (!start(NEAR_V4, FAR_V4, 0))
        SKIP(NO_NAMESPACES);
    ASSERT(try_on(near_host, CUT));
    osc__liveness_watch(&liveness, 1, &peer);
    ASSERT_EQ(-1, death_within(&liveness, 1.2));
    ASSERT(try_on(near_host, "ip link set eth0 up"));
    while (!osc__liveness_is_alive(&liveness, 1))
        ASSERT_EQ(-1, death_within(&liveness, 0.1));
    ASSERT_EQ(0, kill(peer.pid, SIGKILL));
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
    finish();
}

TEST a_routed_peer_that_has_answered_can_fall_silent(void)
{
    if (!start(NEAR_V4 " && ip route add 10.0.1.0/24 dev eth0",
               "ip addr add 10.0.1.2/24 dev eth0 && ip route add 10.0.0.0/24 dev eth0", SILENCE))
        SKIP(NO_NAMESPACES);
    osc__liveness_watch(&liveness, 1, &peer);
    ASSERT_EQ(-1, death_within(&liveness, 1.2));
    ASSERT(try_on(near_host, CUT));
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
    finish();
}

TEST no_common_network_is_no_death(void)
{
    static const char *const far_addresses[] = {"ip addr add 10.0.1.2/24 dev eth0", NEAR_V4};

    for (size_t i = 0; i < OSC__LENGTH(far_addresses); i++) {
        if (!start(NEAR_V4 " && ip link set lo up", far_addresses[i], SILENCE / 4))
            SKIP(NO_NAMESPACES);
        osc__liveness_watch(&liveness, 1, &peer);
        ASSERT_EQ(-1, death_within(&liveness, 1.2));
        finish();
    }
}

TEST ipv6_serves_where_there_is_nothing_else(void)
{
    if (access("/proc/net/if_inet6", F_OK) != 0)
        SKIP("this kernel has no IPv6");
    if (!start("ip addr add fd00::1/64 dev eth0 nodad", "ip addr add fd00::2/64 dev eth0 nodad", 5))
        SKIP(NO_NAMESPACES);
    ASSERT_EQ(1, peer.listening.count);
    osc__liveness_watch(&liveness, 1, &peer);
    ASSERT_EQ(-1, death_within(&liveness, 0.2));
    ASSERT_EQ(0, kill(peer.pid, SIGKILL));
    ASSERT_EQ(1, death_within(&liveness, PATIENCE));
    finish();
}

static void expect_choice(const char *devices, bool any_device, uint32_t count, int first_byte)
{
    osc__ip_list list;

    test_context("devices \"%s\", any %d", devices, any_device);
    ASSERT(osc__ip_choose(&list, devices, any_device));
    ASSERT_EQ(count, list.count);
    ASSERT_EQ(first_byte, list.items[0].bytes[0]);
}

TEST only_the_given_devices_are_listened_on(void)
{
    if (!start(NEAR_V4, FAR_V4, SILENCE))
        SKIP(NO_NAMESPACES);
    ASSERT(try_on(near_host, "ip link add eth00 up type veth peer name eth1 && "
                             "ip addr add 192.168.0.1/24 dev eth00"));
    test_sleep(1.1); /* the kernel marks links as running once a second */
    expect_choice("eth0", true, 1, 10);
    expect_choice("lo,eth00", false, 1, 192);
    expect_choice("eth0,eth00", false, 2, 10);
    expect_choice("", false, 1, 127);
    expect_choice("", true, 1, 10); /* eth00 has no carrier */
    finish();
}

SUITE(two_hosts)
{
    RUN_TEST(a_stopped_peer_outlasts_the_limit_but_a_cut_link_does_not);
    RUN_TEST(an_outage_just_within_the_limit_is_no_death);
    RUN_TEST(a_link_cut_at_either_end_before_the_dial_is_noticed);
    RUN_TEST(without_a_limit_only_the_process_can_die);
    RUN_TEST(a_routed_peer_that_has_answered_can_fall_silent);
    RUN_TEST(no_common_network_is_no_death);
    RUN_TEST(ipv6_serves_where_there_is_nothing_else);
    RUN_TEST(only_the_given_devices_are_listened_on);
}
