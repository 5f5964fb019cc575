/* python/core/window.c: making, describing and freeing windows. */
#include "python/core/window.h"

static window *first_open;

/* Where `self` is in the list, or belongs. */
static window **link_to(const window *self)
{
    window **link = &first_open;

    while (*link != NULL && *link != self && (*link)->turn <= self->turn)
        link = &(*link)->next;
    return link;
}

/* osc_finalize would warn of each. It takes over at a window that is still in an epoch. */
void free_open_windows(const osc_team *world)
{
    for (const window *self = first_open; self != NULL; self = self->next)
        if (self->world == world && !has_freed(osc_win_free(win_of(self))))
            return;
}

static PyObject *win_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    osc_win_options options = {0};
    int element, no_locks, hardware_atomics;
    handle *world, *team;
    window *self;
    PyObject *array;
    long long turn;
    osc_win *made = NULL;

    if (!PyArg_ParseTuple(arguments, "OOOOiL(iiinipp)", &world, &team, &self, &array, &element,
                          &turn, &options.use_mapping, &options.use_rdma, &options.coalesce,
                          &options.eager_limit, &options.notify_counters, &no_locks,
                          &hardware_atomics))
        return NULL;
    options.no_locks = no_locks;
    options.hardware_atomics = hardware_atomics;
    const size_t unit = (size_t)PyArray_ITEMSIZE((PyArrayObject *)array);
    const bool succeeded =
        CALL(team, NOBODY,
             osc_win_create(team->pointer, data_of(array), bytes_of(array), unit, &options, &made));
    if (made != NULL) {
        self->dtype = PyArray_DESCR((PyArrayObject *)array); /* borrowed from the kept array */
        self->element = type_numbered(element);
        self->world = world->pointer;
        handle_open(&self->handle, made, array);
        self->turn = turn;
        window **link = link_to(self);
        self->next = *link;
        *link = self;
    }
    return none_if(succeeded);
}

static PyObject *win_free(PyObject *Py_UNUSED(module), PyObject *object)
{
    window *self = (window *)object;
    osc_status status = OSC_ERR_ARG;
    const bool succeeded = CALL(self, NOBODY, status = osc_win_free(win_of(self)));

    if (has_freed(status)) {
        *link_to(self) = self->next;
        handle_close(&self->handle);
        end_loans(self, EVERY_RANK, self->serial);
        PyMem_Free(self->loans);
    }
    return none_if(succeeded);
}

static PyObject *win_route(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    osc_win_info info;
    window *self;
    int rank;

    if (!PyArg_ParseTuple(arguments, "Oi", &self, &rank) ||
        !CALL(self, ANY_THREAD, osc_win_query(win_of(self), rank, &info)))
        return NULL;
    return PyLong_FromLong(info.route);
}

static PyObject *win_set_name(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name;
    window *self;

    return none_if(PyArg_ParseTuple(arguments, "Os", &self, &name) &&
                   CALL(self, ANY_THREAD, osc_win_set_name(win_of(self), name)));
}

PyMethodDef window_functions[] = {
    {"win_create", win_create, METH_VARARGS, NULL},
    {"win_free", win_free, METH_O, NULL},
    {"win_route", win_route, METH_VARARGS, NULL},
    {"win_set_name", win_set_name, METH_VARARGS, NULL},
    {0},
};
