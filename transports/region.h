/* transports/region.h: memory that a peer can reach, and the key with which it does.
 * A region is closed before its worker. What its bytes mean is the caller's business.
 *
 * UCX registers whatever it allocates with every card, which pins it whole. So osc makes its own
 * System V segments, which a neighbour also maps with no endpoint and no descriptor. */
#ifndef OSC_TRANSPORTS_REGION_H
#define OSC_TRANSPORTS_REGION_H

#include "transports/worker.h"

#include <sys/shm.h>
#include <sys/statvfs.h>

/* How every key starts. UCX's follows, if UCX knows the region. */
typedef struct osc__key_head {
    uint64_t bytes;
    int32_t segment; /* the id of the System V segment that the region is, or -1 */
    bool is_file;    /* in /dev/shm, which only UCX maps */
    bool has_ucx_key;
    uint8_t unused[2];
} osc__key_head;

typedef struct osc__region {
    char *base;
    osc__key_head head;
    ucp_mem_h handle; /* NULL unless UCX has allocated or registered it */
    void *key;        /* NULL while the region is closed */
    size_t key_bytes;
} osc__region;

/* A peer's region as this process sees it. */
typedef struct osc__remote_region {
    ucp_rkey_h key;   /* NULL unless it was opened through UCX */
    uint64_t address; /* in the peer */
    char *mapping;    /* here, or NULL where it cannot be mapped */
} osc__remote_region;

static inline osc__key_head osc__key_head_of(const void *key)
{
    osc__key_head head;

    memcpy(&head, key, sizeof head);
    return head;
}

static inline bool osc__key_needs_endpoint(const void *key)
{
    return osc__key_head_of(key).has_ucx_key;
}

static inline bool osc__region_is_shared(const osc__region *region)
{
    return region->head.segment >= 0 || region->head.is_file;
}

OSC__COLD void osc__region_close(osc__worker *worker, osc__region *region)
{
    free(region->key);
    if (region->handle != NULL)
        ucp_mem_unmap(worker->context, region->handle);
    else if (region->base != NULL && region->head.segment >= 0)
        (void)shmdt(region->base);
    else if (region->base != NULL)
        (void)munmap(region->base, region->head.bytes);
    memset(region, 0, sizeof *region);
}

static inline void osc__region_begin(osc__region *region, size_t bytes)
{
    memset(region, 0, sizeof *region);
    region->head.bytes = bytes;
    region->head.segment = -1;
}

/* Closes the region if this fails. */
OSC__COLD osc_status osc__region_make_key(osc__worker *worker, osc__region *region,
                                          osc__cause *cause)
{
    void *packed = NULL;
    size_t bytes = 0;

    region->head.has_ucx_key = region->handle != NULL;
    if (region->handle == NULL ||
        ucp_rkey_pack(worker->context, region->handle, &packed, &bytes) == UCS_OK) {
        region->key_bytes = sizeof region->head + bytes;
        region->key = malloc(region->key_bytes);
    }
    if (region->key != NULL)
        memcpy(region->key, &region->head, sizeof region->head);
    if (region->key != NULL && packed != NULL)
        memcpy((char *)region->key + sizeof region->head, packed, bytes);
    if (packed != NULL)
        ucp_rkey_buffer_release(packed);
    if (region->key != NULL)
        return OSC_OK;
    osc__region_close(worker, region);
    return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for the key to a region");
}

/* With `base` NULL, UCX allocates. */
OSC__COLD ucs_status_t osc__region_map(osc__worker *worker, void *base, osc__region *region)
{
    ucp_mem_map_params_t params;
    ucp_mem_attr_t attributes;
    ucp_mem_h handle;

    memset(&params, 0, sizeof params);
    params.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                        UCP_MEM_MAP_PARAM_FIELD_FLAGS;
    params.address = base;
    params.length = region->head.bytes;
    params.flags = base == NULL ? UCP_MEM_MAP_ALLOCATE : 0;
    const ucs_status_t reason = ucp_mem_map(worker->context, &params, &handle);
    if (reason != UCS_OK)
        return reason;
    attributes.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS;
    (void)ucp_mem_query(handle, &attributes); /* which only copies fields */
    region->handle = handle;
    region->base = (char *)(base != NULL ? base : attributes.address);
    return UCS_OK;
}

/* UCX unpins memory that has been given back only when it next registers some. */
OSC__COLD void osc__unpin_what_is_gone(osc__worker *worker)
{
    char *page = worker->resources->cards > 0 ? osc__map_pages(1, PROT_READ | PROT_WRITE) : NULL;
    osc__region region;

    if (page == NULL)
        return;
    osc__region_begin(&region, 1);
    (void)osc__region_map(worker, page, &region);
    osc__region_close(worker, &region);
    (void)munmap(page, 1);
}

/* Opens memory to UCX's put, get and atomics. A card pins it, as `ranks` of this host may do now.
 */
OSC__COLD osc_status osc__region_register(osc__worker *worker, void *base, size_t bytes,
                                          size_t ranks, osc__region *region, osc__cause *cause)
{
    if (osc__check_may_pin(worker->resources, bytes, ranks, cause) != OSC_OK) {
        osc__unpin_what_is_gone(worker);
        const osc_status status = osc__check_may_pin(worker->resources, bytes, ranks, cause);
        if (status != OSC_OK)
            return status;
    }
    osc__region_begin(region, bytes);
    const ucs_status_t reason = osc__region_map(worker, base, region);
    if (reason != UCS_OK)
        return osc__fail_ucx(cause, reason, "register it (see ulimit -l)");
    return osc__region_make_key(worker, region, cause);
}

/* UCX does not say what it has allocated, but the kernel does. */
OSC__COLD void osc__region_identify(osc__region *region)
{
    char line[512], start[24];

    (void)snprintf(start, sizeof start, "%08zx-", (size_t)(uintptr_t)region->base);
    const char *device =
        osc__read_field("/proc/self/maps", start, line, sizeof line) ? strchr(line, ':') : NULL;
    const char *inode = device != NULL ? strchr(device, ' ') : NULL;

    if (inode != NULL && strstr(inode, " /SYSV") != NULL)
        region->head.segment = (int)strtol(inode, NULL, 10);
    else /* the safe guess for what cannot be told */
        region->head.is_file = inode == NULL || strchr(inode, '/') != NULL;
}

/* NULL on failure, with errno set. */
static inline char *osc__segment_attach(int id)
{
    void *base = shmat(id, NULL, 0);

    return (intptr_t)base != -1 ? (char *)base : NULL;
}

/* Linux lets others attach a removed segment, and ends it with the last of them. */
OSC__COLD char *osc__segment_make(size_t bytes, int32_t *id)
{
    const int made = shmget(IPC_PRIVATE, bytes, IPC_CREAT | 0600);

    if (made < 0)
        return NULL;
    char *base = osc__segment_attach(made);
    (void)shmctl(made, IPC_RMID, NULL);
    if (base != NULL)
        *id = made;
    return base;
}

/* UCX fills a file there page by page, before it finds that it cannot have it all. */
OSC__COLD bool osc__dev_shm_has(size_t bytes)
{
    struct statvfs folder;

    return statvfs("/dev/shm", &folder) != 0 || folder.f_blocks == 0 ||
           bytes / folder.f_frsize < folder.f_bavail;
}

/* Gives zeroed memory, which neighbours can map if osc__region_is_shared says so. `by_ucx` is for
 * memory that UCX's put is to reach by a store, which it does only where it has allocated. */
OSC__COLD osc_status osc__region_allocate(osc__worker *worker, size_t bytes, bool by_ucx,
                                          osc__region *region, osc__cause *cause)
{
    const osc__resources *resources = worker->resources;
    const osc_status status = osc__check_room_for(bytes, cause);

    osc__region_begin(region, bytes);
    if (status != OSC_OK)
        return status;
    if (resources->system_v && !by_ucx)
        region->base = osc__segment_make(bytes, &region->head.segment);
    if (region->base == NULL && resources->shared_memory &&
        ((resources->system_v && by_ucx) || osc__dev_shm_has(bytes)) &&
        osc__check_may_pin(resources, bytes, 1, cause) == OSC_OK &&
        osc__region_map(worker, NULL, region) == UCS_OK)
        osc__region_identify(region);
    if (region->base == NULL)
        region->base = osc__map_pages(bytes, PROT_READ | PROT_WRITE);
    if (region->base != NULL)
        return osc__region_make_key(worker, region, cause);
    return OSC__FAIL(cause, OSC_ERR_NO_MEMORY,
                     "the kernel refuses %zu bytes (%s): see ulimit -v and -d, and the sysctls "
                     "vm.overcommit_memory and vm.max_map_count",
                     bytes, strerror(errno));
}

/* UCX crashes on a key whose segment it cannot map. So there must be room for it, and it is held
 * meanwhile, lest it go with its owner. */
OSC__COLD ucs_status_t osc__unpack_key(ucp_ep_h endpoint, bool is_neighbour, const void *key,
                                       ucp_rkey_h *unpacked)
{
    const osc__key_head head = osc__key_head_of(key);
    const bool holds = is_neighbour && head.segment >= 0;

    if (is_neighbour && (holds || head.is_file) &&
        !osc__can_spare_address_space((holds ? 2 : 1) * head.bytes))
        return UCS_ERR_NO_MEMORY;
    const char *held = holds ? osc__segment_attach(head.segment) : NULL;
    if (holds && held == NULL)
        return errno == ENOMEM ? UCS_ERR_NO_MEMORY : UCS_ERR_UNREACHABLE;
    const ucs_status_t reason =
        ucp_ep_rkey_unpack(endpoint, (const char *)key + sizeof head, unpacked);
    if (held != NULL)
        (void)shmdt(held);
    return reason;
}

/* Maps a neighbour's System V segment, whoever made it. */
OSC__COLD ucs_status_t osc__remote_region_attach(osc__key_head head, uint64_t address,
                                                 osc__remote_region *region)
{
    memset(region, 0, sizeof *region);
    region->address = address;
    if (head.segment < 0)
        return UCS_ERR_UNREACHABLE;
    if (!osc__can_spare_address_space(head.bytes))
        return UCS_ERR_NO_MEMORY;
    region->mapping = osc__segment_attach(head.segment);
    return region->mapping != NULL ? UCS_OK
           : errno == ENOMEM       ? UCS_ERR_NO_MEMORY
                                   : UCS_ERR_UNREACHABLE;
}

/* The mapping lasts until the region is closed here, even if its owner dies. UCS_ERR_NO_MEMORY is
 * this process's own lack. `endpoint` is used only if the key needs one. */
OSC__COLD ucs_status_t osc__remote_region_open(ucp_ep_h endpoint, bool is_neighbour,
                                               const void *key, uint64_t address,
                                               osc__remote_region *region)
{
    void *mapping;

    memset(region, 0, sizeof *region);
    if (!osc__key_needs_endpoint(key))
        return is_neighbour ? osc__remote_region_attach(osc__key_head_of(key), address, region)
                            : UCS_ERR_UNREACHABLE;
    const ucs_status_t reason = osc__unpack_key(endpoint, is_neighbour, key, &region->key);
    region->address = address;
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
    else if (region->mapping != NULL)
        (void)shmdt(region->mapping);
    memset(region, 0, sizeof *region);
}

#endif
