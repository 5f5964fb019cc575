/* osc/impl/memcheck/embargo.h: a result that has arrived, but that the program may not touch before
 * the call that completes its operation. All of this needs the job's lock. */
#ifndef OSC_IMPL_MEMCHECK_EMBARGO_H
#define OSC_IMPL_MEMCHECK_EMBARGO_H

#include "osc/impl/memcheck/marks.h"
#include "osc/impl/state/plan.h"
#include "osc/impl/state/window.h"

typedef struct osc__embargo {
    osc__list link; /* in its target's */
    osc_local_buffer result;
    size_t bytes;
    osc_request *request; /* or NULL */
} osc__embargo;

/* Made on first use, so that other builds spend nothing on it. */
static inline osc__list *osc__embargoes_on(osc_win *win, int rank)
{
    osc__list *embargoes = &win->members[rank].embargoes;

    if (embargoes->next == NULL)
        osc__list_init(embargoes);
    return embargoes;
}

static inline void osc__embargo_mark(const osc__embargo *embargo,
                                     void (*mark)(const void *, size_t))
{
    osc__mark_blocks(osc__layout_of(embargo->result.type), (uintptr_t)embargo->result.base,
                     embargo->bytes, mark);
}

/* When memory has run out, the result merely goes unwatched. */
static inline void osc__embargo_impose(osc_win *win, int rank, osc_local_buffer result,
                                       size_t bytes, osc_request *request)
{
    osc__embargo *embargo = (osc__embargo *)malloc(sizeof *embargo);

    if (embargo == NULL)
        return;
    embargo->result = result;
    embargo->bytes = bytes;
    embargo->request = request;
    if (request != NULL)
        request->embargo = embargo;
    osc__type_hold(result.type);
    osc__list_append(osc__embargoes_on(win, rank), &embargo->link);
    osc__embargo_mark(embargo, osc__forbid_bytes);
}

static inline void osc__embargo_lift(osc__embargo *embargo)
{
    osc__embargo_mark(embargo, osc__allow_bytes);
    if (embargo->request != NULL)
        embargo->request->embargo = NULL;
    osc__type_release(embargo->result.type);
    osc__list_remove(&embargo->link);
    free(embargo);
}

static inline void osc__lift_embargoes_on(osc_win *win, int rank)
{
    osc__list *embargoes = osc__embargoes_on(win, rank);

    for (osc__list *link; (link = osc__list_pop(embargoes)) != NULL;)
        osc__embargo_lift(OSC__ITEM(link, osc__embargo, link));
}

static inline void osc__lift_embargoes_in(osc_win *win)
{
    for (int rank = 0; rank < win->group.size; rank++)
        osc__lift_embargoes_on(win, rank);
}

#endif
