/* fortran/windows.c: making and freeing the windows of the module osc. */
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
