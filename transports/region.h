/* transports/region.h: memory that UCX knows, and the key with which a peer reaches it.
 * A region is closed before its worker. What its bytes mean is the caller's business. */
#ifndef TRANSPORTS_REGION_H
#define TRANSPORTS_REGION_H

#include "transports/worker.h"

#include <sys/shm.h>

typedef struct osc__region {
    char *base;
    ucp_mem_h handle; /* NULL while the region is closed */
    bool is_file;     /* in /dev/shm, which may have no room for a page that was given back */
    int segment;      /* the id of the System V segment that it lies in, or -1 */
    void *key;        /* that id, then UCX's key */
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
    free(region->key);
    if (region->handle != NULL)
        ucp_mem_unmap(worker->context, region->handle);
    memset(region, 0, sizeof *region);
}

/* UCX does not say what it has allocated, but the kernel does. */
static inline void osc__region_identify(osc__region *region)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512], start[24];
    if (maps == NULL)
        return;
    (void)snprintf(start, sizeof start, "%08zx-", (size_t)(uintptr_t)region->base);
    while (fgets(line, sizeof line, maps) != NULL) {
        const char *device = strchr(line, ':'),
                   *inode = device != NULL ? strchr(device, ' ') : NULL;

        if (!osc__starts_with(line, start) || inode == NULL)
            continue;
        if (strstr(inode, " /SYSV") != NULL)
            region->segment = (int)strtol(inode, NULL, 10);
        else
            region->is_file = strchr(inode, '/') != NULL;
        break;
    }
    (void)fclose(maps);
}

static inline ucs_status_t osc__region_make_key(osc__worker *worker, osc__region *region)
{
    void *packed;
    size_t bytes;
    const ucs_status_t reason = ucp_rkey_pack(worker->context, region->handle, &packed, &bytes);

    if (reason != UCS_OK)
        return reason;
    region->key_bytes = sizeof region->segment + bytes;
    region->key = malloc(region->key_bytes);
    if (region->key != NULL) {
        memcpy(region->key, &region->segment, sizeof region->segment);
        memcpy((char *)region->key + sizeof region->segment, packed, bytes);
    }
    ucp_rkey_buffer_release(packed);
    return region->key != NULL ? UCS_OK : UCS_ERR_NO_MEMORY;
}

/* Registers the memory at `base`, which lies in `parent` unless that is NULL. */
static inline osc_status osc__region_open(osc__worker *worker, void *base, size_t bytes,
                                          const osc__region *parent, osc__region *region,
                                          osc__cause *cause)
{
    ucp_mem_map_params_t params;
    ucp_mem_attr_t attributes;

    memset(region, 0, sizeof *region);
    region->segment = parent != NULL ? parent->segment : -1;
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
    if (reason == UCS_OK) {
        region->base = (char *)(base != NULL ? base : attributes.address);
        if (base == NULL)
            osc__region_identify(region);
        reason = osc__region_make_key(worker, region);
    }
    if (reason != UCS_OK) {
        osc__region_close(worker, region);
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "UCX cannot %s %zu bytes: %s",
                         base == NULL ? "allocate" : "register", bytes, ucs_status_string(reason));
    }
    return OSC_OK;
}

/* Gives zeroed memory that neighbours can map. */
static inline osc_status osc__region_allocate(osc__worker *worker, size_t bytes,
                                              osc__region *region, osc__cause *cause)
{
    return osc__region_open(worker, NULL, bytes, NULL, region, cause);
}

/* UCX crashes on the key of a segment that has gone with its owner, so it is held meanwhile. */
static inline ucs_status_t osc__unpack_key(ucp_ep_h endpoint, bool is_neighbour, const void *key,
                                           ucp_rkey_h *unpacked)
{
    int segment;

    memcpy(&segment, key, sizeof segment);
    const void *held = is_neighbour && segment >= 0 ? shmat(segment, NULL, SHM_RDONLY) : NULL;
    if ((intptr_t)held == -1)
        return UCS_ERR_UNREACHABLE;
    const ucs_status_t reason =
        ucp_ep_rkey_unpack(endpoint, (const char *)key + sizeof segment, unpacked);
    if (held != NULL)
        (void)shmdt(held);
    return reason;
}

/* The mapping lasts until the region is closed here, even if its owner dies. */
static inline ucs_status_t osc__remote_region_open(ucp_ep_h endpoint, bool is_neighbour,
                                                   const void *key, uint64_t address,
                                                   osc__remote_region *region)
{
    void *mapping;
    ucs_status_t reason = osc__unpack_key(endpoint, is_neighbour, key, &region->key);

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
