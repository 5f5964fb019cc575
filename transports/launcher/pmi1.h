/* transports/launcher/pmi1.h: a client of PMI-1, the line protocol of oscrun, MPICH's mpiexec and
 * `srun --mpi=pmi2`. The socket is never closed here: PMI_FD goes on naming it, so a later
 * osc_init must find that socket under the number and not another file. */
#ifndef OSC_TRANSPORTS_LAUNCHER_PMI1_H
#define OSC_TRANSPORTS_LAUNCHER_PMI1_H

#include "osc/base/cause.h"
#include "transports/launcher/deadline.h"
#include "transports/launcher/pmi1_text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

enum {
    OSC__PMI1_LINE = 2048,
    OSC__PMI1_VALUE = 512, /* Slurm breaks on values that its own vallen_max allows */
    OSC__PMI1_NAME = 256
};

typedef struct osc__pmi1 {
    int fd, rank, size;
    unsigned session; /* how many jobs this process has started before: keys cannot be reused */
    size_t value_room;
    char store[OSC__PMI1_NAME + 1];
    osc__step_limit limit;   /* of the step under way */
    osc__pmi1_text reply;    /* the last line received, inside `input` */
    size_t consumed, filled; /* bytes of `input` */
    char input[OSC__PMI1_LINE];
} osc__pmi1;

/* Launchers pass one end of a socket pair. Any other file has only inherited its number. */
static inline bool osc__pmi1_is_launcher_socket(int fd)
{
    struct sockaddr peer;
    socklen_t length = sizeof peer;

    return getpeername(fd, &peer, &length) == 0 && peer.sa_family == AF_UNIX &&
           length == sizeof peer.sa_family;
}

/* After a send or a receive that moved nothing: waits until it is worth trying again. */
static inline osc_status osc__pmi1_await(osc__pmi1 *pmi, long moved, short events,
                                         const char *awaited, osc__cause *cause)
{
    if (moved == 0 || (errno != EAGAIN && errno != EINTR))
        return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                         "the launcher closed its PMI connection while osc waited for %s", awaited);
    if (!osc__await_descriptor(pmi->fd, events, pmi->limit))
        return OSC__FAIL(cause, OSC_ERR_TIMEOUT, "timed out after %g s waiting for %s",
                         pmi->limit.seconds, awaited);
    return OSC_OK;
}

static inline osc_status osc__pmi1_send(osc__pmi1 *pmi, const char *line, const char *awaited,
                                        osc__cause *cause)
{
    osc_status status = OSC_OK;

    while (*line != '\0' && status == OSC_OK) {
        const long sent = send(pmi->fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);

        if (sent > 0)
            line += sent;
        else
            status = osc__pmi1_await(pmi, sent, POLLOUT, awaited, cause);
    }
    return status;
}

/* Puts the next line in pmi->reply. */
static inline osc_status osc__pmi1_receive(osc__pmi1 *pmi, const char *awaited, osc__cause *cause)
{
    const char *end;

    pmi->filled -= pmi->consumed;
    memmove(pmi->input, pmi->input + pmi->consumed, pmi->filled);
    pmi->consumed = 0;
    while ((end = (const char *)memchr(pmi->input, '\n', pmi->filled)) == NULL) {
        const size_t room = sizeof pmi->input - pmi->filled;

        if (room == 0)
            return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                             "the launcher sent a PMI line of over %d bytes", (int)OSC__PMI1_LINE);
        const long got = recv(pmi->fd, pmi->input + pmi->filled, room, MSG_DONTWAIT);
        const osc_status status =
            got > 0 ? OSC_OK : osc__pmi1_await(pmi, got, POLLIN, awaited, cause);
        if (status != OSC_OK)
            return status;
        pmi->filled += got > 0 ? (size_t)got : 0;
    }
    pmi->reply.start = pmi->input;
    pmi->reply.length = (size_t)(end - pmi->input);
    pmi->consumed = pmi->reply.length + 1;
    return OSC_OK;
}

static inline bool osc__pmi1_replied(const osc__pmi1 *pmi, const char *command)
{
    return osc__pmi1_is(osc__pmi1_field(pmi->reply, "cmd"), command);
}

OSC__COLD osc_status osc__pmi1_reject_reply(const osc__pmi1 *pmi, const char *awaited,
                                            osc__cause *cause)
{
    const int dead = osc__pmi1_dead_rank(pmi->reply);

    if (dead >= 0)
        return OSC__FAIL(cause, OSC_ERR_PEER_FAILED, "rank %d died while the job was starting",
                         dead);
    return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP, "osc waited for %s, but the launcher said \"%.*s\"",
                     awaited, (int)osc__min(pmi->reply.length, 200), pmi->reply.start);
}

/* One line each way. Launchers need not accept a request before they have answered the last. */
static inline osc_status osc__pmi1_exchange(osc__pmi1 *pmi, const char *request,
                                            const char *awaited, osc__cause *cause)
{
    const osc_status status = osc__pmi1_send(pmi, request, awaited, cause);

    return status != OSC_OK ? status : osc__pmi1_receive(pmi, awaited, cause);
}

/* An exchange whose reply must be a successful `answer`. */
static inline osc_status osc__pmi1_call(osc__pmi1 *pmi, const char *request, const char *answer,
                                        const char *awaited, osc__cause *cause)
{
    const osc_status status = osc__pmi1_exchange(pmi, request, awaited, cause);

    if (status == OSC_OK && !(osc__pmi1_replied(pmi, answer) && osc__pmi1_succeeded(pmi->reply)))
        return osc__pmi1_reject_reply(pmi, awaited, cause);
    return status;
}

/* Starts a put or a get of the value that begins at byte `offset` of a rank's contribution. */
static inline size_t osc__pmi1_address(const osc__pmi1 *pmi, const char *command, unsigned round,
                                       int rank, size_t offset, char line[OSC__PMI1_LINE])
{
    return (size_t)snprintf(line, OSC__PMI1_LINE, "cmd=%s kvsname=%s key=osc-%u-%u-%d-%zu\n",
                            command, pmi->store, pmi->session, round, rank, offset);
}

static inline osc_status osc__pmi1_greet(osc__pmi1 *pmi, osc__cause *cause)
{
    const osc_status status =
        osc__pmi1_call(pmi, "cmd=init pmi_version=1 pmi_subversion=1\n", "response_to_init",
                       "the launcher's PMI-1 greeting", cause);

    if (status == OSC_OK)
        return OSC_OK;
    const osc__cause detail = *cause;
    return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                     "%s. Most launchers serve a process only once: call osc_init once, and in an "
                     "MPI program give it an osc_bootstrap",
                     detail.text);
}

static inline osc_status osc__pmi1_learn_value_room(osc__pmi1 *pmi, osc__cause *cause)
{
    const char *awaited = "the launcher's limits";
    const osc_status status = osc__pmi1_call(pmi, "cmd=get_maxes\n", "maxes", awaited, cause);

    if (status != OSC_OK)
        return status;
    const int room = osc__pmi1_number(osc__pmi1_field(pmi->reply, "vallen_max"));
    if (room <= 4)
        return osc__pmi1_reject_reply(pmi, awaited, cause);
    pmi->value_room = osc__min((size_t)room, OSC__PMI1_VALUE + 1);
    return OSC_OK;
}

static inline osc_status osc__pmi1_learn_store(osc__pmi1 *pmi, osc__cause *cause)
{
    const char *awaited = "the job's name";
    const osc_status status =
        osc__pmi1_call(pmi, "cmd=get_my_kvsname\n", "my_kvsname", awaited, cause);

    if (status != OSC_OK)
        return status;
    const osc__pmi1_text name = osc__pmi1_field(pmi->reply, "kvsname");
    if (name.length == 0 || name.length >= sizeof pmi->store)
        return osc__pmi1_reject_reply(pmi, awaited, cause);
    memcpy(pmi->store, name.start, name.length);
    return OSC_OK;
}

/* osc keeps no state between jobs, but the launcher still has what this rank put in earlier ones.
 */
static inline osc_status osc__pmi1_learn_session(osc__pmi1 *pmi, osc__cause *cause)
{
    for (;; pmi->session++) {
        char line[OSC__PMI1_LINE];

        osc__pmi1_address(pmi, "get", 0, pmi->rank, 0, line);
        const osc_status status = osc__pmi1_exchange(pmi, line, "the launcher's store", cause);
        if (status != OSC_OK || !osc__pmi1_succeeded(pmi->reply) ||
            osc__pmi1_field(pmi->reply, "value").length == 0)
            return status;
    }
}

/* `patience` is in seconds, for the whole of it. No other rank is needed. */
static inline osc_status osc__pmi1_open(osc__pmi1 *pmi, int fd, int rank, int size, double patience,
                                        osc__cause *cause)
{
    memset(pmi, 0, sizeof *pmi);
    pmi->fd = fd;
    pmi->rank = rank;
    pmi->size = size;
    pmi->limit = osc__step_limit_of(patience);

    osc_status status = osc__pmi1_greet(pmi, cause);
    if (status == OSC_OK)
        status = osc__pmi1_learn_value_room(pmi, cause);
    if (status == OSC_OK)
        status = osc__pmi1_learn_store(pmi, cause);
    if (status == OSC_OK)
        status = osc__pmi1_learn_session(pmi, cause);
    if (status == OSC_OK) /* a program that this rank runs must not speak for it */
        (void)fcntl(fd, F_SETFD, FD_CLOEXEC);
    return status;
}

/* True between an open and a close. */
static inline bool osc__pmi1_is_in_use(int fd)
{
    return (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0;
}

static inline osc_status osc__pmi1_put(osc__pmi1 *pmi, unsigned round, const uint8_t *bytes,
                                       size_t count, osc__cause *cause)
{
    osc_status status = OSC_OK;

    for (size_t done = 0; done < count && status == OSC_OK;) {
        char line[OSC__PMI1_LINE], value[OSC__PMI1_VALUE + 1];
        const size_t newline = osc__pmi1_address(pmi, "put", round, pmi->rank, done, line) - 1;

        done += osc__pmi1_encode(bytes + done, count - done, value, pmi->value_room);
        (void)snprintf(line + newline, sizeof line - newline, " value=%s\n", value);
        status = osc__pmi1_call(pmi, line, "put_result", "the launcher to store a value", cause);
    }
    return status;
}

static inline osc_status osc__pmi1_get(osc__pmi1 *pmi, unsigned round, int rank, uint8_t *bytes,
                                       size_t count, osc__cause *cause)
{
    char line[OSC__PMI1_LINE], awaited[64];

    (void)snprintf(awaited, sizeof awaited, "rank %d's start-up data", rank);
    for (size_t done = 0; done < count;) {
        osc__pmi1_address(pmi, "get", round, rank, done, line);
        const osc_status status = osc__pmi1_call(pmi, line, "get_result", awaited, cause);
        if (status != OSC_OK)
            return status;
        const size_t got =
            osc__pmi1_decode(osc__pmi1_field(pmi->reply, "value"), bytes + done, count - done);
        if (got == 0)
            return osc__pmi1_reject_reply(pmi, awaited, cause);
        done += got;
    }
    return OSC_OK;
}

/* Makes `mine` readable by the other ranks, and waits until they have done the same. */
static inline osc_status osc__pmi1_publish(osc__pmi1 *pmi, unsigned round, const void *mine,
                                           size_t bytes, osc__step_limit limit, osc__cause *cause)
{
    pmi->limit = limit;

    const osc_status status = osc__pmi1_put(pmi, round, (const uint8_t *)mine, bytes, cause);
    if (status != OSC_OK)
        return status;
    return osc__pmi1_call(pmi, "cmd=barrier_in\n", "barrier_out",
                          "every rank to reach the launcher's barrier in osc_init", cause);
}

/* There is no reply. */
static inline void osc__pmi1_abort(const osc__pmi1 *pmi, int status)
{
    char line[40];
    const int length = snprintf(line, sizeof line, "cmd=abort exitcode=%d\n", status);

    (void)send(pmi->fd, line, (size_t)length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Waits briefly for the acknowledgement, since a launcher may complain when it cannot send it. The
 * reply to a step that timed out may come first. */
static inline void osc__pmi1_close(osc__pmi1 *pmi)
{
    osc__cause ignored;

    (void)fcntl(pmi->fd, F_SETFD, 0);
    pmi->limit = osc__step_limit_of(1);
    osc_status status = osc__pmi1_exchange(pmi, "cmd=finalize\n", "", &ignored);
    while (status == OSC_OK && !osc__pmi1_replied(pmi, "finalize_ack"))
        status = osc__pmi1_receive(pmi, "", &ignored);
}

#endif
