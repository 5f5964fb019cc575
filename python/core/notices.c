/* python/core/notices.c: waiting for a counter, or for a value in this rank's array. */
#include "python/core/window.h"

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

PyMethodDef notice_functions[] = {
    {"counter_value", counter_value, METH_VARARGS, NULL},
    {"counter_wait", counter_wait, METH_VARARGS, NULL},
    {"counter_wait_any", counter_wait_any, METH_VARARGS, NULL},
    {"wait_until", wait_until, METH_VARARGS, NULL},
    {0},
};
