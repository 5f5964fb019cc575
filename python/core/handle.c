/* python/core/handle.c: the base class of teams, windows, queues and requests. */
#include "python/core/core.h"

void handle_open(handle *self, void *pointer, PyObject *kept)
{
    Py_INCREF(self);
    self->pointer = pointer;
    self->kept = Py_XNewRef(kept);
}

void handle_close(handle *self)
{
    self->pointer = NULL;
    Py_CLEAR(self->kept);
    Py_DECREF(self);
}

bool handle_is_open(const handle *self)
{
    if (self->pointer == NULL)
        PyErr_Format(PyExc_ValueError, "this %s has been freed", self->ob_base.ob_type->tp_name);
    return self->pointer != NULL;
}

static PyObject *get_is_open(PyObject *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(((handle *)self)->pointer != NULL);
}

static PyGetSetDef properties[] = {{.name = "_is_open", .get = get_is_open}, {0}};

PyTypeObject handle_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "osc_rma._core.Handle",
    .tp_basicsize = sizeof(handle),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_getset = properties,
    .tp_new = PyType_GenericNew,
};
