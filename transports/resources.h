/* transports/resources.h: which transports UCX_TLS and UCX_NET_DEVICES leave to this process. */
#ifndef OSC_TRANSPORTS_RESOURCES_H
#define OSC_TRANSPORTS_RESOURCES_H

#include "transports/limits.h"
#include "transports/ucx.h"

#ifdef __cplusplus
extern "C" {
#endif
extern FILE *osc__open_memstream(char **text, size_t *bytes) __asm__("open_memstream");
#ifdef __cplusplus
}
#endif

/* What a process pins for each card, most of it UCX's buffers: to start, and later. */
enum { OSC__PINNED_AT_START = 96 << 20, OSC__PINNED_LATER = 32 << 20 };

typedef struct osc__resources {
    bool shared_memory, system_v, cma, tcp;
    int interfaces;     /* pairs of a network transport and a device */
    int cards;          /* network devices that pin the memory they use */
    bool rdma_hardware; /* a card that reads and writes remote memory */
    size_t lock_needed; /* not 0 if cards have been left out for want of so high a ulimit -l */
    char last_card[64];
    char cardless[128];    /* the other transports, as a value for UCX_TLS */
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

static inline bool osc__starts_with_any(const char *text, const char *const *starts)
{
    while (*starts != NULL && !osc__starts_with(text, *starts))
        starts++;
    return *starts != NULL;
}

/* UCX lists a card's transports together. */
static inline void osc__resources_add_card(osc__resources *resources, const char *transport,
                                           const char *device)
{
    static const char *const rdma[] = {"rc_", "dc_", "srd", "ugni_rdma", NULL};

    resources->interfaces++;
    if (strcmp(resources->last_card, device) != 0)
        resources->cards++;
    (void)snprintf(resources->last_card, sizeof resources->last_card, "%s", device);
    resources->rdma_hardware |= osc__starts_with_any(transport, rdma);
}

/* `name` is "transport/device". */
OSC__COLD void osc__resources_add(osc__resources *resources, char *name)
{
    static const char *const cards[] = {"rc_", "dc_", "ud_", "srd", "gga_", "ugni_", NULL};
    char *device = strchr(name, '/');

    if (device == NULL)
        return;
    osc__append_name(resources->names, sizeof resources->names, name);
    *device++ = '\0';
    if (osc__starts_with_any(name, cards))
        osc__resources_add_card(resources, name, device);
    else if (strstr(resources->cardless, name) == NULL)
        osc__append_name(resources->cardless, sizeof resources->cardless, name);
    if (strcmp(name, "tcp") == 0) {
        resources->tcp = true;
        resources->interfaces++;
        osc__append_name(resources->tcp_devices, sizeof resources->tcp_devices, device);
    }
    resources->system_v |= strcmp(name, "sysv") == 0;
    resources->shared_memory |= resources->system_v || strcmp(name, "posix") == 0;
    resources->cma |= strcmp(name, "cma") == 0;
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

/* UCX's settings, with the cards left out if they must be. */
static inline ucs_status_t osc__resources_read_config(const osc__resources *resources,
                                                      ucp_config_t **config)
{
    const ucs_status_t reason = osc__ucx_read_config(config);

    if (reason == UCS_OK && resources->lock_needed > 0)
        (void)ucp_config_modify(*config, "TLS", resources->cardless);
    return reason;
}

/* Makes a context just to look: the real one's features and settings depend on the answer. */
OSC__COLD osc_status osc__resources_list(const osc__resources *known, osc__resources *found,
                                         osc__cause *cause)
{
    ucp_config_t *config;
    ucp_context_h context;
    char *text = NULL;
    size_t bytes = 0;
    ucs_status_t reason = osc__resources_read_config(known, &config);

    if (reason != UCS_OK)
        return osc__fail_ucx(cause, reason, "read its UCX_* variables");
    reason = osc__ucx_init(config, UCP_FEATURE_AM, 0, 0, &context);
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
    osc__resources_parse(found, text);
    free(text);
    return OSC_OK;
}

OSC__COLD void osc__explain_lock_limit(const osc__resources *resources, osc__cause *cause)
{
    osc__explain(cause,
                 "the network cards need %zu KiB of locked memory, and the limit is %zu KiB: raise "
                 "ulimit -l",
                 resources->lock_needed >> 10, osc__limit(RLIMIT_MEMLOCK) >> 10);
}

/* With too little lockable memory, a worker on a card would spin for ever. */
OSC__COLD osc_status osc__resources_do_without_cards(osc__resources *resources, size_t needed,
                                                     osc__cause *cause)
{
    osc__resources known = *resources;

    known.lock_needed = needed;
    memset(resources, 0, sizeof *resources);
    resources->lock_needed = needed;
    if (known.cardless[0] != '\0')
        return osc__resources_list(&known, resources, cause);
    osc__explain_lock_limit(resources, cause);
    return OSC_ERR_LIMIT;
}

/* What a rank needs to start, beside two threads' stacks. UCX aborts on having less. */
enum {
    OSC__STARTING_ADDRESS_SPACE = 48 << 20,
    OSC__STARTING_DESCRIPTORS = 28,
    OSC__INTERFACE_DESCRIPTORS = 4
};

OSC__COLD osc_status osc__resources_find(osc__resources *resources, osc__cause *cause)
{
    osc_status status = osc__check_descriptors(OSC__STARTING_DESCRIPTORS, cause);

    memset(resources, 0, sizeof *resources);
    if (status == OSC_OK)
        status = osc__check_address_space(
            OSC__STARTING_ADDRESS_SPACE + 2 * osc__thread_stack_bytes(), cause);
    if (status == OSC_OK)
        status = osc__resources_list(resources, resources, cause);
    if (status == OSC_OK)
        status = osc__check_descriptors(
            OSC__STARTING_DESCRIPTORS + OSC__INTERFACE_DESCRIPTORS * resources->interfaces, cause);
    const size_t needed = (size_t)resources->cards * (OSC__PINNED_AT_START + OSC__PINNED_LATER);
    if (status != OSC_OK || needed == 0 || osc__may_lock(needed))
        return status;
    return osc__resources_do_without_cards(resources, needed, cause);
}

/* Whether UCX may register `bytes` more, while `ranks` of this host may be doing the same. */
OSC__COLD osc_status osc__check_may_pin(const osc__resources *resources, size_t bytes, size_t ranks,
                                        osc__cause *cause)
{
    if (resources->cards == 0)
        return OSC_OK;
    if (!osc__has_memory_to_pin(bytes, ranks))
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY,
                         "pinning it would take more than this rank's share of the host's memory");
    if (!osc__may_lock((size_t)resources->cards * (bytes + OSC__PINNED_LATER)))
        return OSC__FAIL(cause, OSC_ERR_LIMIT,
                         "it cannot be pinned within %zu KiB of locked memory: raise ulimit -l",
                         osc__limit(RLIMIT_MEMLOCK) >> 10);
    return OSC_OK;
}

#endif
