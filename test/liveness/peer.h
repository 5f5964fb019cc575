/* test/liveness/peer.h: a child process to watch, and a watcher to watch it. */
#ifndef TEST_LIVENESS_PEER_H
#define TEST_LIVENESS_PEER_H

#include "test/harness.h"
#include "transports/liveness/liveness.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define PATIENCE 20.0 /* seconds, for what must happen */

static inline osc__presence open_liveness(osc__liveness *liveness, int size, const char *devices,
                                          double silence)
{
    osc__cause cause;

    if (osc__liveness_open(liveness, size, silence, &cause) != OSC_OK ||
        osc__liveness_listen(liveness, devices, false, &cause) != OSC_OK)
        FAIL("%s", cause.text);
    osc__liveness_show_token(liveness);
    return liveness->mine;
}

/* The child opens its liveness and then does nothing at all. */
static inline osc__presence start_peer(int size, const char *devices)
{
    osc__presence presence;
    int ends[2];

    ASSERT_EQ(0, pipe(ends));
    const pid_t child = fork();
    ASSERT(child >= 0);
    if (child == 0) {
        osc__liveness liveness;

        prctl(PR_SET_PDEATHSIG, SIGKILL);
        presence = open_liveness(&liveness, size, devices, 1);
        ASSERT_EQ(sizeof presence, write(ends[1], &presence, sizeof presence));
        for (;;)
            pause();
    }
    close(ends[1]);
    ASSERT_EQ(sizeof presence, read(ends[0], &presence, sizeof presence));
    close(ends[0]);
    return presence;
}

/* As a neighbour in another pid namespace describes itself, so that its token is watched. */
static inline osc__presence in_a_container(osc__presence presence)
{
    presence.pid_space++;
    return presence;
}

/* As a peer on another host does, so that only a heartbeat can watch it. */
static inline osc__presence out_of_sight(osc__presence presence)
{
    presence.host++;
    return in_a_container(presence);
}

static inline void end_peer(const osc__presence *peer)
{
    ASSERT_EQ(0, kill(peer->pid, SIGKILL));
    ASSERT_EQ(peer->pid, waitpid(peer->pid, NULL, 0));
}

static inline bool has_news(const osc__liveness *liveness, double seconds)
{
    struct pollfd news = {osc__liveness_fd(liveness), POLLIN, 0};

    return poll(&news, 1, seconds > 0 ? (int)(seconds * 1e3) : 0) == 1;
}

/* Looks only when the descriptor says so, as a sleeping rank would. -1 if nobody died. */
static inline int death_within(osc__liveness *liveness, double seconds)
{
    const double end = test_now() + seconds;
    int dead = -1;

    while (dead < 0 && has_news(liveness, end - test_now()))
        dead = osc__liveness_next_death(liveness);
    return dead;
}

/* As a rank that waits for `rank` does. */
static inline bool dies_while_awaited(osc__liveness *liveness, int rank, const osc__presence *peer)
{
    const double end = test_now() + PATIENCE;

    while (!osc__watch_is_over(&liveness->watches[rank]) && test_now() < end) {
        osc__liveness_watch(liveness, rank, peer);
        (void)death_within(liveness, 0.05);
    }
    return osc__watch_is_over(&liveness->watches[rank]);
}

#endif
