/* osc/impl/core/arena.h: memory that neighbours can map, carved from a few large segments. A host
 * has only some thousands of segments, and each is slow to make. Free memory is always zero.
 *
 * What is free goes back to the system, but for the first segment, one spare one, and the pages
 * that were freed last, which are called warm. */
#ifndef OSC_IMPL_CORE_ARENA_H
#define OSC_IMPL_CORE_ARENA_H

#include "osc/base/list.h"
#include "osc/impl/core/arena_pages.h"
#include "transports/region.h"

enum {
    OSC__FIRST_SEGMENT = 4 << 20,
    OSC__FIRST_SERIAL = 1,
    OSC__SIZE_CLASSES = 64,
    OSC__MOST_WARM = OSC__MOST_KEPT + OSC__FIRST_SEGMENT,
    /* Up to these sizes, zeroing a block is quicker than asking which of its pages exist. */
    OSC__WIPE_BY_HAND = 8 << 10,
    OSC__WIPE_WARM_BY_HAND = 256 << 10
};

typedef struct osc__segment {
    osc__list link;
    osc__region region;
    uint64_t serial;  /* by which peers know it; never used again */
    bool keeps_pages; /* a card may know them, or /dev/shm may have no room to give them again */
    struct osc__extent *first;
} osc__segment;

typedef struct osc__extent {
    osc__range range;
    osc__range warm;                    /* holds its resident pages, as of when it was last free */
    struct osc__extent *before, *after; /* in the segment */
    osc__list free_link;                /* in its size class, while it is free */
    osc__list warm_link;                /* while it is free and warm */
    osc__segment *segment;
} osc__extent;

typedef struct osc__arena {
    void *allocations;   /* a search tree of the extents that osc_alloc has given out */
    osc__worker *worker; /* NULL until the arena is opened */
    bool by_ucx;         /* the rdma route runs over shared memory */
    osc__list segments;
    size_t segment_count, total_bytes;
    uint64_t serials;
    osc__segment *spare; /* empty */
    osc__list warm;      /* oldest first */
    size_t warm_bytes;
    osc__list free[OSC__SIZE_CLASSES]; /* by the floor of the logarithm of the size */
} osc__arena;

/* `arena` starts zeroed. */
static inline void osc__arena_init(osc__arena *arena, osc__worker *worker, bool has_rdma_hardware)
{
    arena->worker = worker;
    arena->by_ucx = worker->has_rma && !has_rdma_hardware;
    osc__list_init(&arena->segments);
    osc__list_init(&arena->warm);
    for (size_t i = 0; i < OSC__SIZE_CLASSES; i++)
        osc__list_init(&arena->free[i]);
}

static inline char *osc__extent_base(const osc__extent *extent)
{
    return (char *)extent->range.start;
}

static inline size_t osc__extent_bytes(const osc__extent *extent)
{
    return osc__range_bytes(extent->range);
}

static inline size_t osc__segment_bytes(const osc__segment *segment)
{
    return segment->region.head.bytes;
}

static inline unsigned osc__size_class(size_t bytes)
{
    return 63 - (unsigned)__builtin_clzll(bytes);
}

static inline void osc__arena_shelve(osc__arena *arena, osc__extent *extent)
{
    osc__list_append(&arena->free[osc__size_class(osc__extent_bytes(extent))], &extent->free_link);
    osc__list_init(&extent->warm_link);
    if (osc__range_bytes(extent->warm) > 0)
        osc__list_append(&arena->warm, &extent->warm_link);
    arena->warm_bytes += osc__range_bytes(extent->warm);
}

static inline void osc__arena_unshelve(osc__arena *arena, osc__extent *extent)
{
    osc__list_remove(&extent->free_link);
    osc__list_remove(&extent->warm_link);
    arena->warm_bytes -= osc__range_bytes(extent->warm);
}

/* A free extent gives its pages back. */
OSC__COLD void osc__arena_cool(osc__arena *arena, osc__extent *extent)
{
    const size_t page = osc__page_bytes();
    const osc__range around = osc__range_of(extent->warm.start - page, extent->warm.end + page);

    osc__arena_unshelve(arena, extent);
    if (osc__range_bytes(extent->warm) > 0)
        (void)osc__give_pages_back(osc__whole_pages(osc__range_overlap(around, extent->range)),
                                   osc__region_is_shared(&extent->segment->region));
    extent->warm = osc__range_of(0, 0);
    osc__arena_shelve(arena, extent);
}

static inline void osc__segment_delete(osc__arena *arena, osc__segment *segment)
{
    for (osc__extent *extent = segment->first, *next; extent != NULL; extent = next) {
        next = extent->after;
        free(extent);
    }
    osc__region_close(arena->worker, &segment->region);
    free(segment);
}

/* Its pages go at once, even if a neighbour has it mapped still. */
OSC__COLD void osc__arena_drop_spare(osc__arena *arena)
{
    osc__segment *spare = arena->spare;

    if (spare == NULL)
        return;
    osc__arena_cool(arena, spare->first);
    osc__arena_unshelve(arena, spare->first);
    osc__list_remove(&spare->link);
    arena->segment_count--;
    arena->total_bytes -= osc__segment_bytes(spare);
    arena->spare = NULL;
    osc__segment_delete(arena, spare);
}

/* Segments double, so that they stay few, but never outgrow the `bytes` of the `count` others. */
static inline size_t osc__usual_segment_bytes(size_t count, size_t bytes)
{
    return osc__max(OSC__FIRST_SEGMENT,
                    osc__min(bytes, (size_t)OSC__FIRST_SEGMENT << osc__min(count, 24)));
}

OSC__COLD osc_status osc__arena_allocate(osc__arena *arena, size_t least, osc__region *region,
                                         osc__cause *cause)
{
    size_t bytes = osc__usual_segment_bytes(arena->segment_count, arena->total_bytes);

    for (; bytes > least; bytes = osc__round_up(bytes / 2, OSC__CACHE_LINE)) {
        if ((bytes == OSC__FIRST_SEGMENT || osc__can_spare_address_space(bytes)) &&
            osc__region_allocate(arena->worker, bytes, arena->by_ucx, region, cause) == OSC_OK)
            return OSC_OK;
    }
    return osc__region_allocate(arena->worker, least, arena->by_ucx, region, cause);
}

OSC__COLD osc_status osc__arena_grow(osc__arena *arena, size_t bytes, osc__extent **out,
                                     osc__cause *cause)
{
    osc__segment *segment = (osc__segment *)calloc(1, sizeof *segment);
    osc_status status = OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory to keep track of a segment");

    osc__arena_drop_spare(arena);
    if (segment == NULL)
        return status;
    osc__region *region = &segment->region;
    osc__extent *extent = segment->first = (osc__extent *)calloc(1, sizeof *extent);
    if (extent != NULL)
        status = osc__arena_allocate(arena, osc__round_up(bytes, osc__page_bytes()), region, cause);
    if (status != OSC_OK) {
        osc__segment_delete(arena, segment);
        return status;
    }
    segment->serial = ++arena->serials;
    segment->keeps_pages =
        region->head.is_file || (region->handle != NULL && arena->worker->resources->cards > 0);
    osc__list_append(&arena->segments, &segment->link);
    arena->segment_count++;
    arena->total_bytes += region->head.bytes;
    extent->segment = segment;
    extent->range =
        osc__range_of((uintptr_t)region->base, (uintptr_t)region->base + region->head.bytes);
    osc__arena_shelve(arena, extent);
    *out = extent;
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

static inline void osc__arena_split(osc__arena *arena, osc__extent *extent, size_t bytes,
                                    osc__extent *rest)
{
    *rest = *extent;
    rest->range.start = extent->range.end = extent->range.start + bytes;
    rest->warm = osc__range_overlap(extent->warm, rest->range);
    extent->warm = osc__range_overlap(extent->warm, extent->range);
    rest->before = extent;
    extent->after = rest;
    if (rest->after != NULL)
        rest->after->before = rest;
    osc__arena_shelve(arena, rest);
}

/* Gives zeroed memory, aligned to a cache line. Even 0 bytes get an address of their own. */
OSC__ONE_COPY osc_status osc__arena_take(osc__arena *arena, size_t bytes, osc__extent **out,
                                         osc__cause *cause)
{
    if (bytes > (size_t)PTRDIFF_MAX)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "%zu bytes is more than any machine has", bytes);
    bytes = osc__round_up(osc__max(bytes, 1), OSC__CACHE_LINE);
    osc__extent *extent = osc__arena_find(arena, bytes),
                *rest = (osc__extent *)malloc(sizeof *rest);
    if (rest == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory to keep track of an allocation");
    const osc_status status =
        extent != NULL ? OSC_OK : osc__arena_grow(arena, bytes, &extent, cause);

    if (status == OSC_OK) {
        osc__arena_unshelve(arena, extent);
        if (extent->segment == arena->spare)
            arena->spare = NULL;
        *out = extent;
    }
    if (status == OSC_OK && osc__extent_bytes(extent) > bytes)
        osc__arena_split(arena, extent, bytes, rest);
    else
        free(rest);
    return status;
}

static inline void osc__extent_wipe(osc__extent *extent)
{
    const size_t bytes = osc__extent_bytes(extent);
    const osc__segment *segment = extent->segment;

    if (segment->keeps_pages || bytes <= OSC__WIPE_BY_HAND ||
        (bytes <= OSC__WIPE_WARM_BY_HAND && osc__range_bytes(extent->warm) == bytes)) {
        osc__zero(extent->range);
        extent->warm = segment->keeps_pages ? osc__range_of(0, 0) : extent->range;
    } else {
        extent->warm = osc__wipe(extent->range, osc__region_is_shared(&segment->region));
    }
}

static inline bool osc__extent_is_free(const osc__extent *extent)
{
    return extent != NULL && !osc__list_alone(&extent->free_link);
}

static inline void osc__extent_absorb_next(osc__extent *extent)
{
    osc__extent *next = extent->after;

    extent->range.end = next->range.end;
    extent->warm = osc__range_hull(extent->warm, next->warm);
    extent->after = next->after;
    if (extent->after != NULL)
        extent->after->before = extent;
    free(next);
}

/* It stays as the spare if the arena would soon make its like again. */
OSC__COLD void osc__arena_on_empty_segment(osc__arena *arena, osc__segment *segment)
{
    const size_t bytes = osc__segment_bytes(segment);

    osc__arena_drop_spare(arena);
    arena->spare = segment;
    if (bytes > OSC__MOST_KEPT &&
        bytes > osc__usual_segment_bytes(arena->segment_count - 1, arena->total_bytes - bytes))
        osc__arena_drop_spare(arena);
}

/* Ignores NULL. */
OSC__ONE_COPY void osc__arena_give(osc__arena *arena, osc__extent *extent)
{
    if (extent == NULL)
        return;
    osc__extent_wipe(extent);
    if (osc__extent_bytes(extent) > OSC__MOST_KEPT)
        osc__unpin_what_is_gone(arena->worker);
    if (osc__extent_is_free(extent->after)) {
        osc__arena_unshelve(arena, extent->after);
        osc__extent_absorb_next(extent);
    }
    if (osc__extent_is_free(extent->before)) {
        extent = extent->before;
        osc__arena_unshelve(arena, extent);
        osc__extent_absorb_next(extent);
    }
    osc__arena_shelve(arena, extent);
    if (extent->before == NULL && extent->after == NULL &&
        extent->segment->serial != OSC__FIRST_SERIAL)
        osc__arena_on_empty_segment(arena, extent->segment);
    while (arena->warm_bytes > OSC__MOST_WARM)
        osc__arena_cool(arena, OSC__ITEM(arena->warm.next, osc__extent, warm_link));
}

/* The segment that holds all of the given memory, or NULL. */
static inline osc__segment *osc__arena_segment_of(const osc__arena *arena, const void *base,
                                                  size_t bytes)
{
    OSC__FOR_EACH (link, &arena->segments) {
        osc__segment *segment = OSC__ITEM(link, osc__segment, link);
        const size_t offset = (uintptr_t)base - (uintptr_t)segment->region.base;

        if (offset < osc__segment_bytes(segment) && bytes <= osc__segment_bytes(segment) - offset)
            return segment;
    }
    return NULL;
}

/* Frees what is still in use, too. */
OSC__COLD void osc__arena_close(osc__arena *arena)
{
    if (arena->worker == NULL)
        return;
    while (osc__tree_pop(&arena->allocations) != NULL)
        continue;
    OSC__FOR_EACH (link, &arena->segments)
        osc__segment_delete(arena, OSC__ITEM(link, osc__segment, link));
}

#endif
