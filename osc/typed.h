/* osc/typed.h: operations with a datatype on each side, and the requests that track them.
 *
 * As in MPI, the destination may describe more bytes than the source, and a local base may be NULL
 * when its derived type holds absolute addresses. The types of an accumulate are all made of one
 * predefined type. `request` may be NULL. */
#ifndef OSC_TYPED_H
#define OSC_TYPED_H

#include "osc/impl/inline/operations.h"

/* `count` elements of `type` at `base`. */
OSC__API osc_local_buffer osc_local(const void *base, size_t count, osc_type type)
{
    const osc_local_buffer buffer = {(void *)(uintptr_t)base, count, type};
    return buffer;
}

/* `count` elements of `type`, `disp` displacement units into the window of `rank`. */
OSC__API osc_remote_buffer osc_remote(int rank, size_t disp, size_t count, osc_type type)
{
    const osc_remote_buffer buffer = {rank, 0, disp, count, type};
    return buffer;
}

static inline osc_status osc__operate_typed(const char *name, osc_win *win, unsigned action,
                                            osc_op op, osc_remote_buffer remote,
                                            osc_local_buffer source, osc_local_buffer result,
                                            osc_request **request)
{
    const osc__operation operation = {action, (unsigned)op, remote, source, result, NULL, request};
    return osc__issue(name, win, &operation);
}

/* Copies the data of `from` into the window. */
OSC__API osc_status osc_put_typed(osc_win *win, osc_remote_buffer to, osc_local_buffer from,
                                  osc_request **request)
{
    return osc__operate_typed(__func__, win, OSC__PUT, OSC_REPLACE, to, from, from, request);
}

/* Copies the data of `from` out of the window. */
OSC__API osc_status osc_get_typed(osc_win *win, osc_remote_buffer from, osc_local_buffer to,
                                  osc_request **request)
{
    return osc__operate_typed(__func__, win, OSC__GET, OSC_NO_OP, from, to, to, request);
}

/* Combines the elements of `from` with those of `to`. */
OSC__API osc_status osc_accumulate_typed(osc_win *win, osc_remote_buffer to, osc_local_buffer from,
                                         osc_op op, osc_request **request)
{
    return osc__operate_typed(__func__, win, OSC__ACCUMULATE, op, to, from, from, request);
}

/* Adds *scale times each element of `from` to `to`, with no temporary copy of the whole. It is an
 * accumulate like the others. `scale` has the element type: any that OSC_SUM takes. It is free on
 * return. */
OSC__API osc_status osc_accumulate_scaled(osc_win *win, osc_remote_buffer to, osc_local_buffer from,
                                          const void *scale, osc_request **request)
{
    const osc__operation operation = {OSC__ACCUMULATE, OSC_SUM, to, from, from, scale, request};

    if (scale != NULL)
        return osc__issue(__func__, win, &operation);
    if (request != NULL)
        *request = NULL;
    return OSC__TO_ENGINE(win, refuse_argument, win, "`scale` is NULL");
}

/* As osc_accumulate_typed, and fetches all that `to` held into `old`. OSC_NO_OP ignores
 * `from`. */
OSC__API osc_status osc_get_accumulate_typed(osc_win *win, osc_remote_buffer to,
                                             osc_local_buffer from, osc_local_buffer old, osc_op op,
                                             osc_request **request)
{
    return osc__operate_typed(__func__, win, OSC__FETCH, op, to, from, old, request);
}

/* Says whether the request is complete, and if so frees it and sets *request to NULL. */
OSC__API osc_status osc_request_test(osc_request **request, bool *done)
{
    if (request == NULL || done == NULL)
        return osc__refuse_null(__func__, "`request` or `done` is NULL");
    *done = *request == NULL;
    return *done ? OSC_OK : osc__engine_of(*request)->request_test(__func__, request, done);
}

static inline osc_status osc__wait_for_any(const char *name, osc_request **requests, size_t count,
                                           size_t *index)
{
    size_t first = 0, found = count;

    if ((requests == NULL && count > 0) || index == NULL)
        return osc__refuse_null(name, "the address of the requests or of the index is NULL");
    while (first < count && requests[first] == NULL)
        first++;
    const osc_status status =
        first < count ? osc__engine_of(requests[first])
                            ->request_wait_any(name, requests + first, count - first, &found)
                      : OSC_OK;
    *index = found < count ? first + found : count;
    return status;
}

/* Waits until the request is complete, frees it, and sets *request to NULL. */
OSC__API osc_status osc_request_wait(osc_request **request)
{
    size_t index;

    return osc__wait_for_any(__func__, request, 1, &index);
}

/* Waits for each of the requests, and returns the first failure. Only a timeout stops it. */
OSC__API osc_status osc_request_wait_all(osc_request **requests, size_t count)
{
    osc_status first_failure = OSC_OK;
    size_t index;

    if (requests == NULL && count > 0)
        return osc__refuse_null(__func__, "`requests` is NULL");
    for (size_t i = 0; i < count; i++) {
        const osc_status status = osc__wait_for_any(__func__, &requests[i], 1, &index);

        if (status == OSC_ERR_TIMEOUT)
            return status;
        if (first_failure == OSC_OK)
            first_failure = status;
    }
    return first_failure;
}

/* Waits for one of the requests, and gives its index. Skips NULL handles; *index == count when all
 * are NULL. */
OSC__API osc_status osc_request_wait_any(osc_request **requests, size_t count, size_t *index)
{
    return osc__wait_for_any(__func__, requests, count, index);
}

#endif
