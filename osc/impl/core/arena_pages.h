/* osc/impl/core/arena_pages.h: makes memory zero again, without touching pages that nobody has. */
#ifndef OSC_IMPL_CORE_ARENA_PAGES_H
#define OSC_IMPL_CORE_ARENA_PAGES_H

#include "osc/impl/core/tree.h"
#include "transports/limits.h"

/* Up to this size a freed block keeps its pages for the next, as with glibc's malloc. */
enum { OSC__MOST_KEPT = 32 << 20 };

static inline size_t osc__range_bytes(osc__range range)
{
    return range.end - range.start;
}

static inline osc__range osc__range_of(uintptr_t start, uintptr_t end)
{
    const osc__range range = {start, osc__max(start, end)};
    return range;
}

static inline osc__range osc__range_overlap(osc__range a, osc__range b)
{
    return osc__range_of(osc__max(a.start, b.start), osc__min(a.end, b.end));
}

static inline osc__range osc__range_hull(osc__range a, osc__range b)
{
    if (a.start == a.end || b.start == b.end)
        return a.start == a.end ? b : a;
    return osc__range_of(osc__min(a.start, b.start), osc__max(a.end, b.end));
}

/* The pages that lie wholly in `range`, which is at least a page long or gives none. */
static inline osc__range osc__whole_pages(osc__range range)
{
    const size_t page = osc__page_bytes();

    return osc__range_of(osc__min(osc__round_up(range.start, page), range.end),
                         range.end & ~(page - 1));
}

static inline void osc__zero(osc__range range)
{
    memset((void *)range.start, 0, osc__range_bytes(range));
}

/* Shared pages are zero after MADV_REMOVE. Private ones refuse that, and take MADV_DONTNEED. UCX
 * sees both calls, and forgets what it had registered there. */
static inline bool osc__give_pages_back(osc__range pages, bool is_shared)
{
    return pages.start == pages.end ||
           osc__madvise((void *)pages.start, osc__range_bytes(pages),
                        is_shared ? OSC__MADV_REMOVE : OSC__MADV_DONTNEED) == 0;
}

/* Zeroes the pages that are resident, and gives back the rest, which may be in swap. Returns a
 * range that holds all that it has kept. */
OSC__ONE_COPY osc__range osc__wipe(osc__range range, bool is_shared)
{
    const osc__range pages = osc__whole_pages(range);
    const size_t page = osc__page_bytes(), count = osc__range_bytes(pages) / page;
    unsigned char resident[OSC__MOST_KEPT / 4096];
    const bool keeps =
        osc__range_bytes(range) <= OSC__MOST_KEPT &&
        osc__syscall(SYS_mincore, pages.start, osc__range_bytes(pages), resident) == 0;
    osc__range kept = {0, 0};

    for (size_t first = 0, next; first < count; first = next) {
        for (next = keeps ? first + 1 : count; next < count; next++)
            if (((resident[next] ^ resident[first]) & 1) != 0)
                break;
        const osc__range run = osc__range_of(pages.start + first * page, pages.start + next * page);
        if ((keeps && (resident[first] & 1) != 0) || !osc__give_pages_back(run, is_shared)) {
            osc__zero(run);
            kept = osc__range_hull(kept, run);
        }
    }
    osc__zero(osc__range_of(range.start, pages.start));
    osc__zero(osc__range_of(pages.end, range.end));
    return osc__range_of(kept.start == pages.start ? range.start : kept.start,
                         kept.end == pages.end ? range.end : kept.end);
}

#endif
