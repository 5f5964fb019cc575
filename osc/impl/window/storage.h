/* osc/impl/window/storage.h: what a window holds in this process, from its first byte to its last.
 * Nothing here involves another rank, and all of it needs the job's lock. */
#ifndef OSC_IMPL_WINDOW_STORAGE_H
#define OSC_IMPL_WINDOW_STORAGE_H

#include "osc/impl/message/landing.h"
#include "osc/impl/message/parking.h"

#include <sys/shm.h>

/* NULL for an id whose window has been freed. */
static inline osc_win *osc__win_with_id(const osc__job *job, uint32_t id)
{
    osc_win *win = job->window_by_id[id % OSC__WINDOW_SLOTS];

    return win != NULL && win->id == id ? win : NULL;
}

/* One block holds the window and its arrays. NULL when memory has run out. */
static inline osc_win *osc__win_block(const osc__group *group)
{
    const size_t ranks = (size_t)group->size, words = osc__rank_set_words(group->size);
    const size_t bytes = osc__round_up(
        sizeof(osc_win) + ranks * (sizeof(osc__target) + sizeof(osc__member) + sizeof(int)) +
            4 * words * sizeof(uint64_t),
        OSC__CACHE_LINE);
    osc_win *win = (osc_win *)aligned_alloc(OSC__CACHE_LINE, bytes);

    if (win == NULL)
        return NULL;
    memset(win, 0, bytes);
    win->members = (osc__member *)(void *)osc__target_of(win, group->size);
    uint64_t *next = (uint64_t *)(void *)(win->members + ranks);
    osc__rank_set *sets[] = {&win->reachable, &win->admitted, &win->busy, &win->posted};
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
    if (job->window_count > OSC__MOST_WINDOWS) /* the job's own is extra */
        return OSC__FAIL(cause, OSC_ERR_LIMIT, "%d windows are open, which is the limit: free some",
                         OSC__MOST_WINDOWS);
    osc_win *win = osc__win_block(group);
    if (win == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for a window of %d ranks",
                         group->size);
    win->engine = &job->engine;
    win->job = job;
    win->flavour = flavour;
    win->options = *options;
    win->atomicity = options->hardware_atomics ? OSC__BY_CPU : OSC__BY_STRIPES;
    osc__list_init(&win->link);
    for (int rank = 0; rank < group->size; rank++)
        osc__target_of(win, rank)->route = rank == group->rank ? OSC_ROUTE_SELF : OSC_ROUTE_MESSAGE;
    while (job->window_by_id[job->next_window_id % OSC__WINDOW_SLOTS] != NULL)
        job->next_window_id++;
    win->id = job->next_window_id++;
    job->window_by_id[win->id % OSC__WINDOW_SLOTS] = win;
    job->window_count++;
    *out = win;
    return OSC_OK;
}

static inline size_t osc__win_control_bytes(const osc_win *win)
{
    return osc__control_bytes(win->group.size, win->options.notify_counters);
}

static inline void osc__win_set_own(osc_win *win, char *base, osc__control *control)
{
    osc__target *self = osc__target_of(win, win->group.rank);

    win->base = self->base = base;
    win->control = self->control = control;
}

/* Gives the window a control block from the arena, and `base` as its memory. */
static inline osc_status osc__win_add_control(osc_win *win, char *base, osc__cause *cause)
{
    const osc_status status =
        osc__arena_take(&win->job->arena, osc__win_control_bytes(win), &win->control_extent, cause);

    if (status == OSC_OK)
        osc__win_set_own(win, base, (osc__control *)(void *)osc__extent_base(win->control_extent));
    return status;
}

/* Ignores NULL. */
OSC__ONE_COPY void osc__win_delete(osc_win *win)
{
    if (win == NULL)
        return;
    osc__job *job = win->job;
    for (int rank = 0; rank < win->group.size; rank++) {
        if (osc__target_of(win, rank)->channel != NULL)
            osc__channel_free(osc__target_of(win, rank)->channel);
        if (win->members[rank].stream != NULL)
            osc__stream_free(win->members[rank].stream);
        osc__remote_region_close(&win->members[rank].memory);
    }
    osc__region_close(&job->transport.worker, &win->registration);
    osc__regions_clear(&win->regions);
    osc__arena_give(&job->arena, win->memory_extent);
    osc__arena_give(&job->arena, win->control_extent);
    if (win->shared_block != NULL)
        (void)shmdt(win->shared_block);
    osc__list_remove(&win->link);
    job->window_by_id[win->id % OSC__WINDOW_SLOTS] = NULL;
    job->window_count--;
    free(win);
}

#endif
