/* osc/impl/core/arena.h: memory that neighbours can map, carved from a few large segments. A host
 * has only some thousands of segments, and each is slow to make. Free memory is always zero. */
#ifndef OSC_IMPL_CORE_ARENA_H
#define OSC_IMPL_CORE_ARENA_H

#include "osc/base/list.h"
#include "osc/base/system.h"
#include "osc/impl/core/tree.h"
#include "transports/region.h"

#include <errno.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    OSC__MOST_SEGMENTS = 128, /* each at least doubles the arena, while memory allows */
    OSC__FIRST_SEGMENT = 4 << 20,
    OSC__SIZE_CLASSES = 64,
    OSC__WIPE_BY_HAND = 64 << 10 /* up to here, quicker than giving pages back */
};

typedef struct osc__extent {
    osc__range range;
    struct osc__extent *before, *after; /* in the segment */
    osc__list free_link;                /* in its size class, while it is free */
    int segment;
} osc__extent;

typedef struct osc__arena {
    void *allocations; /* a search tree of the extents that osc_alloc has given out */
    osc__worker *worker;
    bool is_pinned; /* a network card may know the pages, so they must stay */
    int segment_count;
    osc__region segments[OSC__MOST_SEGMENTS];
    size_t segment_bytes[OSC__MOST_SEGMENTS];
    osc__extent *first_extents[OSC__MOST_SEGMENTS];
    size_t total_bytes;
    osc__list free[OSC__SIZE_CLASSES]; /* by the floor of the logarithm of the size */
} osc__arena;

/* `arena` starts zeroed. */
static inline void osc__arena_init(osc__arena *arena, osc__worker *worker, bool is_pinned)
{
    arena->worker = worker;
    arena->is_pinned = is_pinned;
    for (size_t i = 0; i < OSC__SIZE_CLASSES; i++)
        osc__list_init(&arena->free[i]);
}

static inline char *osc__extent_base(const osc__extent *extent)
{
    return (char *)extent->range.start;
}

static inline size_t osc__extent_bytes(const osc__extent *extent)
{
    return extent->range.end - extent->range.start;
}

static inline unsigned osc__size_class(size_t bytes)
{
    return 63 - (unsigned)__builtin_clzll(bytes);
}

static inline void osc__arena_shelve(osc__arena *arena, osc__extent *extent)
{
    osc__list_append(&arena->free[osc__size_class(osc__extent_bytes(extent))], &extent->free_link);
}

/* Past this, UCX would fill /dev/shm before it failed. */
static inline osc_status osc__check_machine_has(size_t bytes, osc__cause *cause)
{
    struct sysinfo machine;

    if (sysinfo(&machine) != 0 || bytes / machine.mem_unit <= machine.totalram + machine.totalswap)
        return OSC_OK;
    return OSC__FAIL(cause, OSC_ERR_NO_MEMORY,
                     "%zu bytes is more memory than this machine has (%lu bytes, with swap)", bytes,
                     (machine.totalram + machine.totalswap) * machine.mem_unit);
}

static inline osc_status osc__arena_grow(osc__arena *arena, size_t bytes, osc__extent **out,
                                         osc__cause *cause)
{
    const int index = arena->segment_count;
    const size_t least = osc__round_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
    size_t size = osc__max(least, osc__max(arena->total_bytes, OSC__FIRST_SEGMENT));
    osc_status status = osc__check_machine_has(bytes, cause);

    if (status != OSC_OK)
        return status;
    if (index == OSC__MOST_SEGMENTS)
        return OSC__FAIL(cause, OSC_ERR_LIMIT, "all %d memory segments are in use", index);
    osc__region *segment = &arena->segments[index];
    if (size == least || osc__check_machine_has(size, cause) != OSC_OK ||
        osc__region_allocate(arena->worker, size, segment, cause) != OSC_OK) {
        size = least;
        status = osc__region_allocate(arena->worker, size, segment, cause);
    }
    if (status != OSC_OK)
        return status;
    osc__extent *extent = (osc__extent *)calloc(1, sizeof *extent);
    if (extent == NULL) {
        osc__region_close(arena->worker, segment);
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory to keep track of a segment");
    }
    extent->range.start = (uintptr_t)segment->base;
    extent->range.end = extent->range.start + size;
    extent->segment = arena->segment_count++;
    arena->segment_bytes[index] = size;
    arena->total_bytes += size;
    osc__arena_shelve(arena, extent);
    *out = arena->first_extents[index] = extent;
    return OSC_OK;
}

/* Tries a few extents of the class that may fit, so that time does not grow with fragmentation. */
static inline osc__extent *osc__arena_find(osc__arena *arena, size_t bytes)
{
    for (unsigned size_class = osc__size_class(bytes); size_class < OSC__SIZE_CLASSES;
         size_class++) {
        const osc__list *head = &arena->free[size_class];
        int tries = 8;

        for (osc__list *link = head->previous; link != head && tries-- > 0; link = link->previous)
            if (osc__extent_bytes(OSC__ITEM(link, osc__extent, free_link)) >= bytes)
                return OSC__ITEM(link, osc__extent, free_link);
    }
    return NULL;
}

/* Gives zeroed memory, aligned to a cache line. Even 0 bytes get an address of their own. */
static inline osc_status osc__arena_take(osc__arena *arena, size_t bytes, osc__extent **out,
                                         osc__cause *cause)
{
    if (bytes > (size_t)PTRDIFF_MAX)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "%zu bytes is more than any machine has", bytes);
    bytes = osc__round_up(osc__max(bytes, 1), OSC__CACHE_LINE);
    osc__extent *extent = osc__arena_find(arena, bytes);
    const osc_status status =
        extent != NULL ? OSC_OK : osc__arena_grow(arena, bytes, &extent, cause);

    if (status != OSC_OK)
        return status;
    if (osc__extent_bytes(extent) > bytes) {
        osc__extent *rest = (osc__extent *)malloc(sizeof *rest);

        if (rest == NULL)
            return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory to keep track of an allocation");
        *rest = *extent;
        rest->range.start = extent->range.end = extent->range.start + bytes;
        rest->before = extent;
        extent->after = rest;
        if (rest->after != NULL)
            rest->after->before = rest;
        osc__arena_shelve(arena, rest);
    }
    osc__list_remove(&extent->free_link);
    *out = extent;
    return OSC_OK;
}

/* Shared pages are zero after MADV_REMOVE. Private ones refuse that, and take MADV_DONTNEED. */
static inline bool osc__give_pages_back(char *start, size_t bytes)
{
    return osc__madvise(start, bytes, OSC__MADV_REMOVE) == 0 ||
           (errno == EINVAL && osc__madvise(start, bytes, OSC__MADV_DONTNEED) == 0);
}

static inline void osc__arena_wipe(const osc__arena *arena, const osc__extent *extent)
{
    char *start = osc__extent_base(extent);
    size_t bytes = osc__extent_bytes(extent);

    if (bytes > OSC__WIPE_BY_HAND && !arena->is_pinned &&
        !arena->segments[extent->segment].is_file) {
        const size_t page = (size_t)sysconf(_SC_PAGESIZE);
        const size_t head = osc__round_up((uintptr_t)start, page) - (uintptr_t)start;
        const size_t middle = (bytes - head) / page * page;

        if (osc__give_pages_back(start + head, middle)) {
            memset(start + head + middle, 0, bytes - head - middle);
            bytes = head;
        }
    }
    memset(start, 0, bytes);
}

static inline bool osc__extent_is_free(const osc__extent *extent)
{
    return extent != NULL && !osc__list_alone(&extent->free_link);
}

static inline void osc__extent_absorb_next(osc__extent *extent)
{
    osc__extent *next = extent->after;

    osc__list_remove(&extent->free_link);
    osc__list_remove(&next->free_link);
    extent->range.end = next->range.end;
    extent->after = next->after;
    if (extent->after != NULL)
        extent->after->before = extent;
    free(next);
}

/* Ignores NULL. */
static inline void osc__arena_give(osc__arena *arena, osc__extent *extent)
{
    if (extent == NULL)
        return;
    osc__arena_wipe(arena, extent);
    if (osc__extent_is_free(extent->after))
        osc__extent_absorb_next(extent);
    if (osc__extent_is_free(extent->before)) {
        extent = extent->before;
        osc__extent_absorb_next(extent);
    }
    osc__arena_shelve(arena, extent);
}

/* The segment that holds all of the given memory, or -1. */
static inline int osc__arena_segment_of(const osc__arena *arena, const void *base, size_t bytes)
{
    for (int i = 0; i < arena->segment_count; i++) {
        const size_t offset = (uintptr_t)base - (uintptr_t)arena->segments[i].base;

        if (offset < arena->segment_bytes[i] && bytes <= arena->segment_bytes[i] - offset)
            return i;
    }
    return -1;
}

/* Frees what is still in use, too. */
static inline void osc__arena_close(osc__arena *arena)
{
    while (osc__tree_pop(&arena->allocations) != NULL)
        continue;
    for (int i = 0; i < arena->segment_count; i++) {
        for (osc__extent *extent = arena->first_extents[i], *next; extent != NULL; extent = next) {
            next = extent->after;
            free(extent);
        }
        osc__region_close(arena->worker, &arena->segments[i]);
    }
}

#endif
