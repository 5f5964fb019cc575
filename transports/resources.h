/* transports/resources.h: which transports UCX_TLS and UCX_NET_DEVICES leave to this process. */
#ifndef TRANSPORTS_RESOURCES_H
#define TRANSPORTS_RESOURCES_H

#include "transports/ucx.h"

#ifdef __cplusplus
extern "C" {
#endif
extern FILE *osc__open_memstream(char **text, size_t *bytes) __asm__("open_memstream");
#ifdef __cplusplus
}
#endif

typedef struct osc__resources {
    bool shared_memory, cma, tcp;
    bool rdma_hardware;    /* hardware that reads and writes remote memory */
    char tcp_devices[256]; /* separated by commas */
    char names[512];       /* "transport/device", separated by commas */
} osc__resources;

/* Leaves out a name that does not fit whole. */
static inline void osc__append_name(char *list, size_t capacity, const char *name)
{
    size_t used = strlen(list), length = strlen(name);

    if (used + length + 2 > capacity)
        return;
    if (used > 0)
        list[used++] = ',';
    memcpy(list + used, name, length + 1);
}

static inline bool osc__starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline void osc__resources_add(osc__resources *resources, const char *name)
{
    osc__append_name(resources->names, sizeof resources->names, name);
    if (osc__starts_with(name, "tcp/")) {
        resources->tcp = true;
        osc__append_name(resources->tcp_devices, sizeof resources->tcp_devices, name + 4);
    }
    if (osc__starts_with(name, "sysv/") || osc__starts_with(name, "posix/"))
        resources->shared_memory = true;
    if (osc__starts_with(name, "cma/"))
        resources->cma = true;
    if (osc__starts_with(name, "rc_") || osc__starts_with(name, "dc_") ||
        osc__starts_with(name, "srd/") || osc__starts_with(name, "ugni_rdma/"))
        resources->rdma_hardware = true;
}

/* Reads the lines "resource 1 : md 1 dev 1 flags -- tcp/lo". ucp has no call that lists them. */
static inline void osc__resources_parse(osc__resources *resources, char *text)
{
    for (char *line = strstr(text, " resource "); line != NULL;) {
        char *end = strchr(line, '\n');

        if (end == NULL)
            return;
        *end = '\0';
        osc__resources_add(resources, strrchr(line, ' ') + 1);
        line = strstr(end + 1, " resource ");
    }
}

/* Makes a context just to look: the real one's features and settings depend on the answer. */
static inline osc_status osc__resources_find(osc__resources *resources, osc__cause *cause)
{
    ucp_config_t *config;
    ucp_context_h context;
    char *text = NULL;
    size_t bytes = 0;
    ucs_status_t reason = osc__ucx_read_config(&config);

    memset(resources, 0, sizeof *resources);
    if (reason != UCS_OK)
        return osc__fail_ucx(cause, reason, "read its UCX_* variables");
    reason = osc__ucx_init(config, UCP_FEATURE_AM, &context);
    ucp_config_release(config);
    if (reason != UCS_OK)
        return osc__fail_ucx(cause, reason,
                             "start (set UCX_TLS and UCX_NET_DEVICES to transports and devices "
                             "that exist, such as UCX_TLS=sm,tcp,self, or unset them)");
    FILE *stream = osc__open_memstream(&text, &bytes);
    if (stream != NULL) {
        ucp_context_print_info(context, stream);
        (void)fclose(stream);
    }
    ucp_cleanup(context);
    if (text == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory to list UCX's transports");
    osc__resources_parse(resources, text);
    free(text);
    return OSC_OK;
}

#endif
