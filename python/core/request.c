/* python/core/request.c: the class Request. */
#include "python/core/core.h"

PyObject *request_new(osc_request *request, PyObject *kept)
{
    PyObject *self = PyObject_CallNoArgs((PyObject *)&request_type);

    if (self != NULL && request != NULL)
        handle_open((handle *)self, request, kept);
    else if (request != NULL)
        Py_XINCREF(kept);
    return self;
}

static PyObject *finish(handle *self, bool waits)
{
    osc_request *request = self->pointer;
    bool done;

    if (request == NULL)
        Py_RETURN_TRUE;
    const bool succeeded =
        CALL(self, NOBODY, waits ? osc_request_wait(&request) : osc_request_test(&request, &done));
    if (request == NULL)
        handle_close(self);
    return succeeded ? PyBool_FromLong(request == NULL) : NULL;
}

static PyObject *request_test(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return finish((handle *)self, false);
}

static PyObject *request_wait(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    PyObject *done = finish((handle *)self, true);

    Py_XDECREF(done);
    return none_if(done != NULL);
}

static PyMethodDef methods[] = {
    {"test", request_test, METH_NOARGS, "test($self)\n--\n\nWhether it is complete."},
    {"wait", request_wait, METH_NOARGS, "wait($self)\n--\n\nWaits until it is complete."},
    {0},
};

PyTypeObject request_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "osc_rma.Request",
    .tp_doc = "An operation under way, complete when its local arrays are free or filled.",
    .tp_base = &handle_type,
    .tp_methods = methods,
};
