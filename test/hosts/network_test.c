/* test/hosts/network_test.c: firewalls and outages between two hosts end no job, and the hosts cost
 * each other few sockets. */
#define _GNU_SOURCE
#include "test/command.h"
#include "test/hosts/hosts.h"

enum { RANKS = 4, MANY_RANKS = 12 };

static bool is_last(void)
{
    return job_rank() == osc_size(test_world()) - 1;
}

static void visit_all(osc_win *win)
{
    for (int rank = 0; rank < osc_size(test_world()); rank++)
        ASSERT_OK(add_under_lock(win, rank, OSC_LOCK_SHARED));
}

/* Only UCX's ports are open on the second host. */
static void raise_firewall(const char *verdict)
{
    char command[400];

    (void)snprintf(
        command, sizeof command,
        "/usr/sbin/nft 'add table ip t; add chain ip t in { type filter hook "
        "input priority 0; }; add rule ip t in iif eth0 tcp flags & (syn|ack) == syn tcp "
        "dport != 20000-20099 %s'",
        verdict);
    test_shell(0, command);
}

TEST a_firewall_kills_nobody_and_hides_no_death(void)
{
    static const char *const verdicts[] = {"reject with tcp reset",
                                           "reject with icmp type host-prohibited", "drop"};

    if (access("/usr/sbin/nft", X_OK) != 0)
        SKIP("nftables is not installed");
    ACROSS_HOSTS("OSC_SILENCE_LIMIT=1 UCX_TCP_PORT_RANGE=20000-20099", .ranks = RANKS, .deaths = 1,
                 .variants = OSC__LENGTH(verdicts));
    if (job_rank() == RANKS - 1)
        raise_firewall(verdicts[job_variant()]);
    job_meet(NULL, 0, RANKS);
    osc_win *win = open_window(NULL);
    visit_all(win);
    job_meet(test_world(), 2, RANKS);
    if (is_last())
        job_stop();
    else
        test_sleep(3.5);
    if (job_rank() == RANKS - 2)
        job_resume(RANKS - 1);
    ASSERT_OK(osc_barrier(test_world()));
    job_meet(test_world(), 1, RANKS);
    if (is_last())
        job_die();
    ASSERT_BEREAVED(osc_barrier(test_world()));
    carry_on_without(RANKS - 1, win);
}

static int count_sockets_with_keepalive(void)
{
    int count = 0;

    for (int fd = 0; fd < 256; fd++) {
        int is_on = 0;
        socklen_t length = sizeof is_on;

        count += getsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &is_on, &length) == 0 && is_on;
    }
    return count;
}

/* Most links, and some ranks' first heartbeat, are first needed while the cable is out. */
TEST links_open_and_last_through_an_outage(void)
{
    ACROSS_HOSTS("OSC_SILENCE_LIMIT=never", .ranks = MANY_RANKS);
    osc_win *win = open_window(NULL);
    job_meet(test_world(), 0, MANY_RANKS);
    if (is_last())
        test_shell(0, "ip link set eth0 down");
    job_meet(test_world(), 1, MANY_RANKS);
    if (is_last())
        test_shell(0, "sleep 1.5; ip link set eth0 up");
    visit_all(win);
    ASSERT_EQ(0, count_sockets_with_keepalive()); /* which would end a longer outage */
    ASSERT_OK(osc_win_free(win));
}

static int count_heartbeats(void)
{
    osc__job *job = test_world()->job;
    int count = 0;

    pthread_mutex_lock(&job->lock);
    for (int rank = 0; rank < job->transport.size; rank++)
        count += job->transport.liveness.watches[rank].state == OSC__WATCH_BY_HEARTBEAT;
    pthread_mutex_unlock(&job->lock);
    return count;
}

TEST one_heartbeat_serves_a_host(void)
{
    int heartbeats;

    ACROSS_HOSTS("", .ranks = MANY_RANKS);
    osc_win *win = open_window(NULL);
    visit_all(win);
    heartbeats = count_heartbeats();
    ASSERT_OK(osc_allreduce(test_world(), &heartbeats, &heartbeats, 1, OSC_INT32, OSC_SUM));
    ASSERT(heartbeats >= MANY_RANKS && heartbeats < 2 * MANY_RANKS); /* a long wait adds one */
    ASSERT_OK(osc_win_free(win));
}

SUITE(network)
{
    RUN_TEST(a_firewall_kills_nobody_and_hides_no_death);
    RUN_TEST(links_open_and_last_through_an_outage);
    RUN_TEST(one_heartbeat_serves_a_host);
}
