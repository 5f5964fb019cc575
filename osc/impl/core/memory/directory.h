/* osc/impl/core/memory/directory.h: the list in which a rank shows its neighbours which regions of
 * a dynamic window they can map, so that they need not ask it.
 *
 * It is a sequence lock. The owner makes the version odd, changes the list, and makes it even
 * again. A reader trusts what it has copied only if the version was even before, and the same
 * after. It never waits: whatever it cannot find goes by message. */
#ifndef OSC_IMPL_CORE_MEMORY_DIRECTORY_H
#define OSC_IMPL_CORE_MEMORY_DIRECTORY_H

#include "osc/impl/core/memory/lender.h"
#include "osc/impl/core/memory/peers.h"

enum {
    OSC__MOST_LISTED = 1024,
    OSC__MOST_IDLE_REGIONS = 32 /* of one peer, some of which it may have freed */
};

typedef struct osc__listing {
    osc__range range;
    uint64_t serial, segment_address;
    osc__key_head key;
} osc__listing;

typedef struct osc__directory {
    uint64_t version, count;
    uint64_t unlisted;                       /* regions that only messages reach */
    osc__listing listings[OSC__MOST_LISTED]; /* by address */
} osc__directory;

/* The index of the first region that ends after `address`. */
static inline size_t osc__directory_search(const osc__directory *directory, uintptr_t address)
{
    size_t low = 0, high = OSC__PEEK(directory->count);

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (OSC__PEEK(directory->listings[middle].range.end) > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Puts `listing` at `index`, or with NULL removes the one that is there. */
OSC__COLD void osc__directory_change(osc__directory *directory, size_t index,
                                     const osc__listing *listing)
{
    osc__listing *at = &directory->listings[index];
    const size_t after = (directory->count - index) * sizeof *at;

    OSC__POKE(directory->version, directory->version + 1);
    osc__full_fence();
    if (listing != NULL) {
        memmove(at + 1, at, after);
        *at = *listing;
    } else {
        memmove(at, at + 1, after - sizeof *at);
    }
    OSC__POKE(directory->count, listing != NULL ? directory->count + 1 : directory->count - 1);
    OSC__RELEASE(directory->version, directory->version + 1);
}

/* The region is not empty, as for the next. */
static inline void osc__directory_add(osc__directory *directory, osc__job *job, const void *base,
                                      size_t bytes)
{
    uint64_t serial;
    const osc__segment *segment = osc__segment_to_offer(job, base, bytes, &serial);
    const uintptr_t start = (uintptr_t)base;

    if (segment == NULL || segment->region.head.segment < 0 ||
        directory->count == OSC__MOST_LISTED) {
        OSC__POKE(directory->unlisted, directory->unlisted + 1);
        return;
    }
    const osc__listing listing = {
        {start, start + bytes}, serial, (uintptr_t)segment->region.base, segment->region.head};
    osc__directory_change(directory, osc__directory_search(directory, start), &listing);
}

static inline void osc__directory_remove(osc__directory *directory, const void *base)
{
    const size_t index = osc__directory_search(directory, (uintptr_t)base);

    if (index < directory->count && directory->listings[index].range.start == (uintptr_t)base)
        osc__directory_change(directory, index, NULL);
    else
        OSC__POKE(directory->unlisted, directory->unlisted - 1);
}

/* The rest is for origins. */

static inline bool osc__lists_regions(const osc_win *win, int rank)
{
    if (OSC__LIKELY(win->core->flavour != OSC__DYNAMIC))
        return false;
    const osc__directory *directory = win->storage->members[rank].directory;
    return directory != NULL && OSC__PEEK(directory->count) > 0;
}

static inline bool osc__lists_all_regions(const osc_win *win, int rank)
{
    return osc__lists_regions(win, rank) &&
           OSC__PEEK(win->storage->members[rank].directory->unlisted) == 0;
}

/* Whatever `rank` has not yet applied, a request for its lock included, must not be overtaken. */
static inline bool osc__may_pass_stream(const osc_win *win, int rank)
{
    return osc__lists_regions(win, rank) && !osc__rank_set_has(&win->core->busy, rank);
}

/* Copies the listing that holds all of `span`, if there is one. */
static inline bool osc__directory_find(const osc__directory *directory, osc__range span,
                                       osc__listing *listing)
{
    const uint64_t version = OSC__ACQUIRE(directory->version);
    const size_t index = osc__directory_search(directory, span.start);

    if (index >= OSC__PEEK(directory->count))
        return false;
    *listing = directory->listings[index];
    osc__acquire_fence();
    return version % 2 == 0 && OSC__PEEK(directory->version) == version &&
           listing->range.start <= span.start && span.end <= listing->range.end;
}

/* A directory that has failed once is not read again. */
OSC__COLD osc__peer_region *osc__map_listed(osc_win *win, int rank, const osc__listing *listing)
{
    const osc__place place = {listing->serial, listing->segment_address, 0, true};
    osc__peer *peer = osc__win_peer(win, rank);
    osc__peer_region *open = win->job->window_layer->regions[peer->rank];
    size_t idle = 0;

    for (; open != NULL; open = open->next)
        idle += open->users == 0;
    if (idle >= OSC__MOST_IDLE_REGIONS || !osc__can_spare_address_space(listing->key.bytes))
        osc__peer_regions_sweep(win->job, peer->rank, false);
    const ucs_status_t reason =
        osc__peer_region_take(win->job, peer, &place, &listing->key, false, &open);
    if (reason == UCS_ERR_NO_MEMORY)
        win->members[rank].route_reason = osc__warn_of_unopened(win->job);
    if (reason != UCS_OK)
        win->storage->members[rank].directory = NULL;
    return open;
}

/* The segment of `rank` in which `span` is attached, or NULL. The caller is one of its users until
 * it lowers their count. Both need the job's lock only among threads. */
static inline osc__peer_region *osc__take_listed(osc_win *win, int rank, osc__range span)
{
    osc__listing listing;

    if (!osc__directory_find(win->storage->members[rank].directory, span, &listing))
        return NULL;
    osc__peer_region *open =
        osc__peer_region_find(win->job, win->group.members[rank], listing.serial, false);
    if (open == NULL)
        return osc__map_listed(win, rank, &listing);
    open->users++;
    return open;
}

/* The control block in which this rank claims the lock of `rank` itself, or NULL. */
static inline osc__control *osc__lock_of(osc_win *win, int rank)
{
    const osc__member_regions *regions = &win->storage->members[rank];

    return OSC__UNLIKELY(win->core->flavour == OSC__DYNAMIC) && regions->locks_directly &&
                   win->access == OSC__LOCKS
               ? regions->mapped_control
               : osc__target_of(win, rank)->control;
}

#endif
