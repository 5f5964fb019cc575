/* transports/liveness/heartbeat.h: an idle TCP connection to a peer's listener. No data travels on
 * it; what matters is how it ends. */
#ifndef OSC_TRANSPORTS_LIVENESS_HEARTBEAT_H
#define OSC_TRANSPORTS_LIVENESS_HEARTBEAT_H

#include "transports/liveness/listener.h"

/* From linux/tcp.h, which cannot be included beside a program's netinet/tcp.h. */
enum {
    OSC__TCP_KEEPIDLE = 4,
    OSC__TCP_KEEPINTVL = 5,
    OSC__TCP_INFO = 11,
    OSC__TCP_USER_TIMEOUT = 18
};

typedef struct osc__tcp_info {
    uint8_t earlier_fields[120];
    uint64_t bytes_acked; /* the opening SYN counts as one */
} osc__tcp_info;

typedef enum osc__reachability {
    OSC__REACH_NONE,
    OSC__REACH_ROUTED,    /* perhaps not at all, so silence proves nothing before a first answer */
    OSC__REACH_NEIGHBOUR, /* on one of our own subnets */
    OSC__REACH_LOCAL      /* the same network stack, which cannot fall silent */
} osc__reachability;

/* Hosts repeat private addresses, on container bridges for example. Dialling one that we have too
 * would reach our own kernel, whose refusal says nothing of the peer. */
static inline bool osc__heartbeat_would_loop(const osc__ip *ip, const struct ifaddrs *ours)
{
    for (; ours != NULL; ours = ours->ifa_next) {
        if (ours->ifa_addr != NULL && ours->ifa_addr->sa_family == osc__ip_family(ip)) {
            const osc__ip own = osc__ip_from_socket(ours->ifa_addr);

            if (osc__ip_equal(&own, ip))
                return true;
        }
    }
    return osc__ip_is_loopback(ip);
}

/* For an address in another network namespace. */
static inline osc__reachability osc__heartbeat_reach(const osc__ip *ip, const osc__ip_list *subnets,
                                                     const struct ifaddrs *ours)
{
    if (osc__heartbeat_would_loop(ip, ours))
        return OSC__REACH_NONE;
    for (size_t i = 0; i < subnets->count; i++)
        if (osc__ip_in_subnet(ip, &subnets->items[i]))
            return OSC__REACH_NEIGHBOUR;
    return OSC__REACH_ROUTED;
}

/* Finds the nearest of the peer's addresses. False if our own cannot be listed just now. */
static inline bool osc__heartbeat_choose(const osc__presence *mine, const osc__presence *theirs,
                                         osc__ip *best, osc__reachability *nearest)
{
    const bool local = osc__shares_loopback(mine, theirs);
    struct ifaddrs *ours = NULL;

    if (!local && getifaddrs(&ours) != 0)
        return false;
    *best = theirs->listening.items[0];
    *nearest = OSC__REACH_NONE;
    for (size_t i = 0; i < osc__min(theirs->listening.count, OSC__MOST_IPS); i++) {
        const osc__ip *ip = &theirs->listening.items[i];
        const osc__reachability reach =
            local ? OSC__REACH_LOCAL : osc__heartbeat_reach(ip, &mine->listening, ours);

        if (reach > *nearest) {
            *nearest = reach;
            *best = *ip;
        }
    }
    if (ours != NULL)
        freeifaddrs(ours);
    return true;
}

/* The kernel counts from the last answer, which may precede an outage by one interval, and a probe
 * must still follow the outage. So it is given two intervals more. */
static inline bool osc__heartbeat_limit_silence(int fd, double silence)
{
    const double longest_interval = 32767, part = silence / 20;
    const int interval = (int)(part < 1 ? 1 : part < longest_interval ? part : longest_interval);
    const double limit = (silence + 2 * interval - 0.1) * 1e3;
    const int milliseconds = limit < INT32_MAX ? (int)limit : INT32_MAX;

    return osc__set_socket_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1) &&
           osc__set_socket_option(fd, IPPROTO_TCP, OSC__TCP_KEEPIDLE, interval) &&
           osc__set_socket_option(fd, IPPROTO_TCP, OSC__TCP_KEEPINTVL, interval) &&
           osc__set_socket_option(fd, IPPROTO_TCP, OSC__TCP_USER_TIMEOUT, milliseconds);
}

/* Returns a socket that turns readable when the connection fails or ends, or else -errno. */
static inline int osc__heartbeat_dial(const osc__ip *ip, double silence)
{
    osc__socket_address address;
    const socklen_t length = osc__ip_to_socket(ip, &address);
    const int fd = osc__tcp_socket(ip);

    if (fd < 0)
        return -errno;
    if (silence > 0) /* a kernel without these options still reports a process's death */
        (void)osc__heartbeat_limit_silence(fd, silence);
    if (connect(fd, &address.any, length) == 0 || errno == EINPROGRESS)
        return fd;
    const int error = errno;
    close(fd);
    return -error;
}

/* Why a readable heartbeat ended, as an errno. An orderly close counts as a reset. */
static inline int osc__heartbeat_error(int fd)
{
    int error = 0;
    socklen_t length = sizeof error;

    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) != 0)
        return errno;
    return error != 0 ? error : ECONNRESET;
}

static inline bool osc__heartbeat_was_answered(int fd)
{
    osc__tcp_info info = {{0}, 0};
    socklen_t length = sizeof info;

    return getsockopt(fd, IPPROTO_TCP, OSC__TCP_INFO, &info, &length) == 0 && info.bytes_acked > 0;
}

/* The peer's kernel says that the listener is gone. */
static inline bool osc__error_means_gone(int error)
{
    return error == ECONNREFUSED || error == ECONNRESET || error == EPIPE;
}

static inline bool osc__error_means_silence(int error)
{
    return error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ||
           error == EHOSTDOWN || error == ENETDOWN;
}

/* Dials once, and takes up to a second. */
static inline bool osc__heartbeat_meets_silence(const osc__ip *ip)
{
    const struct linger reset = {1, 0};
    struct pollfd dial = {osc__heartbeat_dial(ip, 0), POLLOUT, 0};
    int error = -dial.fd;

    if (dial.fd >= 0) {
        error = poll(&dial, 1, 900) > 0 ? osc__heartbeat_error(dial.fd) : ETIMEDOUT;
        (void)setsockopt(dial.fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        close(dial.fd);
    }
    if (!osc__error_means_silence(error))
        return false;
    (void)poll(NULL, 0, 100);
    return true;
}

#endif
