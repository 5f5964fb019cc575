/* transports/worker.h: one UCX context and its worker, tuned for osc's messages. */
#ifndef OSC_TRANSPORTS_WORKER_H
#define OSC_TRANSPORTS_WORKER_H

#include "transports/resources.h"
#include "transports/unregistered.h"

/* The longest message between hosts: a quarter of a MiB of payload, and its headers. */
enum { OSC__NETWORK_MESSAGE = (256 << 10) + 512 };

typedef struct osc__worker {
    /* Set before opening, or 0. */
    int ranks, neighbours; /* hints for UCX's choice of transports */
    double silence_limit;  /* in seconds */

    const osc__resources *resources;
    bool has_rma;
    ucp_context_h context;
    ucp_worker_h handle;
    ucp_address_t *address;
    size_t address_bytes;
    ucp_datatype_t unregistered; /* for sending through a card; 0 without one */
    int events;                  /* readable once an armed worker has something to do */
} osc__worker;

static inline bool osc__ucx_variable_is_set(const char *group, const char *key)
{
    char name[64];

    (void)snprintf(name, sizeof name, "OSC_UCX_%s%s", group, key);
    return getenv(name) != NULL || getenv(name + strlen("OSC_")) != NULL;
}

/* ucp_config_modify overrides the environment, so it is skipped where the user has spoken. */
static inline void osc__ucx_default(ucp_config_t *config, const char *group, const char *key,
                                    const char *value)
{
    char name[64];

    if (osc__ucx_variable_is_set(group, key) || osc__ucx_variable_is_set("", key))
        return;
    /* Before 1.17 a transport's keys go without its name. */
    (void)snprintf(name, sizeof name, "%s%s", osc__ucx_version() >= 117 ? group : "", key);
    (void)ucp_config_modify(config, name, value);
}

/* From any source, UCX's files included. */
OSC__COLD bool osc__ucx_config_has(const ucp_config_t *config, const char *setting)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = osc__open_memstream(&text, &bytes);

    if (stream == NULL)
        return false;
    ucp_config_print(config, stream, NULL, UCS_CONFIG_PRINT_CONFIG);
    (void)fclose(stream);
    const bool has_it = text != NULL && strstr(text, setting) != NULL;
    free(text);
    return has_it;
}

static inline void osc__worker_tune(ucp_config_t *config, const osc__resources *resources, bool rma)
{
    /* The allocators left out here do not zero memory. */
    (void)ucp_config_modify(config, "ALLOC_PRIO", "md:sysv,md:posix,mmap");
    /* Or tcp becomes a spare lane to neighbours, and each poll a system call. Before 1.16, UCX's
     * new protocols abort on it. */
    if (!rma && (osc__ucx_version() >= 116 || !osc__ucx_config_has(config, "PROTO_ENABLE=y")))
        osc__ucx_default(config, "", "MAX_RNDV_RAILS", "0");
    if (resources->shared_memory) /* part of a huge page cannot be given back */
        (void)ucp_config_modify(config, "MM_HUGETLB_MODE", "n");
    if (!resources->tcp)
        return;
    if (resources->cards == 0) /* which it would bind too, and make pin every short buffer */
        osc__ucx_default(config, "", "ZCOPY_THRESH", "2K");
    osc__ucx_default(config, "TCP_", "CONN_NB", "y"); /* a silent host must not block connect */
    /* UCX aborts if one socket's event makes another socket fail whose own it has already read. */
    osc__ucx_default(config, "TCP_", "MAX_POLL", "1");
    /* One message, one system call. UCX refuses a send segment above the receive segment. */
    if (!osc__ucx_variable_is_set("TCP_", "RX_SEG_SIZE")) {
        osc__ucx_default(config, "TCP_", "RX_SEG_SIZE", "257K");
        osc__ucx_default(config, "TCP_", "TX_SEG_SIZE", "257K");
    }
}

/* UCX's own keepalive must outlast any outage that osc is to survive. */
static inline void osc__worker_tune_keepalive(ucp_config_t *config, double silence_limit)
{
    const double longest = 32000, quarter = silence_limit / 4; /* the kernel allows 32,767 s */
    char interval[16] = "inf";

    if (silence_limit > 0 && quarter < longest)
        (void)snprintf(interval, sizeof interval, "%ds", 2 + (int)quarter);
    osc__ucx_default(config, "TCP_", "KEEPINTVL", interval);
    osc__ucx_default(config, "TCP_", "KEEPCNT", "9");
}

static inline ucs_status_t osc__worker_make_context(osc__worker *worker, const ucp_config_t *config)
{
    uint64_t features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP;

    if (worker->has_rma)
        features |= UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64;
    return osc__ucx_init(config, features, worker->ranks, worker->neighbours, &worker->context);
}

/* Also undoes an open that failed halfway. */
static inline void osc__worker_close(osc__worker *worker)
{
    if (worker->address != NULL)
        ucp_worker_release_address(worker->handle, worker->address);
    if (worker->handle != NULL)
        ucp_worker_destroy(worker->handle);
    if (worker->unregistered != 0)
        ucp_dt_destroy(worker->unregistered);
    if (worker->context != NULL)
        ucp_cleanup(worker->context);
    memset(worker, 0, sizeof *worker);
}

static inline ucs_status_t osc__worker_create(osc__worker *worker, ucp_am_recv_callback_t receive,
                                              void *receiver)
{
    ucp_worker_params_t params;
    ucp_am_handler_param_t handler;

    memset(&params, 0, sizeof params);
    params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
    params.thread_mode = UCS_THREAD_MODE_SERIALIZED;
    memset(&handler, 0, sizeof handler);
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                         UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
    handler.flags = UCP_AM_FLAG_WHOLE_MSG;
    handler.cb = receive;
    handler.arg = receiver;

    ucs_status_t reason = ucp_worker_create(worker->context, &params, &worker->handle);
    if (reason == UCS_OK)
        reason = ucp_worker_set_am_recv_handler(worker->handle, &handler);
    if (reason == UCS_OK)
        reason = ucp_worker_get_efd(worker->handle, &worker->events);
    if (reason == UCS_OK)
        reason = ucp_worker_get_address(worker->handle, &worker->address, &worker->address_bytes);
    return reason;
}

/* `worker` starts zeroed, but for its hints. `rma` adds UCX's put, get and atomics. */
static inline osc_status osc__worker_open(osc__worker *worker, const osc__resources *resources,
                                          bool rma, ucp_am_recv_callback_t receive, void *receiver,
                                          osc__cause *cause)
{
    ucp_config_t *config;
    ucs_status_t reason = osc__resources_read_config(resources, &config);

    worker->resources = resources;
    worker->has_rma = rma;
    if (reason == UCS_OK) {
        osc__worker_tune(config, resources, rma);
        if (resources->tcp)
            osc__worker_tune_keepalive(config, worker->silence_limit);
        reason = osc__worker_make_context(worker, config);
        ucp_config_release(config);
    }
    if (reason == UCS_OK)
        reason = osc__worker_create(worker, receive, receiver);
    if (reason == UCS_OK && resources->cards > 0)
        reason = osc__unregistered_type_make(&worker->unregistered);
    if (reason == UCS_OK)
        return OSC_OK;
    return osc__fail_ucx(cause, reason,
                         resources->shared_memory
                             ? "make a worker (see whether /dev/shm is full, or kernel.shmmni low)"
                             : "make a worker");
}

#endif
