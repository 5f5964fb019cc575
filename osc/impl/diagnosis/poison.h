/* osc/impl/diagnosis/poison.h: a result that has arrived, but that the program may not touch before
 * the call that completes its operation. All of this needs the job's lock. */
#ifndef OSC_IMPL_DIAGNOSIS_POISON_H
#define OSC_IMPL_DIAGNOSIS_POISON_H

#include "osc/impl/core/plan.h"
#include "osc/impl/core/window.h"
#include "osc/impl/diagnosis/marks.h"

typedef struct osc__poisoned_result {
    osc__list link; /* in its target's */
    osc_local_buffer result;
    size_t bytes;
    osc_request *request; /* or NULL */
} osc__poisoned_result;

/* Made on first use, so that other builds spend nothing on it. */
static inline osc__list *osc__poisoned_results(osc_win *win, int rank)
{
    osc__list *poisoned_results = &win->members[rank].poisoned_results;

    if (poisoned_results->next == NULL)
        osc__list_init(poisoned_results);
    return poisoned_results;
}

static inline void osc__poisoned_result_mark(const osc__poisoned_result *poisoned,
                                             void (*mark)(const void *, size_t))
{
    osc__mark_blocks(osc__layout_of(poisoned->result.type), (uintptr_t)poisoned->result.base,
                     poisoned->bytes, mark);
}

/* When memory has run out, the result merely goes unwatched. */
static inline void osc__poison_result(osc_win *win, int rank, osc_local_buffer result, size_t bytes,
                                      osc_request *request)
{
    osc__poisoned_result *poisoned = (osc__poisoned_result *)malloc(sizeof *poisoned);

    if (poisoned == NULL)
        return;
    poisoned->result = result;
    poisoned->bytes = bytes;
    poisoned->request = request;
    if (request != NULL)
        request->poisoned = poisoned;
    osc__type_hold(result.type);
    osc__list_append(osc__poisoned_results(win, rank), &poisoned->link);
    osc__poisoned_result_mark(poisoned, osc__forbid_bytes);
}

static inline void osc__unpoison_result(osc__poisoned_result *poisoned)
{
    osc__poisoned_result_mark(poisoned, osc__allow_bytes);
    if (poisoned->request != NULL)
        poisoned->request->poisoned = NULL;
    osc__type_release(poisoned->result.type);
    osc__list_remove(&poisoned->link);
    free(poisoned);
}

static inline void osc__unpoison_results_on(osc_win *win, int rank)
{
    osc__list *poisoned_results = osc__poisoned_results(win, rank);

    for (osc__list *link; (link = osc__list_pop(poisoned_results)) != NULL;)
        osc__unpoison_result(OSC__ITEM(link, osc__poisoned_result, link));
}

static inline void osc__unpoison_results_in(osc_win *win)
{
    for (int rank = 0; rank < win->group.size; rank++)
        osc__unpoison_results_on(win, rank);
}

#endif
