/* osc/rma.h: operations on contiguous memory, `disp` of the target's displacement units into the
 * window of `rank`. Each needs an access epoch on that rank.
 *
 * They return before they complete, though they may wait for room: buffers belong to the operation
 * until a flush or the end of the epoch. An operation that moves nothing needs only a valid rank
 * and epoch.
 *
 * The accumulates of all kinds on one window are atomic per element against each other, and those
 * from one origin to one place apply in order. Puts and gets are neither. */
#ifndef OSC_RMA_H
#define OSC_RMA_H

#include "osc/impl/inline/operations.h"

/* Copies `bytes` bytes into the window. */
OSC__API_INLINE osc_status osc_put(osc_win *win, int rank, size_t disp, const void *from,
                                   size_t bytes)
{
    if (osc__try_copy(win, rank, disp, OSC__PUT, from, NULL, bytes))
        return OSC_OK;
    return osc__operate_plainly(__func__, win, rank, disp, OSC__PUT, bytes, OSC_BYTE, OSC_REPLACE,
                                from, NULL, NULL);
}

/* Copies `bytes` bytes out of the window. */
OSC__API_INLINE osc_status osc_get(osc_win *win, int rank, size_t disp, void *to, size_t bytes)
{
    if (osc__try_copy(win, rank, disp, OSC__GET, NULL, to, bytes))
        return OSC_OK;
    return osc__operate_plainly(__func__, win, rank, disp, OSC__GET, bytes, OSC_BYTE, OSC_NO_OP,
                                NULL, NULL, to);
}

/* Combines `count` elements with those in the window. */
OSC__API_INLINE osc_status osc_accumulate(osc_win *win, int rank, size_t disp, const void *from,
                                          size_t count, osc_type type, osc_op op)
{
    if (osc__try_accumulate(win, rank, disp, OSC__ACCUMULATE, count, type, op, from, NULL, NULL))
        return OSC_OK;
    return osc__operate_plainly(__func__, win, rank, disp, OSC__ACCUMULATE, count, type, op, from,
                                NULL, NULL);
}

/* The same, and fetches what the elements were. OSC_NO_OP ignores `from`: it is an atomic read. */
OSC__API_INLINE osc_status osc_get_accumulate(osc_win *win, int rank, size_t disp, const void *from,
                                              void *old, size_t count, osc_type type, osc_op op)
{
    if (osc__try_accumulate(win, rank, disp, OSC__FETCH, count, type, op, from, NULL, old))
        return OSC_OK;
    return osc__operate_plainly(__func__, win, rank, disp, OSC__FETCH, count, type, op, from, NULL,
                                old);
}

/* osc_get_accumulate of one element. */
OSC__API_INLINE osc_status osc_fetch_and_op(osc_win *win, int rank, size_t disp, const void *value,
                                            void *old, osc_type type, osc_op op)
{
    if (osc__try_accumulate(win, rank, disp, OSC__FETCH, 1, type, op, value, NULL, old))
        return OSC_OK;
    return osc__operate_plainly(__func__, win, rank, disp, OSC__FETCH, 1, type, op, value, NULL,
                                old);
}

/* Fetches an integer, a bool or a byte, and replaces it by *desired if it equals *expected. */
OSC__API_INLINE osc_status osc_compare_and_swap(osc_win *win, int rank, size_t disp,
                                                const void *expected, const void *desired,
                                                void *old, osc_type type)
{
    if (osc__try_accumulate(win, rank, disp, OSC__COMPARE_SWAP, 1, type, OSC_REPLACE, expected,
                            desired, old))
        return OSC_OK;
    return osc__operate_plainly(__func__, win, rank, disp, OSC__COMPARE_SWAP, 1, type, OSC_REPLACE,
                                desired, expected, old);
}

#endif
