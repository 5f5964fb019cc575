/* tools/oscrun/pmi.c: a request is a line of name=value fields, and gets one such line back. */
#define _GNU_SOURCE
#include "tools/oscrun/pmi.h"

#include "tools/oscrun/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The limits of MPICH's mpiexec. Each counts a terminating zero. */
enum { KVSNAME_MAX = 256, KEY_MAX = 64, VALUE_MAX = 1024 };

/* A field that the line lacks is NULL. */
typedef struct pmi_request {
    const char *cmd, *pmi_version, *kvsname, *key, *value, *exitcode;
} pmi_request;

static bool is(const char *field, const char *text)
{
    return field != NULL && strcmp(field, text) == 0;
}

static pmi_request parse_request(char *line)
{
    pmi_request request = {0};

    while (line != NULL) {
        char *value = strsep(&line, " ");
        const char *name = strsep(&value, "=");

        if (is(name, "cmd"))
            request.cmd = value;
        else if (is(name, "pmi_version"))
            request.pmi_version = value;
        else if (is(name, "kvsname"))
            request.kvsname = value;
        else if (is(name, "key"))
            request.key = value;
        else if (is(name, "value"))
            request.value = value;
        else if (is(name, "exitcode"))
            request.exitcode = value;
    }
    return request;
}

/* Returns NULL, or why the request is refused. */
static const char *check_key(const pmi_server *server, const pmi_request *request)
{
    if (!is(request->kvsname, server->kvsname))
        return "unknown_kvsname";
    if (request->key == NULL)
        return "missing_key";
    return strlen(request->key) >= KEY_MAX ? "key_too_long" : NULL;
}

static const char *check_value(const char *value)
{
    if (value == NULL)
        return "missing_value";
    return strlen(value) >= VALUE_MAX ? "value_too_long" : NULL;
}

static void put(pmi_server *server, line_channel *channel, const pmi_request *request)
{
    const char *refusal = check_key(server, request);

    if (refusal == NULL)
        refusal = check_value(request->value);
    if (refusal != NULL) {
        channel_write(channel, "cmd=put_result rc=-1 msg=%s", refusal);
        return;
    }
    store_put(&server->store, request->key, request->value);
    channel_write(channel, "cmd=put_result rc=0 msg=success");
}

static void get(const pmi_server *server, line_channel *channel, const pmi_request *request)
{
    const char *refusal = check_key(server, request);
    const char *value = refusal == NULL ? store_get(&server->store, request->key) : NULL;

    if (value != NULL)
        channel_write(channel, "cmd=get_result rc=0 msg=success value=%s", value);
    else
        channel_write(channel, "cmd=get_result rc=-1 msg=%s", refusal ? refusal : "key_not_found");
}

/* `missing` is a rank that will never arrive, or -1 when all have. */
static void release_barrier(pmi_server *server, int missing)
{
    for (int rank = 0; rank < server->size; rank++) {
        pmi_client *client = &server->clients[rank];

        if (client->in_barrier && missing < 0)
            channel_write(&client->channel, "cmd=barrier_out");
        else if (client->in_barrier)
            channel_write(&client->channel, "cmd=barrier_out rc=-1 msg=rank_%d_died", missing);
        client->in_barrier = false;
    }
    server->in_barrier = 0;
}

static void enter_barrier(pmi_server *server, pmi_client *client)
{
    if (client->in_barrier) {
        channel_write(&client->channel, "cmd=barrier_out rc=-1 msg=already_in_barrier");
        return;
    }
    client->in_barrier = true;
    if (++server->in_barrier == server->size)
        release_barrier(server, -1);
    else if (server->first_gone >= 0 && !server->clients[server->first_gone].in_barrier)
        release_barrier(server, server->first_gone);
}

static void request_abort(pmi_server *server, int rank, const char *exitcode)
{
    const int status = exitcode != NULL ? (int)(strtol(exitcode, NULL, 10) & 0xff) : 0;

    if (server->aborted_by >= 0)
        return;
    server->aborted_by = rank;
    /* Only a plain 0 means success, and not 256, which an exit status cannot hold. */
    server->abort_status = status != 0 || is(exitcode, "0") ? status : EXIT_FAILURE;
}

static void answer(pmi_server *server, int rank, const pmi_request *request)
{
    line_channel *channel = &server->clients[rank].channel;

    if (is(request->cmd, "get"))
        get(server, channel, request);
    else if (is(request->cmd, "put"))
        put(server, channel, request);
    else if (is(request->cmd, "barrier_in"))
        enter_barrier(server, &server->clients[rank]);
    else if (is(request->cmd, "init"))
        channel_write(channel, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=%d",
                      is(request->pmi_version, "1") ? 0 : -1);
    else if (is(request->cmd, "get_maxes"))
        channel_write(channel, "cmd=maxes kvsname_max=%d keylen_max=%d vallen_max=%d", KVSNAME_MAX,
                      KEY_MAX, VALUE_MAX);
    else if (is(request->cmd, "get_my_kvsname"))
        channel_write(channel, "cmd=my_kvsname kvsname=%s", server->kvsname);
    else if (is(request->cmd, "get_appnum"))
        channel_write(channel, "cmd=appnum appnum=0");
    else if (is(request->cmd, "get_universe_size"))
        channel_write(channel, "cmd=universe_size size=%d", server->size);
    else if (is(request->cmd, "finalize"))
        channel_write(channel, "cmd=finalize_ack");
    else if (is(request->cmd, "abort"))
        request_abort(server, rank, request->exitcode);
    else
        channel_write(channel, "cmd=error rc=-1 msg=unknown_command");
}

void pmi_serve(pmi_server *server, int rank)
{
    line_channel *channel = &server->clients[rank].channel;
    char line[CHANNEL_LINE_BYTES];
    channel_result result;

    while ((result = channel_read(channel, line)) == CHANNEL_LINE) {
        const pmi_request request = parse_request(line);

        answer(server, rank, &request);
    }
    if (result == CHANNEL_OVERLONG) {
        report("rank %d sent a PMI line of over %d bytes", rank, CHANNEL_LINE_BYTES);
        channel_close(channel);
    }
}

void pmi_rank_ended(pmi_server *server, int rank)
{
    channel_close(&server->clients[rank].channel);
    if (server->first_gone < 0)
        server->first_gone = rank;
    if (!server->clients[rank].in_barrier)
        release_barrier(server, rank);
}

void pmi_open(pmi_server *server, int size)
{
    char one_host[32];

    *server = (pmi_server){.size = size, .first_gone = -1, .aborted_by = -1};
    server->clients = allocate((size_t)size, sizeof *server->clients);
    for (int rank = 0; rank < size; rank++)
        server->clients[rank].channel.socket = -1;
    snprintf(server->kvsname, sizeof server->kvsname, "oscrun_%d", getpid());
    /* MPICH reads this key to learn which ranks share a host. */
    snprintf(one_host, sizeof one_host, "(vector,(0,1,%d))", size);
    store_put(&server->store, "PMI_process_mapping", one_host);
}

void pmi_close(pmi_server *server)
{
    for (int rank = 0; rank < server->size; rank++)
        channel_close(&server->clients[rank].channel);
    free(server->clients);
    store_free(&server->store);
}
