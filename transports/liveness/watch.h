/* transports/liveness/watch.h: the state of the watch on each peer, and how one starts and ends.
 *
 * The signs come from kernels: a pidfd where the peer's pid is visible, else its token where memory
 * is shared, else a heartbeat connection. Descriptors are few, so a rank holds some pidfds and one
 * heartbeat for each host. The other peers are left to those that watch them, who spread the word.
 */
#ifndef OSC_TRANSPORTS_LIVENESS_WATCH_H
#define OSC_TRANSPORTS_LIVENESS_WATCH_H

#include "transports/liveness/heartbeat.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

enum { OSC__MOST_PIDFDS = 16 };

typedef enum osc__watch_state {
    OSC__WATCH_NOT_ASKED = 0,
    OSC__WATCH_BY_PIDFD,
    OSC__WATCH_BY_TOKEN,
    OSC__WATCH_BY_HEARTBEAT,
    OSC__WATCH_BY_OTHERS,
    OSC__WATCH_TO_RETRY,
    OSC__WATCH_IMPOSSIBLE, /* the peer has no address that we could use */
    OSC__WATCH_ENDED,      /* its kernel has said so */
    OSC__WATCH_LOST        /* it answers nothing here, though others may still reach it */
} osc__watch_state;

/* A heartbeat that has never been answered may only have met a firewall. So the transport is asked
 * to try the way that messages take, and an answer there lifts the doubt. */
typedef enum osc__doubt {
    OSC__DOUBT_NONE,
    OSC__DOUBT_RAISED,
    OSC__DOUBT_PASSED_ON,
    OSC__DOUBT_LIFTED
} osc__doubt;

/* What became of the heartbeats that ranks dialled while the job was starting, so when no host was
 * out. The job goes by the largest. */
typedef enum osc__first_dials {
    OSC__NONE_DIALLED,
    OSC__ALL_ANSWERED,
    OSC__SOME_BARRED
} osc__first_dials;

typedef struct osc__watch {
    osc__watch_state state;
    int fd;                  /* while by pidfd or by heartbeat */
    osc__reachability reach; /* of the latest dial */
    osc__doubt doubt;
    bool was_answered;
    unsigned ticks;    /* in doubt. Unlike seconds, they pass only while this rank runs. */
    double dialled_at; /* when the doubt began */
    osc__presence peer;
} osc__watch;

typedef struct osc__liveness {
    osc__watch *watches; /* by rank; NULL when closed */
    int size;
    int *asked, *dead; /* ranks, in the order of watching and of finding */
    int asked_count, found, reported, pidfds;
    int latest;     /* the rank last asked for */
    int insistence; /* ticks since another was */
    bool was_asked; /* in this tick */
    bool any_doubt;
    int epoll;
    int news;  /* an eventfd, readable while found > reported */
    int timer; /* ticks while any watch needs looking after */
    bool timer_set;
    double silence;
    uint32_t first_dials;
    osc__presence mine;
    osc__listener listener;
    void *token;
} osc__liveness;

/* An epoll event carries a rank, or one of these. */
enum { OSC__LIVENESS_NEWS = -1, OSC__LIVENESS_TIMER = -2 };

static inline bool osc__liveness_enrol(osc__liveness *liveness, int fd, int tag)
{
    struct epoll_event event;

    memset(&event, 0, sizeof event);
    event.events = EPOLLIN;
    event.data.fd = tag;
    return fd >= 0 && epoll_ctl(liveness->epoll, EPOLL_CTL_ADD, fd, &event) == 0;
}

static inline bool osc__watch_has_fd(const osc__watch *watch)
{
    return watch->state == OSC__WATCH_BY_PIDFD || watch->state == OSC__WATCH_BY_HEARTBEAT;
}

static inline bool osc__watch_is_over(const osc__watch *watch)
{
    return watch->state >= OSC__WATCH_ENDED;
}

static inline bool osc__watch_needs_ticks(const osc__watch *watch)
{
    return watch->state == OSC__WATCH_BY_TOKEN || watch->state == OSC__WATCH_BY_OTHERS ||
           watch->state == OSC__WATCH_TO_RETRY ||
           (watch->state == OSC__WATCH_BY_HEARTBEAT && !watch->was_answered);
}

static inline void osc__liveness_schedule(osc__liveness *liveness, const osc__watch *watch)
{
    const struct itimerspec half_a_second = {{0, 0}, {0, 500000000}};

    if (!liveness->timer_set && osc__watch_needs_ticks(watch))
        liveness->timer_set = timerfd_settime(liveness->timer, 0, &half_a_second, NULL) == 0;
}

/* Gives up the descriptor of the state before. A death is final. */
OSC__COLD void osc__watch_set(osc__liveness *liveness, int rank, osc__watch_state state)
{
    osc__watch *watch = &liveness->watches[rank];

    if (osc__watch_is_over(watch))
        return;
    if (osc__watch_has_fd(watch)) {
        epoll_ctl(liveness->epoll, EPOLL_CTL_DEL, watch->fd, NULL); /* a child may hold a copy */
        close(watch->fd);
    }
    liveness->pidfds += (state == OSC__WATCH_BY_PIDFD) - (watch->state == OSC__WATCH_BY_PIDFD);
    watch->state = state;
    osc__liveness_schedule(liveness, watch);
    if (osc__watch_is_over(watch)) {
        liveness->dead[liveness->found++] = rank;
        eventfd_write(liveness->news, 1);
    }
}

/* Takes over `fd`. */
static inline void osc__watch_by_fd(osc__liveness *liveness, int rank, int fd,
                                    osc__watch_state state)
{
    const bool enrolled = osc__liveness_enrol(liveness, fd, rank);

    osc__watch_set(liveness, rank, enrolled ? state : OSC__WATCH_TO_RETRY);
    liveness->watches[rank].fd = fd;
    if (!enrolled)
        close(fd);
}

/* Past the limit on pidfds, this only takes a look. */
OSC__COLD void osc__watch_start_pidfd(osc__liveness *liveness, int rank)
{
    const osc__presence *peer = &liveness->watches[rank].peer;
    const int fd = osc__pidfd_open(peer->pid);

    if (fd < 0) { /* the last two: it is being reaped, or a thread has its number now */
        const bool ended = errno == ESRCH || errno == EINVAL || errno == ENOENT;

        osc__watch_set(liveness, rank, ended ? OSC__WATCH_ENDED : OSC__WATCH_TO_RETRY);
        return;
    }
    const bool ended = osc__pidfd_has_ended(fd, peer->process);
    if (!ended && liveness->pidfds < OSC__MOST_PIDFDS) {
        osc__watch_by_fd(liveness, rank, fd, OSC__WATCH_BY_PIDFD);
        return;
    }
    close(fd);
    osc__watch_set(liveness, rank, ended ? OSC__WATCH_ENDED : OSC__WATCH_BY_OTHERS);
}

static inline bool osc__watch_is_remote(const osc__liveness *liveness, const osc__watch *watch)
{
    return !osc__watches_by_pidfd(&liveness->mine, &watch->peer) &&
           !osc__watches_by_token(&liveness->mine, &watch->peer);
}

/* The next rank, from *index on in `asked`, that needs a heartbeat to the same network
 * stack as `watch`; or -1. */
OSC__COLD int osc__watch_next_on_host(const osc__liveness *liveness, const osc__watch *watch,
                                      int *index)
{
    while (*index < liveness->asked_count) {
        const int rank = liveness->asked[(*index)++];
        const osc__watch *other = &liveness->watches[rank];

        if (other != watch && osc__shares_loopback(&other->peer, &watch->peer) &&
            osc__watch_is_remote(liveness, other))
            return rank;
    }
    return -1;
}

/* The watch's descriptor is a heartbeat. */
static inline bool osc__watch_is_answered(osc__watch *watch)
{
    if (!watch->was_answered && osc__heartbeat_was_answered(watch->fd)) {
        watch->was_answered = true;
        watch->doubt = OSC__DOUBT_NONE;
    }
    return watch->was_answered;
}

typedef struct osc__host_record {
    bool has_heartbeat;
    bool has_answered; /* one, ever */
    bool is_barred;    /* messages have got through where a heartbeat has not */
} osc__host_record;

static inline void osc__host_record_add(osc__host_record *record, osc__watch *watch)
{
    const bool has_heartbeat = watch->state == OSC__WATCH_BY_HEARTBEAT;

    record->has_heartbeat |= has_heartbeat;
    record->has_answered |= has_heartbeat ? osc__watch_is_answered(watch) : watch->was_answered;
    record->is_barred |= watch->doubt == OSC__DOUBT_LIFTED;
}

OSC__COLD osc__host_record osc__host_record_of(osc__liveness *liveness, int rank)
{
    osc__host_record record = {false, false, false};
    osc__watch *watch = &liveness->watches[rank];

    osc__host_record_add(&record, watch);
    for (int i = 0, other; (other = osc__watch_next_on_host(liveness, watch, &i)) >= 0;)
        osc__host_record_add(&record, &liveness->watches[other]);
    return record;
}

/* Whether a dial that has failed with `error`, like all before it, shows that the peer is lost. */
static inline bool osc__watch_condemns(osc__liveness *liveness, int rank, int error)
{
    enum { TICKS_TO_ANSWER = 4 };
    const osc__watch *watch = &liveness->watches[rank];
    const osc__host_record host = osc__host_record_of(liveness, rank);

    if (host.is_barred || watch->ticks < TICKS_TO_ANSWER)
        return false;
    if (osc__error_means_gone(error))
        return host.has_answered;
    return osc__error_means_silence(error) && liveness->silence > 0 &&
           watch->reach != OSC__REACH_LOCAL &&
           (host.has_answered ||
            (watch->reach == OSC__REACH_NEIGHBOUR && liveness->first_dials != OSC__SOME_BARRED)) &&
           osc__now() - watch->dialled_at >= liveness->silence;
}

/* Decides what the end of a heartbeat means. Trouble on our side only leads to another try. */
OSC__COLD void osc__watch_judge(osc__liveness *liveness, int rank, int error, bool answered)
{
    osc__watch *watch = &liveness->watches[rank];
    const bool is_gone = osc__error_means_gone(error);
    const bool is_lost = answered ? osc__error_means_silence(error) && liveness->silence > 0 &&
                                        watch->reach != OSC__REACH_LOCAL
                                  : osc__watch_condemns(liveness, rank, error);

    osc__watch_set(liveness, rank,
                   answered && is_gone ? OSC__WATCH_ENDED
                   : is_lost           ? OSC__WATCH_LOST
                                       : OSC__WATCH_TO_RETRY);
    if (is_lost && !is_gone)
        for (int i = 0, other; (other = osc__watch_next_on_host(liveness, watch, &i)) >= 0;)
            osc__watch_set(liveness, other, OSC__WATCH_LOST);
}

OSC__COLD void osc__watch_dial(osc__liveness *liveness, int rank)
{
    osc__watch *watch = &liveness->watches[rank];
    osc__ip ip;

    if (watch->doubt == OSC__DOUBT_NONE) {
        watch->doubt = OSC__DOUBT_RAISED;
        watch->was_answered = false;
        watch->ticks = 0;
        watch->dialled_at = osc__now();
        liveness->any_doubt = true;
    }
    const bool chosen = osc__heartbeat_choose(&liveness->mine, &watch->peer, &ip, &watch->reach);
    if (!chosen || watch->reach == OSC__REACH_NONE) {
        osc__watch_set(liveness, rank, chosen ? OSC__WATCH_IMPOSSIBLE : OSC__WATCH_TO_RETRY);
        return;
    }
    const int fd = osc__heartbeat_dial(&ip, liveness->silence);
    if (fd >= 0)
        osc__watch_by_fd(liveness, rank, fd, OSC__WATCH_BY_HEARTBEAT);
    else
        osc__watch_judge(liveness, rank, -fd, false);
}

/* For a watch without a descriptor. With `may_share`, a heartbeat to the peer's host is enough. */
OSC__COLD void osc__watch_start(osc__liveness *liveness, int rank, bool may_share)
{
    const osc__watch *watch = &liveness->watches[rank];

    if (osc__watches_by_pidfd(&liveness->mine, &watch->peer))
        osc__watch_start_pidfd(liveness, rank);
    else if (osc__watches_by_token(&liveness->mine, &watch->peer))
        osc__watch_set(liveness, rank,
                       osc__token_is_gone(watch->peer.token) ? OSC__WATCH_ENDED
                                                             : OSC__WATCH_BY_TOKEN);
    else if (may_share && osc__host_record_of(liveness, rank).has_heartbeat)
        osc__watch_set(liveness, rank, OSC__WATCH_BY_OTHERS);
    else
        osc__watch_dial(liveness, rank);
}

#endif
