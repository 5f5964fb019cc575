/* python/core/epochs.c: the calls that open epochs. Those that only close one are in methods.c. */
#include "python/core/window.h"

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

PyMethodDef epoch_functions[] = {
    {"fence", fence, METH_VARARGS, NULL},       {"post", post, METH_VARARGS, NULL},
    {"start", start, METH_VARARGS, NULL},       {"lock", lock, METH_VARARGS, NULL},
    {"lock_all", lock_all, METH_VARARGS, NULL}, {0},
};
