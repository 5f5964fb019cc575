/* osc/list.h: operations on lists of single elements, on any ranks.
 *
 * Each does what `count` calls on one element of a predefined type would, in order. One bad entry
 * refuses them all, and the message gives its index. The lists are free on return; the data is
 * free, or filled, after a flush. */
#ifndef OSC_LIST_H
#define OSC_LIST_H

#include "osc/impl/inline/list.h"

/* Copies from[i] to place i. Two entries for one place conflict, as two puts do; with
 * osc_accumulate_list and OSC_REPLACE the later one wins. */
OSC__API_INLINE osc_status osc_put_list(osc_win *win, osc_places to, const void *from,
                                        osc_type type)
{
    return osc__operate_on_list(__func__, win, to, OSC__PUT, from, type, OSC_REPLACE);
}

/* Copies place i to to[i]. */
OSC__API_INLINE osc_status osc_get_list(osc_win *win, osc_places from, void *to, osc_type type)
{
    return osc__operate_on_list(__func__, win, from, OSC__GET, to, type, OSC_NO_OP);
}

/* Combines from[i] with place i. A place may be listed many times. */
OSC__API_INLINE osc_status osc_accumulate_list(osc_win *win, osc_places to, const void *from,
                                               osc_type type, osc_op op)
{
    return osc__operate_on_list(__func__, win, to, OSC__ACCUMULATE, from, type, op);
}

#endif
