/* fortran/windows.c: the windows, epochs and counters of the module osc. */
#include "fortran/arguments.h"

static void describe_window(window *win, void *base, size_t bytes, array *element)
{
    *win = (window){win->handle, base, bytes, element->elem_len, element->type};
}

static bool read_shape(array *shape, int dimensions, size_t extents[], size_t *bytes)
{
    size_t count;

    if (shape->rank > 1 || !osc__f_count(shape, &count) || count != (size_t)dimensions)
        return false;
    for (int i = 0; i < dimensions; i++) {
        const CFI_index_t offset = shape->rank == 1 ? i * shape->dim[0].sm : 0;

        if (!osc__f_natural_at((char *)shape->base_addr + offset, shape->type, &extents[i]) ||
            __builtin_mul_overflow(*bytes, extents[i], bytes))
            return false;
    }
    return true;
}

/* A rank with a bad shape still calls osc, with a bad argument, so that all ranks fail. */
void osc__f_win_allocate(osc_team *const *team, array *shape, array *element, int dimensions,
                         size_t extents[], window *win, int *status)
{
    size_t bytes = element->elem_len;
    const bool is_usable = read_shape(shape, dimensions, extents, &bytes);
    void *base = NULL;

    if (!is_usable)
        (void)osc__f_refuse("osc_win_allocate", OSC_ERR_ARG,
                            "`shape` needs an integer of 0 or more for each dimension");
    win->handle = NULL;
    const osc_status result = osc_win_allocate(*team, bytes, is_usable ? element->elem_len : 0,
                                               NULL, &base, &win->handle);
    /* An empty array is still associated. */
    describe_window(win, base != NULL ? base : win->handle, bytes, element);
    osc__f_return(status, result);
}

void osc__f_win_create(osc_team *const *team, array *memory, window *win, int *status)
{
    size_t count;
    const bool is_usable = osc__f_count(memory, &count) && osc__f_is_block(memory);
    const size_t bytes = is_usable ? count * memory->elem_len : 1;
    void *base = is_usable ? memory->base_addr : NULL;

    if (!is_usable)
        (void)osc__f_refuse("osc_win_create", OSC_ERR_ARG,
                            "the array must be contiguous, and of known size");
    const osc_status result =
        osc_win_create(*team, base, bytes, memory->elem_len, NULL, &win->handle);
    if (result == OSC_OK)
        describe_window(win, base, bytes, memory);
    osc__f_return(status, result);
}

void osc__f_win_free(window *win, int *status)
{
    const osc_status result = osc_win_free(win->handle);

    if (osc__f_has_freed(result))
        win->handle = NULL;
    osc__f_return(status, result);
}

static int or_zero(const int *optional)
{
    return optional != NULL ? *optional : 0;
}

#define ON_WINDOW(name)                                                                            \
    void osc__f_##name(const window *win, int *status)                                             \
    {                                                                                              \
        osc__f_return(status, osc_##name(win->handle));                                            \
    }
#define ON_RANK(name)                                                                              \
    void osc__f_##name(const window *win, int rank, int *status)                                   \
    {                                                                                              \
        osc__f_return(status, osc_##name(win->handle, rank));                                      \
    }

ON_WINDOW(complete)
ON_WINDOW(wait)
ON_WINDOW(unlock_all)
ON_WINDOW(flush_all)
ON_WINDOW(flush_local_all)
ON_WINDOW(sync)
ON_RANK(unlock)
ON_RANK(flush)
ON_RANK(flush_local)
ON_RANK(order)

void osc__f_fence(const window *win, int *status, const int *mode)
{
    osc__f_return(status, osc_fence(win->handle, or_zero(mode)));
}

void osc__f_lock(const window *win, int rank, osc_lock_kind kind, int *status, const int *mode)
{
    osc__f_return(status, osc_lock(win->handle, rank, kind, or_zero(mode)));
}

void osc__f_lock_all(const window *win, int *status, const int *mode)
{
    osc__f_return(status, osc_lock_all(win->handle, or_zero(mode)));
}

static osc_status open_to(const char *call, const window *win, array *ranks, const int *mode,
                          osc_status open(osc_win *, const int *, size_t, int))
{
    size_t count;

    if (!osc__f_count(ranks, &count) || !osc__f_is_block(ranks))
        return osc__f_refuse(call, OSC_ERR_ARG, "the ranks must be contiguous");
    return open(win->handle, ranks->base_addr, count, or_zero(mode));
}

void osc__f_post(const window *win, array *ranks, int *status, const int *mode)
{
    osc__f_return(status, open_to("osc_post", win, ranks, mode, osc_post));
}

void osc__f_start(const window *win, array *ranks, int *status, const int *mode)
{
    osc__f_return(status, open_to("osc_start", win, ranks, mode, osc_start));
}

bool osc__f_test(const window *win, int *status)
{
    bool done = false;

    osc__f_return(status, osc_test(win->handle, &done));
    return done;
}

void osc__f_notify(const window *win, int rank, int counter, int *status)
{
    osc__f_return(status, osc_notify(win->handle, rank, counter));
}

int64_t osc__f_counter_value(const window *win, int counter, int *status)
{
    uint64_t value = 0;

    osc__f_return(status, osc_counter_value(win->handle, counter, &value));
    return (int64_t)value;
}

void osc__f_counter_wait(const window *win, int counter, array *at_least, int *status,
                         const double *seconds)
{
    size_t goal;
    const osc_status result =
        osc__f_natural(at_least, &goal)
            ? osc_counter_wait(win->handle, counter, goal, seconds != NULL ? *seconds : OSC_FOREVER)
            : osc__f_refuse("osc_counter_wait", OSC_ERR_ARG,
                            "`at_least` is an integer of 0 or more");

    if (result == OSC_ERR_TIMEOUT && seconds != NULL && status == NULL)
        (void)osc__f_refuse("osc_counter_wait", result, "timed out; give `status` to go on");
    osc__f_return(status, result);
}
