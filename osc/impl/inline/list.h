/* osc/impl/inline/list.h: carries out a list that the engine has checked. It is inline, so that the
 * type and the operation fold as they do in a call on one element. */
#ifndef OSC_IMPL_INLINE_LIST_H
#define OSC_IMPL_INLINE_LIST_H

#include "osc/impl/datatype/handle.h"
#include "osc/impl/inline/operations.h"

enum { OSC__LIST_PART = 256 };

typedef struct osc__list_operation {
    const char *name;
    osc_win *win;
    osc_places places;
    unsigned action;
    char *data;
    osc_type type;
    osc_op op;
    size_t extent; /* of an element in `data` */
} osc__list_operation;

OSC__INLINE osc_status osc__do_entry(osc__list_operation list, size_t index)
{
    const int rank = list.places.ranks[index];
    const size_t disp = list.places.disps[index];
    char *mine = list.data + index * list.extent;

    if (OSC__LIKELY(
            list.action == OSC__ACCUMULATE
                ? osc__try_accumulate(list.win, rank, disp, list.action, 1, list.type, list.op,
                                      mine, NULL, NULL)
                : !osc__element_is_padded(osc__element_of(list.type)) &&
                      osc__try_copy(list.win, rank, disp, list.action, mine, mine, list.extent)))
        return OSC_OK;
    return osc__operate_plainly(list.name, list.win, rank, disp, list.action, 1, list.type, list.op,
                                mine, NULL, mine);
}

/* Puts or gets from entry `index` on, while the targets' memory may be touched, and returns where
 * it stopped. The loop is short enough for a CPU to overlap its misses unaided. */
OSC__INLINE size_t osc__copy_mapped_entries(osc__list_operation list, size_t index)
{
    const bool is_get = list.action == OSC__GET;

    for (; index < list.places.count; index++) {
        const osc__target *target = osc__target_of(list.win, list.places.ranks[index]);
        char *direct = OSC__PEEK(target->direct), *mine = list.data + index * list.extent;

        if (OSC__UNLIKELY(direct == NULL))
            break;
        direct += list.places.disps[index] * target->disp_unit;
        osc__copy(is_get ? mine : direct, is_get ? direct : mine, list.extent);
    }
    return index;
}

/* Lists the entries of a part, those in mapped memory first, and returns how many those are. It
 * takes no branch on the rank, which a CPU cannot predict, and asks for the mapped elements early.
 * Each rank's entries stay in order: the others are listed from the back. */
OSC__INLINE size_t osc__sort_part(osc__list_operation list, size_t first, size_t count,
                                  uint8_t *order)
{
    size_t mapped = 0;

    for (size_t i = 0; i < count; i++) {
        const osc__target *target = osc__target_of(list.win, list.places.ranks[first + i]);
        const uintptr_t is_mapped = target->control != NULL;
        const uintptr_t at =
            (uintptr_t)target->base + list.places.disps[first + i] * target->disp_unit;

        __builtin_prefetch(
            (const void *)((at & -is_mapped) | ((uintptr_t)order & (is_mapped - 1))));
        order[mapped] = order[count - 1 - (i - mapped)] = (uint8_t)i;
        mapped += is_mapped;
    }
    return mapped;
}

OSC__INLINE osc_status osc__do_part(osc__list_operation list, size_t first, size_t count)
{
    uint8_t order[OSC__LIST_PART];
    const size_t mapped = osc__sort_part(list, first, count, order);
    osc_status status = OSC_OK;

    for (size_t i = count; i > mapped && status == OSC_OK; i--)
        status = osc__do_entry(list, first + order[i - 1]);
    for (size_t i = 0; i < mapped && status == OSC_OK; i++)
        status = osc__do_entry(list, first + order[i]);
    return status;
}

OSC__INLINE osc_status osc__operate_on_list(const char *name, osc_win *win, osc_places places,
                                            unsigned action, const void *data, osc_type type,
                                            osc_op op)
{
    char *base = (char *)(uintptr_t)data;
    const osc__operation one = {
        action, (unsigned)op, {0, 0, 0, 1, type}, {base, 1, type}, {base, 1, type}, NULL, NULL};
    osc_status status = OSC__TO_ENGINE_AS(name, win, check_list, win, places, &one);

    if (status != OSC_OK || data == NULL || osc__element_of(type) == 0) /* then it moves nothing */
        return status;
    const osc__list_operation list = {name, win,  places, action,
                                      base, type, op,     (size_t)osc__layout_of(type)->extent};
    const bool only_copies = win->all_direct && action != OSC__ACCUMULATE &&
                             !osc__element_is_padded(osc__element_of(type));

    for (size_t done = 0, count; done < places.count && status == OSC_OK; done += count) {
        if (only_copies)
            done = osc__copy_mapped_entries(list, done);
        count = osc__min(places.count - done, OSC__LIST_PART);
        status = osc__do_part(list, done, count);
    }
    return status;
}

#endif
