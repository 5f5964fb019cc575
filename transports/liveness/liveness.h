/* transports/liveness/liveness.h: which peers have died. A stopped or slow rank is never dead; one
 * that has closed its own liveness may be. The caller serialises all calls, and only
 * those that say so wait. */
#ifndef OSC_TRANSPORTS_LIVENESS_LIVENESS_H
#define OSC_TRANSPORTS_LIVENESS_LIVENESS_H

#include "osc/base/cause.h"
#include "transports/liveness/watch.h"

/* Those that have shared a heartbeat that is no more need another. */
OSC__COLD void osc__liveness_hand_on(osc__liveness *liveness, const osc__watch *watch)
{
    for (int i = 0, rank; (rank = osc__watch_next_on_host(liveness, watch, &i)) >= 0;)
        if (liveness->watches[rank].state == OSC__WATCH_BY_OTHERS) {
            osc__watch_start(liveness, rank, true);
            if (!osc__watch_is_over(&liveness->watches[rank]) &&
                liveness->watches[rank].state != OSC__WATCH_TO_RETRY)
                return;
        }
}

/* For a rank whose end a kernel has reported, here or to another rank. */
OSC__COLD void osc__liveness_declare_ended(osc__liveness *liveness, int rank)
{
    const osc__watch *watch = &liveness->watches[rank];
    const bool had_heartbeat = watch->state == OSC__WATCH_BY_HEARTBEAT;

    osc__watch_set(liveness, rank, OSC__WATCH_ENDED);
    if (had_heartbeat)
        osc__liveness_hand_on(liveness, watch);
}

static inline void osc__liveness_on_readable(osc__liveness *liveness, int rank)
{
    osc__watch *watch = &liveness->watches[rank];

    if (watch->state == OSC__WATCH_BY_PIDFD) {
        osc__liveness_declare_ended(liveness, rank);
    } else if (watch->state == OSC__WATCH_BY_HEARTBEAT) {
        osc__watch_judge(liveness, rank, osc__heartbeat_error(watch->fd),
                         osc__watch_is_answered(watch));
        osc__liveness_hand_on(liveness, watch);
    }
}

/* Its watchers may be stopped, so a rank that this one keeps waiting for gets a look of its own. */
static inline bool osc__liveness_is_due(const osc__liveness *liveness, int rank)
{
    enum { TICKS_BETWEEN_BARRED_DIALS = 60 };
    const osc__watch *watch = &liveness->watches[rank];

    if (watch->state == OSC__WATCH_BY_OTHERS)
        return rank == liveness->latest && liveness->insistence >= 2;
    if (watch->state == OSC__WATCH_TO_RETRY)
        return watch->doubt != OSC__DOUBT_LIFTED || watch->ticks % TICKS_BETWEEN_BARRED_DIALS == 0;
    return watch->state == OSC__WATCH_BY_TOKEN;
}

OSC__COLD void osc__liveness_tick(osc__liveness *liveness)
{
    uint64_t expiries;

    if (read(liveness->timer, &expiries, sizeof expiries) < 0)
        return;
    liveness->timer_set = false;
    liveness->insistence = liveness->was_asked ? liveness->insistence + 1 : 0;
    liveness->was_asked = false;
    for (int i = 0; i < liveness->asked_count; i++) {
        osc__watch *watch = &liveness->watches[liveness->asked[i]];

        watch->ticks++;
        if (watch->state == OSC__WATCH_BY_HEARTBEAT)
            (void)osc__watch_is_answered(watch);
        else if (osc__liveness_is_due(liveness, liveness->asked[i]))
            osc__watch_start(liveness, liveness->asked[i], false);
        osc__liveness_schedule(liveness, watch);
    }
}

/* Takes in all that the kernel has to say. */
OSC__ONE_COPY void osc__liveness_collect(osc__liveness *liveness)
{
    struct epoll_event event; /* one at a time, as each may end or replace other watches */

    while (epoll_wait(liveness->epoll, &event, 1, 0) == 1 && event.data.fd != OSC__LIVENESS_NEWS) {
        if (event.data.fd == OSC__LIVENESS_TIMER)
            osc__liveness_tick(liveness);
        else
            osc__liveness_on_readable(liveness, event.data.fd);
    }
}

/* Harmless on one that is zeroed, closed, or failed to open. */
OSC__COLD void osc__liveness_close(osc__liveness *liveness)
{
    const int own[] = {liveness->epoll, liveness->news, liveness->timer};

    if (liveness->watches == NULL)
        return;
    for (int i = 0; i < liveness->asked_count; i++)
        if (osc__watch_has_fd(&liveness->watches[liveness->asked[i]]))
            close(liveness->watches[liveness->asked[i]].fd);
    for (size_t i = 0; i < OSC__LENGTH(own); i++)
        if (own[i] >= 0)
            close(own[i]);
    osc__listener_close(&liveness->listener);
    if (liveness->token != NULL)
        (void)shmdt(liveness->token);
    free(liveness->asked);
    free(liveness->watches);
    liveness->watches = NULL;
}

OSC__COLD osc_status osc__liveness_fail(osc__cause *cause)
{
    const int error = errno;

    return OSC__FAIL(cause, error == ENOMEM ? OSC_ERR_NO_MEMORY : OSC_ERR_TRANSPORT,
                     "cannot set up the watch for dead ranks: %s%s", strerror(error),
                     error == EMFILE ? " (raise ulimit -n)" : "");
}

/* A host that is silent for `silence` seconds counts as dead, unless that is 0. The caller closes
 * even if this fails. Others need `mine` to watch this rank. */
static inline osc_status osc__liveness_open(osc__liveness *liveness, int size, double silence,
                                            osc__cause *cause)
{
    memset(liveness, 0, sizeof *liveness);
    liveness->size = size;
    liveness->silence = silence;
    liveness->epoll = liveness->news = liveness->timer = -1;
    osc__presence_init(&liveness->mine);
    liveness->watches = (osc__watch *)calloc((size_t)size, sizeof *liveness->watches);
    if (liveness->watches == NULL ||
        (liveness->asked = (int *)calloc(2 * (size_t)size, sizeof(int))) == NULL ||
        (liveness->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return osc__liveness_fail(cause);
    liveness->dead = liveness->asked + size;
    liveness->news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    liveness->timer = timerfd_create(OSC__CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (!osc__liveness_enrol(liveness, liveness->news, OSC__LIVENESS_NEWS) ||
        !osc__liveness_enrol(liveness, liveness->timer, OSC__LIVENESS_TIMER))
        return osc__liveness_fail(cause);
    return OSC_OK;
}

/* Lets neighbours watch this rank without its pid. Without /proc, nobody knows who those are. */
static inline void osc__liveness_show_token(osc__liveness *liveness)
{
    if (liveness->mine.pid_space != 0)
        liveness->mine.token = osc__token_make(&liveness->token);
}

/* Lets other hosts watch this rank. Listens on `devices`, a comma-separated list of interfaces. If
 * that is "", listens on loopback, or with `any_device` on interfaces that are up. */
static inline osc_status osc__liveness_listen(osc__liveness *liveness, const char *devices,
                                              bool any_device, osc__cause *cause)
{
    osc__ip_list *listening = &liveness->mine.listening;

    if (osc__ip_choose(listening, devices, any_device) &&
        osc__listener_open(&liveness->listener, listening, liveness->size))
        return OSC_OK;
    return osc__liveness_fail(cause);
}

OSC__COLD void osc__liveness_add(osc__liveness *liveness, int rank, const osc__presence *theirs)
{
    liveness->watches[rank].peer = *theirs;
    liveness->asked[liveness->asked_count++] = rank;
    osc__watch_start(liveness, rank, true);
}

/* From now on the death of `rank` is news, even if it has happened already. A caller that waits for
 * the rank repeats this. */
static inline void osc__liveness_watch(osc__liveness *liveness, int rank,
                                       const osc__presence *theirs)
{
    if (liveness->latest != rank)
        liveness->insistence = 0;
    liveness->latest = rank;
    liveness->was_asked = true;
    if (OSC__UNLIKELY(liveness->watches[rank].state == OSC__WATCH_NOT_ASKED))
        osc__liveness_add(liveness, rank, theirs);
}

/* Readable when osc__liveness_next_death has work: a death, or a tick. */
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

/* Each rank once whose heartbeat has had no answer, else -1. */
static inline int osc__liveness_next_doubt(osc__liveness *liveness)
{
    for (int i = liveness->asked_count; liveness->any_doubt && i-- > 0;) {
        osc__watch *watch = &liveness->watches[liveness->asked[i]];

        if (watch->doubt == OSC__DOUBT_RAISED && !osc__watch_is_over(watch) &&
            !(watch->state == OSC__WATCH_BY_HEARTBEAT && osc__watch_is_answered(watch))) {
            watch->doubt = OSC__DOUBT_PASSED_ON;
            return liveness->asked[i];
        }
    }
    liveness->any_doubt = false;
    return -1;
}

/* The rank has answered a message that was sent after the doubt arose. */
static inline void osc__liveness_lift_doubt(osc__liveness *liveness, int rank)
{
    osc__watch *watch = &liveness->watches[rank];

    if (watch->doubt == OSC__DOUBT_PASSED_ON &&
        !(watch->state == OSC__WATCH_BY_HEARTBEAT && osc__watch_is_answered(watch)))
        watch->doubt = OSC__DOUBT_LIFTED;
}

/* A fresh look, which leaves the news to osc__liveness_next_death. False of an unwatched rank. */
OSC__ONE_COPY bool osc__liveness_is_dead(osc__liveness *liveness, int rank)
{
    const osc__watch *watch = &liveness->watches[rank];
    struct pollfd sign = {watch->fd, POLLIN, 0};

    if (osc__watch_has_fd(watch)) {
        if (poll(&sign, 1, 0) > 0)
            osc__liveness_on_readable(liveness, rank);
    } else if (watch->state != OSC__WATCH_NOT_ASKED && !osc__watch_is_over(watch) &&
               !osc__watch_is_remote(liveness, watch)) {
        osc__watch_start(liveness, rank, true);
    }
    return osc__watch_is_over(watch);
}

/* True if a fresh sign shows that the rank's process is there. */
OSC__COLD bool osc__liveness_is_alive(osc__liveness *liveness, int rank)
{
    osc__watch *watch = &liveness->watches[rank];

    if (watch->state == OSC__WATCH_NOT_ASKED || osc__liveness_is_dead(liveness, rank))
        return false;
    return watch->state == OSC__WATCH_BY_HEARTBEAT
               ? osc__watch_is_answered(watch)
               : !osc__watch_is_remote(liveness, watch) && watch->state != OSC__WATCH_TO_RETRY;
}

/* Gives the heartbeat to a watched rank, if it has one, a second to be answered. */
static inline osc__first_dials osc__liveness_try_first_dial(osc__liveness *liveness, int rank)
{
    osc__watch *watch = &liveness->watches[rank];
    struct pollfd dial = {watch->fd, POLLOUT, 0};

    if (watch->doubt == OSC__DOUBT_NONE && !watch->was_answered)
        return OSC__NONE_DIALLED;
    if (watch->state == OSC__WATCH_BY_HEARTBEAT && poll(&dial, 1, 1000) > 0)
        (void)osc__watch_is_answered(watch);
    return watch->was_answered ? OSC__ALL_ANSWERED : OSC__SOME_BARRED;
}

/* Waits out an outage on the way to a host that should answer, since UCX gives up for good on
 * a link that it cannot open within seconds. It waits at most `seconds`, unless that is 0. */
OSC__COLD void osc__liveness_await_host(osc__liveness *liveness, int rank, double seconds)
{
    const osc__watch *watch = &liveness->watches[rank];
    const double began = osc__now();
    osc__reachability reach;
    osc__ip ip;

    if (watch->state == OSC__WATCH_NOT_ASKED || !osc__watch_is_remote(liveness, watch) ||
        !osc__heartbeat_choose(&liveness->mine, &watch->peer, &ip, &reach) ||
        reach == OSC__REACH_NONE || reach == OSC__REACH_LOCAL)
        return;
    const osc__host_record host = osc__host_record_of(liveness, rank);
    const bool should_answer = host.has_answered || (reach == OSC__REACH_NEIGHBOUR &&
                                                     liveness->first_dials == OSC__ALL_ANSWERED);
    while (should_answer && !host.is_barred && !osc__watch_is_over(watch) &&
           (seconds <= 0 || osc__now() - began < seconds) && osc__heartbeat_meets_silence(&ip))
        osc__liveness_collect(liveness);
}

static inline bool osc__liveness_has_ended(const osc__liveness *liveness, int rank)
{
    return liveness->watches[rank].state == OSC__WATCH_ENDED;
}

#endif
