/* transports/doorbell.h: the socket by which a neighbour wakes this rank.
 *
 * UCX's shared-memory queue could do it, but a sender that is killed while it writes there blocks
 * that queue for all the others, for good. */
#ifndef OSC_TRANSPORTS_DOORBELL_H
#define OSC_TRANSPORTS_DOORBELL_H

#include "osc/base/cause.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct osc__doorbell {
    bool is_open;
    int socket;
    uint64_t name; /* random */
} osc__doorbell;

/* An abstract address, which leaves no file behind. */
static inline struct sockaddr_un osc__doorbell_address(uint64_t name)
{
    struct sockaddr_un address;

    memset(&address, 0, sizeof address);
    address.sun_family = AF_UNIX;
    (void)snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "osc-%016llx",
                   (unsigned long long)name);
    return address;
}

/* The caller closes it even if this fails. */
static inline osc_status osc__doorbell_open(osc__doorbell *bell, osc__cause *cause)
{
    bell->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bell->is_open = bell->socket >= 0;
    if (bell->is_open && getrandom(&bell->name, sizeof bell->name, 0) == sizeof bell->name) {
        const struct sockaddr_un address = osc__doorbell_address(bell->name);

        if (bind(bell->socket, (const struct sockaddr *)&address, sizeof address) == 0)
            return OSC_OK;
    }
    return OSC__FAIL(cause, OSC_ERR_TRANSPORT, "cannot make a Unix socket to be woken by: %s",
                     strerror(errno));
}

static inline void osc__doorbell_close(osc__doorbell *bell)
{
    if (bell->is_open)
        (void)close(bell->socket);
    bell->is_open = false;
}

/* Readable once the bell has rung; negative if there is no bell. */
static inline int osc__doorbell_fd(const osc__doorbell *bell)
{
    return bell->is_open ? bell->socket : -1;
}

/* A ring that is lost only lets the neighbour finish its nap. */
OSC__ONE_COPY void osc__doorbell_ring(const osc__doorbell *own, uint64_t name)
{
    const struct sockaddr_un address = osc__doorbell_address(name);

    (void)sendto(own->socket, "", 1, 0, (const struct sockaddr *)&address, sizeof address);
}

/* Takes one ring. False if there was none. */
static inline bool osc__doorbell_answer(const osc__doorbell *bell)
{
    char ring;

    return bell->is_open && recv(bell->socket, &ring, sizeof ring, 0) >= 0;
}

#endif
