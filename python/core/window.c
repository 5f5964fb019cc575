/* python/core/window.c: making and freeing windows, their epochs, and waiting for notices. */
#include "python/core/window.h"

static window *oldest_open;

static window **link_to(const window *self)
{
    window **link = &oldest_open;

    while (*link != self)
        link = &(*link)->next;
    return link;
}

/* In the order of osc_finalize, which takes over at a window that is still in an epoch. */
void free_open_windows(const osc_team *world)
{
    for (const window *self = oldest_open; self != NULL; self = self->next)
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
    osc_win *made = NULL;

    if (!PyArg_ParseTuple(arguments, "OOOOi(iiinipp)", &world, &team, &self, &array, &element,
                          &options.use_mapping, &options.use_rdma, &options.coalesce,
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
        *link_to(NULL) = self;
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

static PyObject *fence(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    window *self;
    int mode;

    if (!PyArg_ParseTuple(arguments, "Oi", &self, &mode))
        return NULL;
    const uint64_t serial = self->serial;
    if (!CALL(self, NOBODY, osc_fence(win_of(self), mode)))
        return NULL;
    end_loans(self, EVERY_RANK, serial);
    Py_RETURN_NONE;
}

static PyObject *open_to(PyObject *arguments, osc_status open(osc_win *, const int *, size_t, int))
{
    PyObject *ranks;
    window *self;
    int mode;

    return none_if(
        PyArg_ParseTuple(arguments, "OOi", &self, &ranks, &mode) &&
        CALL(self, ANY_THREAD, open(win_of(self), data_of(ranks), count_of(ranks), mode)));
}

static PyObject *post(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return open_to(arguments, osc_post);
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return open_to(arguments, osc_start);
}

static PyObject *lock(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int rank, is_shared, mode;
    window *self;

    if (!PyArg_ParseTuple(arguments, "Oipi", &self, &rank, &is_shared, &mode))
        return NULL;
    const osc_lock_kind kind = is_shared ? OSC_LOCK_SHARED : OSC_LOCK_EXCLUSIVE;
    return none_if(CALL(self, ANY_THREAD, osc_lock(win_of(self), rank, kind, mode)));
}

static PyObject *lock_all(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    window *self;
    int mode;

    return none_if(PyArg_ParseTuple(arguments, "Oi", &self, &mode) &&
                   CALL(self, ANY_THREAD, osc_lock_all(win_of(self), mode)));
}

static PyObject *counter_value(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    uint64_t value;
    window *self;
    int counter;

    if (!PyArg_ParseTuple(arguments, "Oi", &self, &counter) ||
        !CALL(self, ANY_THREAD, osc_counter_value(win_of(self), counter, &value)))
        return NULL;
    return PyLong_FromUnsignedLongLong(value);
}

/* A wait's own limit is a result, and the job's timeout a failure. */
static osc_status unless_out_of_time(osc_status status, bool *came)
{
    *came = status == OSC_OK;
    return status == OSC_ERR_TIMEOUT && !call_has_failed() ? OSC_OK : status;
}

static PyObject *counter_wait_any(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *counters, *goals;
    double seconds;
    window *self;
    size_t index;
    bool came;

    if (!PyArg_ParseTuple(arguments, "OOOd", &self, &counters, &goals, &seconds) ||
        !CALL(
            self, ANY_THREAD,
            unless_out_of_time(osc_counter_wait_any(win_of(self), data_of(counters), data_of(goals),
                                                    count_of(goals), seconds, &index),
                               &came)))
        return NULL;
    return came ? PyLong_FromSize_t(index) : Py_NewRef(Py_None);
}

static PyObject *counter_wait(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    unsigned long long goal;
    double seconds;
    window *self;
    int counter;
    bool came;

    if (!PyArg_ParseTuple(arguments, "OiKd", &self, &counter, &goal, &seconds) ||
        !CALL(self, ANY_THREAD,
              unless_out_of_time(osc_counter_wait(win_of(self), counter, goal, seconds), &came)))
        return NULL;
    return PyBool_FromLong(came);
}

static PyObject *wait_until(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    osc_compare compare;
    PyObject *value;
    double seconds;
    window *self;
    size_t disp;
    bool came;

    if (!PyArg_ParseTuple(arguments, "OniOd", &self, &disp, &compare, &value, &seconds) ||
        !CALL(self, ANY_THREAD,
              unless_out_of_time(osc_wait_until(win_of(self), disp, self->element, compare,
                                                data_of(value), seconds),
                                 &came)))
        return NULL;
    return PyBool_FromLong(came);
}

PyMethodDef window_functions[] = {
    {"win_create", win_create, METH_VARARGS, NULL},
    {"win_free", win_free, METH_O, NULL},
    {"win_route", win_route, METH_VARARGS, NULL},
    {"win_set_name", win_set_name, METH_VARARGS, NULL},
    {"fence", fence, METH_VARARGS, NULL},
    {"post", post, METH_VARARGS, NULL},
    {"start", start, METH_VARARGS, NULL},
    {"lock", lock, METH_VARARGS, NULL},
    {"lock_all", lock_all, METH_VARARGS, NULL},
    {"counter_value", counter_value, METH_VARARGS, NULL},
    {"counter_wait", counter_wait, METH_VARARGS, NULL},
    {"counter_wait_any", counter_wait_any, METH_VARARGS, NULL},
    {"wait_until", wait_until, METH_VARARGS, NULL},
    {0},
};
