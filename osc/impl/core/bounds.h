/* osc/impl/core/bounds.h: whether the bytes that an operation touches are all in the window.
 * Origin and target ask the same questions; only the target knows a dynamic window's regions. */
#ifndef OSC_IMPL_CORE_BOUNDS_H
#define OSC_IMPL_CORE_BOUNDS_H

#include "osc/impl/core/regions.h"
#include "osc/impl/core/window.h"

/* A layout that spans several regions is checked block by block. One that reads the same bytes over
 * and over could make that endless, so it may exceed the regions' size by only so many bytes. */
enum { OSC__MOST_REPEATED = 16 << 20 };

/* As the program sees it: a dynamic window has none of its own. */
static inline size_t osc__win_size(osc_win *win, int rank)
{
    return win->core->flavour == OSC__DYNAMIC ? 0 : osc__target_of(win, rank)->bytes;
}

/* The offsets [low, high) within which the data lies. False if they are past any address. */
static inline bool osc__touched_span(const osc__layout *layout, size_t offset, size_t bytes,
                                     ptrdiff_t *low, ptrdiff_t *high)
{
    return osc__layout_span(layout, bytes, low, high) &&
           !__builtin_add_overflow(*low, offset, low) &&
           !__builtin_add_overflow(*high, offset, high);
}

static inline bool osc__span_fits(const osc__target *target, ptrdiff_t low, ptrdiff_t high)
{
    return low >= 0 && (size_t)high <= target->bytes;
}

/* Needs the job's lock, as does the next. */
OSC__INLINE bool osc__win_owns_bytes(osc_win *win, size_t offset, size_t bytes)
{
    if (OSC__UNLIKELY(win->core->flavour == OSC__DYNAMIC))
        return osc__regions_cover(&win->core->regions, offset, bytes);
    return osc__fits(osc__target_of(win, win->group.rank), offset, bytes);
}

static inline bool osc__win_owns_layout(osc_win *win, const osc__layout *layout, size_t offset,
                                        size_t bytes)
{
    ptrdiff_t low, high;

    if (!osc__touched_span(layout, offset, bytes, &low, &high) || low < 0)
        return false;
    if (osc__win_owns_bytes(win, (size_t)low, (size_t)(high - low)))
        return true;
    return win->core->flavour == OSC__DYNAMIC &&
           (bytes <= OSC__MOST_REPEATED ||
            bytes - OSC__MOST_REPEATED <=
                osc__regions_bytes(&win->core->regions, (size_t)low, (size_t)high)) &&
           osc__regions_cover_blocks(&win->core->regions, layout, offset, bytes);
}

#endif
