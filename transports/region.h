/* transports/region.h: memory that UCX knows, and the key with which a peer reaches it.
 * A region is closed before its worker. What its bytes mean is the caller's business. */
#ifndef TRANSPORTS_REGION_H
#define TRANSPORTS_REGION_H

#include "transports/worker.h"

typedef struct osc__region {
    char *base;
    ucp_mem_h handle; /* NULL while the region is closed */
    void *key;
    size_t key_bytes;
} osc__region;

/* A peer's region as this process sees it. */
typedef struct osc__remote_region {
    ucp_rkey_h key;   /* NULL while the region is closed */
    uint64_t address; /* in the peer */
    char *mapping;    /* here, or NULL where UCX cannot map it */
} osc__remote_region;

static inline void osc__region_close(osc__worker *worker, osc__region *region)
{
    if (region->key != NULL)
        ucp_rkey_buffer_release(region->key);
    if (region->handle != NULL)
        ucp_mem_unmap(worker->context, region->handle);
    memset(region, 0, sizeof *region);
}

/* Registers the memory at `base`; given NULL, allocates zeroed memory that neighbours can map. */
static inline osc_status osc__region_open(osc__worker *worker, void *base, size_t bytes,
                                          osc__region *region, osc__cause *cause)
{
    ucp_mem_map_params_t params;
    ucp_mem_attr_t attributes;

    memset(region, 0, sizeof *region);
    memset(&params, 0, sizeof params);
    params.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                        UCP_MEM_MAP_PARAM_FIELD_FLAGS;
    params.address = base;
    params.length = bytes;
    params.flags = base == NULL ? UCP_MEM_MAP_ALLOCATE : 0;
    attributes.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS;

    ucs_status_t reason = ucp_mem_map(worker->context, &params, &region->handle);
    if (reason != UCS_OK)
        region->handle = NULL;
    if (reason == UCS_OK)
        reason = ucp_mem_query(region->handle, &attributes);
    if (reason == UCS_OK)
        reason = ucp_rkey_pack(worker->context, region->handle, &region->key, &region->key_bytes);
    if (reason != UCS_OK) {
        osc__region_close(worker, region);
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "UCX cannot %s %zu bytes: %s",
                         base == NULL ? "allocate" : "register", bytes, ucs_status_string(reason));
    }
    region->base = (char *)(base != NULL ? base : attributes.address);
    return OSC_OK;
}

/* The mapping lasts until the region is closed here, even if its owner dies. */
static inline ucs_status_t osc__remote_region_open(ucp_ep_h endpoint, const void *key,
                                                   uint64_t address, osc__remote_region *region)
{
    void *mapping;
    ucs_status_t reason = ucp_ep_rkey_unpack(endpoint, key, &region->key);

    region->address = address;
    region->mapping = NULL;
    if (reason != UCS_OK)
        region->key = NULL;
    else if (ucp_rkey_ptr(region->key, address, &mapping) == UCS_OK)
        region->mapping = (char *)mapping;
    return reason;
}

static inline void osc__remote_region_close(osc__remote_region *region)
{
    if (region->key != NULL)
        ucp_rkey_destroy(region->key);
    memset(region, 0, sizeof *region);
}

#endif
