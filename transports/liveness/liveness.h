/* transports/liveness/liveness.h: which peers have died, by signs that their kernels give: a pidfd
 * on this host, else a heartbeat connection. A stopped or slow rank is never dead; one that has
 * closed its own liveness may be. The caller serialises all calls, and none of them blocks. */
#ifndef OSC_TRANSPORTS_LIVENESS_LIVENESS_H
#define OSC_TRANSPORTS_LIVENESS_LIVENESS_H

#include "osc/base/cause.h"
#include "transports/liveness/heartbeat.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

typedef enum osc__watch_state {
    OSC__WATCH_NOT_ASKED = 0,
    OSC__WATCH_BY_PIDFD,
    OSC__WATCH_BY_HEARTBEAT,
    OSC__WATCH_TO_RETRY,
    OSC__WATCH_IMPOSSIBLE, /* the peer has no address that we could use */
    OSC__WATCH_DEAD
} osc__watch_state;

typedef struct osc__watch {
    osc__watch_state state;
    int fd;                  /* while by pidfd or by heartbeat */
    osc__reachability reach; /* of the latest dial */
    unsigned unanswered;     /* dials in a row */
    double dialled_at;       /* the first of those */
    osc__presence peer;
} osc__watch;

typedef struct osc__liveness {
    osc__watch *watches; /* by rank; NULL when closed */
    int size;
    int *dead; /* ranks, in the order found */
    int found, reported;
    int epoll;
    int news;  /* an eventfd, readable while found > reported */
    int timer; /* due when watches are to be retried */
    bool timer_set;
    double silence;
    osc__presence mine;
    osc__listener listener;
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

static inline void osc__liveness_declare_dead(osc__liveness *liveness, int rank)
{
    liveness->watches[rank].state = OSC__WATCH_DEAD;
    liveness->dead[liveness->found++] = rank;
    eventfd_write(liveness->news, 1);
}

static inline void osc__liveness_retry_later(osc__liveness *liveness, int rank)
{
    const struct itimerspec half_a_second = {{0, 0}, {0, 500000000}};

    liveness->watches[rank].state = OSC__WATCH_TO_RETRY;
    if (!liveness->timer_set)
        liveness->timer_set = timerfd_settime(liveness->timer, 0, &half_a_second, NULL) == 0;
}

/* Takes over `fd`. */
static inline void osc__liveness_watch_fd(osc__liveness *liveness, int rank, int fd,
                                          osc__watch_state state)
{
    if (osc__liveness_enrol(liveness, fd, rank)) {
        liveness->watches[rank].state = state;
        liveness->watches[rank].fd = fd;
    } else {
        close(fd);
        osc__liveness_retry_later(liveness, rank);
    }
}

static inline void osc__liveness_start_pidfd(osc__liveness *liveness, int rank)
{
    const osc__presence *peer = &liveness->watches[rank].peer;
    const int fd = osc__pidfd_open(peer->pid);

    if (fd < 0) { /* the last two: it is being reaped, or a thread has its number now */
        if (errno == ESRCH || errno == EINVAL || errno == ENOENT)
            osc__liveness_declare_dead(liveness, rank);
        else
            osc__liveness_retry_later(liveness, rank);
        return;
    }
    const uint64_t process = osc__pidfd_process(fd);
    if (process != 0 && peer->process != 0 && process != peer->process) {
        close(fd);
        osc__liveness_declare_dead(liveness, rank);
    } else {
        osc__liveness_watch_fd(liveness, rank, fd, OSC__WATCH_BY_PIDFD);
    }
}

/* Whether a heartbeat that ended in silence has shown all the silence that the limit asks for. */
static inline bool osc__liveness_silent_too_long(const osc__liveness *liveness,
                                                 const osc__watch *watch, int error, bool answered)
{
    const double clock_slack = 0.05;

    if (liveness->silence <= 0 || watch->reach == OSC__REACH_LOCAL)
        return false;
    if (answered)
        return true; /* the kernel has counted it */
    /* Other errors come early, and one alone may be old by the time that we look. */
    return watch->reach == OSC__REACH_NEIGHBOUR && (error == ETIMEDOUT || watch->unanswered > 1) &&
           osc__now() - watch->dialled_at + clock_slack >= liveness->silence;
}

/* Decides what the end of a heartbeat means. Trouble on our side only leads to another try. */
static inline void osc__liveness_judge(osc__liveness *liveness, int rank, int error, bool answered)
{
    osc__watch *watch = &liveness->watches[rank];
    const bool silent = osc__error_means_silence(error);

    watch->unanswered = silent ? watch->unanswered + 1 : 0;
    if (osc__error_means_gone(error) ||
        (silent && osc__liveness_silent_too_long(liveness, watch, error, answered)))
        osc__liveness_declare_dead(liveness, rank);
    else
        osc__liveness_retry_later(liveness, rank);
}

static inline void osc__liveness_start_heartbeat(osc__liveness *liveness, int rank)
{
    osc__watch *watch = &liveness->watches[rank];
    osc__ip ip;

    if (!osc__heartbeat_choose(&liveness->mine, &watch->peer, &ip, &watch->reach)) {
        osc__liveness_retry_later(liveness, rank);
        return;
    }
    if (watch->reach == OSC__REACH_NONE) {
        watch->state = OSC__WATCH_IMPOSSIBLE;
        return;
    }
    if (watch->unanswered == 0)
        watch->dialled_at = osc__now();
    const int fd = osc__heartbeat_dial(&ip, liveness->silence);
    if (fd >= 0)
        osc__liveness_watch_fd(liveness, rank, fd, OSC__WATCH_BY_HEARTBEAT);
    else
        osc__liveness_judge(liveness, rank, -fd, false);
}

OSC__COLD void osc__liveness_start(osc__liveness *liveness, int rank)
{
    if (osc__watches_by_pidfd(&liveness->mine, &liveness->watches[rank].peer))
        osc__liveness_start_pidfd(liveness, rank);
    else
        osc__liveness_start_heartbeat(liveness, rank);
}

static inline void osc__liveness_retry(osc__liveness *liveness)
{
    uint64_t expiries;

    if (read(liveness->timer, &expiries, sizeof expiries) < 0)
        return;
    liveness->timer_set = false;
    for (int rank = 0; rank < liveness->size; rank++)
        if (liveness->watches[rank].state == OSC__WATCH_TO_RETRY)
            osc__liveness_start(liveness, rank);
}

static inline void osc__liveness_end_watch(osc__liveness *liveness, int rank)
{
    const int fd = liveness->watches[rank].fd;

    if (liveness->watches[rank].state == OSC__WATCH_BY_PIDFD)
        osc__liveness_declare_dead(liveness, rank);
    else
        osc__liveness_judge(liveness, rank, osc__heartbeat_error(fd),
                            osc__heartbeat_was_answered(fd));
    epoll_ctl(liveness->epoll, EPOLL_CTL_DEL, fd, NULL); /* a forked child may hold a copy */
    close(fd);
}

/* Takes in all that the kernel has to say. */
static inline void osc__liveness_collect(osc__liveness *liveness)
{
    enum { BATCH = 16 };
    struct epoll_event events[BATCH];
    int count;

    do {
        count = epoll_wait(liveness->epoll, events, BATCH, 0);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd >= 0)
                osc__liveness_end_watch(liveness, events[i].data.fd);
            else if (events[i].data.fd == OSC__LIVENESS_TIMER)
                osc__liveness_retry(liveness);
        }
    } while (count == BATCH);
}

/* Harmless on one that is zeroed, closed, or failed to open. */
static inline void osc__liveness_close(osc__liveness *liveness)
{
    const int own[] = {liveness->epoll, liveness->news, liveness->timer};

    if (liveness->watches == NULL)
        return;
    for (int rank = 0; rank < liveness->size; rank++)
        if (osc__watch_has_fd(&liveness->watches[rank]))
            close(liveness->watches[rank].fd);
    for (size_t i = 0; i < OSC__LENGTH(own); i++)
        if (own[i] >= 0)
            close(own[i]);
    osc__listener_close(&liveness->listener);
    free(liveness->dead);
    free(liveness->watches);
    liveness->watches = NULL;
}

/* On failure errno is set, and the caller closes. */
static inline bool osc__liveness_allocate(osc__liveness *liveness)
{
    liveness->epoll = liveness->news = liveness->timer = -1;
    liveness->watches = (osc__watch *)calloc((size_t)liveness->size, sizeof *liveness->watches);
    if (liveness->watches == NULL)
        return false;
    liveness->dead = (int *)calloc((size_t)liveness->size, sizeof *liveness->dead);
    if (liveness->dead == NULL || (liveness->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return false;
    liveness->news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    liveness->timer = timerfd_create(OSC__CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    return osc__liveness_enrol(liveness, liveness->news, OSC__LIVENESS_NEWS) &&
           osc__liveness_enrol(liveness, liveness->timer, OSC__LIVENESS_TIMER);
}

/* Listens on `devices`, a comma-separated list of interfaces. If that is "", listens on loopback,
 * or with `any_device` on interfaces that are up. A host that is silent for about `silence` seconds
 * counts as dead, unless that is 0. Every rank needs *mine to watch this one. */
static inline osc_status osc__liveness_open(osc__liveness *liveness, int size, const char *devices,
                                            bool any_device, double silence, osc__presence *mine,
                                            osc__cause *cause)
{
    osc__ip_list *listening = &liveness->mine.listening;

    memset(liveness, 0, sizeof *liveness);
    liveness->size = size;
    liveness->silence = silence;
    osc__presence_init(&liveness->mine);

    const bool opened = osc__liveness_allocate(liveness) &&
                        (size == 1 || (osc__ip_choose(listening, devices, any_device) &&
                                       osc__listener_open(&liveness->listener, listening, size)));
    const int error = errno;
    *mine = liveness->mine;
    if (opened)
        return OSC_OK;
    osc__liveness_close(liveness);
    return OSC__FAIL(cause, error == ENOMEM ? OSC_ERR_NO_MEMORY : OSC_ERR_TRANSPORT,
                     "cannot set up the watch for dead ranks: %s%s", strerror(error),
                     error == EMFILE ? " (raise ulimit -n)" : "");
}

/* Given every rank's presence, stops listening if nobody will dial. */
static inline void osc__liveness_settle(osc__liveness *liveness, const osc__presence *all)
{
    for (int rank = 0; rank < liveness->size; rank++)
        if (!osc__watches_by_pidfd(&all[rank], &liveness->mine))
            return;
    osc__listener_close(&liveness->listener);
}

/* From now on the death of `rank` is news, even if it has happened already. */
static inline void osc__liveness_watch(osc__liveness *liveness, int rank,
                                       const osc__presence *theirs)
{
    if (OSC__LIKELY(liveness->watches[rank].state != OSC__WATCH_NOT_ASKED))
        return;
    liveness->watches[rank].peer = *theirs;
    osc__liveness_start(liveness, rank);
}

/* Readable when osc__liveness_next_death has work: a death, or, while a peer cannot be reached or
 * descriptors have run out, another try twice a second. */
static inline int osc__liveness_fd(const osc__liveness *liveness)
{
    return liveness->epoll;
}

/* Each dead rank once, else -1. */
static inline int osc__liveness_next_death(osc__liveness *liveness)
{
    eventfd_t ignored;

    if (liveness->reported == liveness->found)
        osc__liveness_collect(liveness);
    if (liveness->reported == liveness->found)
        return -1;
    if (liveness->reported + 1 == liveness->found)
        eventfd_read(liveness->news, &ignored);
    return liveness->dead[liveness->reported++];
}

/* A fresh look, which leaves the news to osc__liveness_next_death. False of an unwatched rank. */
static inline bool osc__liveness_is_dead(osc__liveness *liveness, int rank)
{
    if (liveness->watches[rank].state != OSC__WATCH_DEAD)
        osc__liveness_collect(liveness);
    return liveness->watches[rank].state == OSC__WATCH_DEAD;
}

#endif
