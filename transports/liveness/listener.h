/* transports/liveness/listener.h: the sockets that let other hosts watch this process. Nothing is
 * ever accepted. The kernel completes each connection, answers its keepalive probes while it sits
 * in the queue, and resets it when the process ends, so none of it depends on the program. */
#ifndef OSC_TRANSPORTS_LIVENESS_LISTENER_H
#define OSC_TRANSPORTS_LIVENESS_LISTENER_H

#include "transports/liveness/presence.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { OSC__SO_REUSEPORT = 15 }; /* hidden by -std=c11 */

/* Held by a mapping, or where the kernel cannot map a socket, by its descriptor. */
typedef struct osc__listening_socket {
    int fd;
    void *mapping;
} osc__listening_socket;

typedef struct osc__listener {
    osc__listening_socket *sockets;
    size_t count;
} osc__listener;

static inline int osc__tcp_socket(const osc__ip *ip)
{
    return socket(osc__ip_family(ip), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static inline bool osc__set_socket_option(int fd, int level, int name, int value)
{
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

/* A full queue drops connections, which looks like a silent host. Each rank may dial twice. Where
 * one queue cannot hold that, several share the port, with room to spare because the kernel picks
 * among them by hash. */
static inline size_t osc__listener_queues(int ranks)
{
    char line[32];

    osc__read_first_line("/proc/sys/net/core/somaxconn", line, sizeof line);
    const long stated = strtol(line, NULL, 10), capacity = stated > 0 ? stated : 128;
    return 2 * (long)ranks <= capacity ? 1 : (size_t)(4 * (long)ranks / capacity + 1);
}

/* A forked child would inherit the descriptor, and keep the socket open when this process has died.
 * A mapping holds the socket as well, and can be kept from children. */
static inline void osc__listener_keep_from_children(osc__listening_socket *listening)
{
    void *mapping = mmap(NULL, 1, PROT_NONE, MAP_SHARED, listening->fd, 0);

    if (mapping == MAP_FAILED)
        return;
    (void)osc__madvise(mapping, 1, OSC__MADV_DONTFORK);
    close(listening->fd);
    listening->mapping = mapping;
}

/* Port 0 asks for a free one, and is replaced by it. */
static inline bool osc__listener_add(osc__listener *listener, osc__ip *ip, bool shared)
{
    osc__socket_address address;
    socklen_t length = osc__ip_to_socket(ip, &address);
    const int fd = osc__tcp_socket(ip);

    if (fd < 0)
        return false;
    listener->sockets[listener->count++].fd = fd;
    /* Sharing before the first bind could land on the port of another rank that shares. */
    if ((ip->port != 0 && !osc__set_socket_option(fd, SOL_SOCKET, OSC__SO_REUSEPORT, 1)) ||
        bind(fd, &address.any, length) != 0 ||
        (shared && !osc__set_socket_option(fd, SOL_SOCKET, OSC__SO_REUSEPORT, 1)) ||
        listen(fd, INT32_MAX) != 0 || getsockname(fd, &address.any, &length) != 0)
        return false;
    ip->port = osc__ip_from_socket(&address.any).port;
    osc__listener_keep_from_children(&listener->sockets[listener->count - 1]);
    return true;
}

static inline void osc__listener_close(osc__listener *listener)
{
    while (listener->count > 0) {
        const osc__listening_socket *listening = &listener->sockets[--listener->count];

        if (listening->mapping != NULL)
            (void)munmap(listening->mapping, 1);
        else
            close(listening->fd);
    }
    free(listener->sockets);
    listener->sockets = NULL;
}

/* Fills in the ports, and drops addresses that are not up. On failure errno is set, and the caller
 * still closes. */
static inline bool osc__listener_open(osc__listener *listener, osc__ip_list *list, int ranks)
{
    const size_t queues = osc__listener_queues(ranks);
    const osc__ip_list wanted = *list;

    memset(list, 0, sizeof *list);
    listener->count = 0;
    listener->sockets =
        (osc__listening_socket *)calloc(queues * OSC__MOST_IPS, sizeof *listener->sockets);
    if (listener->sockets == NULL)
        return false;
    for (size_t i = 0; i < wanted.count; i++) {
        osc__ip ip = wanted.items[i];
        size_t opened = 0;

        while (opened < queues && osc__listener_add(listener, &ip, queues > 1))
            opened++;
        if (opened == queues)
            list->items[list->count++] = ip;
        else if (errno != EADDRNOTAVAIL)
            return false;
    }
    return true;
}

#endif
