/* osc/impl/window/storage.h: what a window holds in this process, from its first byte to its last.
 * Nothing here involves another rank, and all of it needs the job's lock. */
#ifndef OSC_IMPL_WINDOW_STORAGE_H
#define OSC_IMPL_WINDOW_STORAGE_H

#include "osc/impl/stream/layer.h"
#include "osc/impl/sync/storage.h"
#include "osc/impl/window/info.h"

#include <sys/shm.h>

typedef struct osc__win_parts {
    osc__win_core core;
    osc__win_sync sync;
    osc__win_storage storage;
} osc__win_parts;

/* One block holds the window and its arrays. NULL when memory has run out. */
static inline osc_win *osc__win_block(const osc__group *group)
{
    const size_t ranks = (size_t)group->size, words = osc__rank_set_words(group->size);
    const size_t bytes = osc__round_up(sizeof(osc_win) + sizeof(osc__win_parts) +
                                           ranks * (sizeof(osc__target) + sizeof(osc__member) +
                                                    sizeof(osc__member_regions) + sizeof(int)) +
                                           4 * words * sizeof(uint64_t),
                                       OSC__CACHE_LINE);
    osc_win *win = (osc_win *)aligned_alloc(OSC__CACHE_LINE, bytes);

    if (win == NULL)
        return NULL;
    memset(win, 0, bytes);
    osc__win_parts *parts = (osc__win_parts *)(void *)osc__target_of(win, group->size);

    win->core = &parts->core;
    win->sync = &parts->sync;
    win->storage = &parts->storage;
    win->members = (osc__member *)(void *)(parts + 1);
    win->core->win = win;
    win->storage->members = (osc__member_regions *)(void *)(win->members + ranks);
    uint64_t *next = (uint64_t *)(void *)(win->storage->members + ranks);
    osc__rank_set *sets[] = {&win->reachable, &win->admitted, &win->core->busy, &win->sync->posted};
    for (size_t i = 0; i < OSC__LENGTH(sets); i++, next += words) {
        sets[i]->words = next;
        sets[i]->size = group->size;
    }
    win->group = *group;
    win->group.members = (int *)memcpy(next, group->members, ranks * sizeof(int));
    return win;
}

/* Every other member starts out on the message route. */
static inline osc_status osc__win_new(osc__job *job, const osc__group *group, osc__flavour flavour,
                                      const osc_win_options *options, osc_win **out,
                                      osc__cause *cause)
{
    if (job->windows.count > OSC__MOST_WINDOWS) /* the job's own is extra */
        return OSC__FAIL(cause, OSC_ERR_LIMIT, "%d windows are open, which is the limit: free some",
                         OSC__MOST_WINDOWS);
    osc_win *win = osc__win_block(group);
    if (win == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for a window of %d ranks",
                         group->size);
    win->engine = &job->engine;
    win->job = job;
    win->job_gates = &job->gates;
    win->core->flavour = flavour;
    win->core->options = *options;
    win->atomicity = options->hardware_atomics ? OSC__BY_CPU : OSC__BY_STRIPES;
    osc__list_init(&win->core->link);
    for (int rank = 0; rank < group->size; rank++)
        osc__target_of(win, rank)->route = rank == group->rank ? OSC_ROUTE_SELF : OSC_ROUTE_MESSAGE;
    win->members[group->rank].route_reason = "this rank";
    while (job->windows.by_id[job->windows.next_id % OSC__WINDOW_SLOTS] != NULL)
        job->windows.next_id++;
    win->core->id = job->windows.next_id++;
    job->windows.by_id[win->core->id % OSC__WINDOW_SLOTS] = win;
    job->windows.count++;
    *out = win;
    return OSC_OK;
}

static inline size_t osc__win_control_bytes(const osc_win *win)
{
    return osc__control_bytes(win->group.size, win->core->options.notify_counters);
}

static inline void osc__win_set_own(osc_win *win, char *base, osc__control *control)
{
    osc__target *self = osc__target_of(win, win->group.rank);

    win->core->base = self->base = base;
    win->core->control = self->control = control;
}

/* Gives the window a control block from the arena, and `base` as its memory. */
static inline osc_status osc__win_add_control(osc_win *win, char *base, osc__cause *cause)
{
    const osc_status status = osc__arena_take(&win->job->arena, osc__win_control_bytes(win),
                                              &win->storage->control_extent, cause);

    if (status == OSC_OK)
        osc__win_set_own(win, base,
                         (osc__control *)(void *)osc__extent_base(win->storage->control_extent));
    return status;
}

/* A mapped neighbour's memory may have been this rank's buffer for a card. Its owner is about to
 * give the pages back, which UCX here would not see. */
static inline void osc__forget_pinned(osc_win *win, int rank)
{
    const osc__target *target = osc__target_of(win, rank);
    const uintptr_t start = (uintptr_t)target->base;

    if (win->job->transport.resources.cards > 0 && target->route == OSC_ROUTE_MAPPED)
        (void)osc__give_pages_back(osc__whole_pages(osc__range_of(start, start + target->bytes)),
                                   false);
}

/* Ignores NULL. */
OSC__ONE_COPY void osc__win_delete(osc_win *win)
{
    if (win == NULL)
        return;
    osc__job *job = win->job;
    for (int rank = 0; rank < win->group.size; rank++) {
        if (win->members[rank].channel != NULL)
            osc__channel_free(win->members[rank].channel);
        if (win->members[rank].stream != NULL)
            osc__stream_free(win->members[rank].stream);
        osc__forget_pinned(win, rank);
        osc__member_close(win, rank);
    }
    free(win->storage->infos.all);
    osc__region_close(&job->transport.worker, &win->storage->registration);
    osc__regions_clear(&win->core->regions);
    osc__arena_give(&job->arena, win->storage->memory_extent);
    osc__arena_give(&job->arena, win->storage->control_extent);
    if (win->storage->shared_block != NULL)
        (void)shmdt(win->storage->shared_block);
    osc__win_sync_close(win);
    osc__list_remove(&win->core->link);
    job->windows.by_id[win->core->id % OSC__WINDOW_SLOTS] = NULL;
    job->windows.count--;
    free(win);
}

#endif
