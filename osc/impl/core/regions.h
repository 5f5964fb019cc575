/* osc/impl/core/regions.h: the memory that is attached to a dynamic window. */
#ifndef OSC_IMPL_CORE_REGIONS_H
#define OSC_IMPL_CORE_REGIONS_H

#include "osc/base/cause.h"
#include "osc/impl/core/tree.h"
#include "osc/impl/datatype/cursor.h"

#include <stdlib.h>

typedef struct osc__attachment {
    osc__range range;
    size_t times; /* above 1 only for an empty range, which overlaps nothing */
} osc__attachment;

static inline osc_status osc__regions_add(void **regions, void *base, size_t bytes,
                                          osc__cause *cause)
{
    const uintptr_t start = (uintptr_t)base, end = start + bytes;

    if ((base == NULL && bytes > 0) || end < start)
        return OSC__FAIL(cause, OSC_ERR_ARG, "there are no %zu bytes at `base` %p", bytes, base);
    osc__attachment *attachment = (osc__attachment *)osc__tree_find(regions, start, end);
    if (attachment != NULL && bytes == 0 && attachment->range.end == start) {
        attachment->times++;
        return OSC_OK;
    }
    if (attachment != NULL)
        return OSC__FAIL(cause, OSC_ERR_RANGE,
                         "the %zu bytes at %p overlap the %zu that are attached at %p", bytes, base,
                         (size_t)(attachment->range.end - attachment->range.start),
                         (void *)attachment->range.start);
    attachment = (osc__attachment *)malloc(sizeof *attachment);
    if (attachment != NULL) {
        attachment->range.start = start;
        attachment->range.end = end;
        attachment->times = 1;
        if (osc__tree_add(regions, &attachment->range))
            return OSC_OK;
    }
    free(attachment);
    return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory to keep track of another region");
}

static inline osc_status osc__regions_remove(void **regions, const void *base, osc__cause *cause)
{
    const uintptr_t start = (uintptr_t)base;
    osc__range *range = osc__tree_find(regions, start, start + 1);

    if (range == NULL)
        range = osc__tree_find(regions, start, start);
    if (range == NULL || range->start != start)
        return OSC__FAIL(cause, OSC_ERR_ARG, "no attached region starts at %p", base);
    if (--((osc__attachment *)range)->times == 0) {
        osc__tree_remove(regions, range);
        free(range);
    }
    return OSC_OK;
}

static inline void osc__regions_clear(void **regions)
{
    while (*regions != NULL)
        free(osc__tree_pop(regions));
}

/* Regions that touch serve as one. */
OSC__ONE_COPY bool osc__regions_cover(void *const *regions, uintptr_t start, size_t bytes)
{
    const uintptr_t end = start + bytes;

    if (end < start)
        return false;
    while (start < end) {
        const osc__range *range = osc__tree_find(regions, start, start + 1);

        if (range == NULL)
            return false;
        start = range->end;
    }
    return true;
}

/* The size of all the regions that overlap start..end. It recurses as deep as the tree is. */
OSC__ONE_COPY size_t osc__regions_bytes(void *const *regions, uintptr_t start, uintptr_t end)
{
    const osc__range *range = start < end ? osc__tree_find(regions, start, end) : NULL;

    if (range == NULL)
        return 0;
    return range->end - range->start + osc__regions_bytes(regions, start, range->start) +
           osc__regions_bytes(regions, range->end, end);
}

/* For a layout whose gaps may lie between regions. */
static inline bool osc__regions_cover_blocks(void *const *regions, const osc__layout *layout,
                                             uintptr_t base, size_t bytes)
{
    osc__cursor cursor;

    osc__cursor_open(&cursor, layout, base);
    while (bytes > 0) {
        osc__cursor_settle(&cursor);
        const size_t block = osc__min(cursor.left, bytes);

        if (!osc__regions_cover(regions, (uintptr_t)osc__cursor_pass(&cursor, block), block))
            return false;
        bytes -= block;
    }
    return true;
}

#endif
