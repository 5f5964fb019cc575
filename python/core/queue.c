/* python/core/queue.c: queues, whose handler is a Python function. */
#include "python/core/core.h"

static void deliver(void *handler, osc_queue *Py_UNUSED(queue), int source, const void *data,
                    size_t bytes)
{
    if (!Py_IsInitialized())
        return;
    callback_begin();
    Py_XDECREF(
        PyObject_CallFunction(handler, "iy#", source, bytes > 0 ? data : "", (Py_ssize_t)bytes));
    callback_end();
}

static PyObject *queue_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *team, *queue;
    PyObject *handler;
    osc_queue *made = NULL;

    if (!PyArg_ParseTuple(arguments, "OOO", &team, &queue, &handler))
        return NULL;
    const bool succeeded =
        CALL(team, NOBODY, osc_queue_create(team->pointer, deliver, handler, &made));
    if (made != NULL)
        handle_open(queue, made, handler);
    return none_if(succeeded);
}

static PyObject *queue_send(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *queue;
    Py_buffer data;
    int rank;

    if (!PyArg_ParseTuple(arguments, "Oiy*", &queue, &rank, &data))
        return NULL;
    const bool succeeded =
        CALL(queue, SAME_THREAD, osc_queue_send(queue->pointer, rank, data.buf, (size_t)data.len));
    PyBuffer_Release(&data);
    return none_if(succeeded);
}

static PyObject *queue_poll(PyObject *Py_UNUSED(module), PyObject *queue)
{
    size_t handled;

    if (!CALL(queue, SAME_THREAD, osc_queue_poll(((handle *)queue)->pointer, &handled)))
        return NULL;
    return PyLong_FromSize_t(handled);
}

static PyObject *queue_quiesce(PyObject *Py_UNUSED(module), PyObject *queue)
{
    return none_if(CALL(queue, SAME_THREAD, osc_queue_quiesce(((handle *)queue)->pointer)));
}

static PyObject *queue_free(PyObject *Py_UNUSED(module), PyObject *object)
{
    handle *queue = (handle *)object;
    osc_status status = OSC_ERR_ARG;

    if (queue->calls > 0)
        return PyErr_Format(PyExc_RuntimeError, "another call on this Queue is under way");
    /* Its handlers may still send. */
    const bool succeeded = CALL(queue, SAME_THREAD, status = osc_queue_free(queue->pointer));
    if (has_freed(status))
        handle_close(queue);
    return none_if(succeeded);
}

PyMethodDef queue_functions[] = {
    {"queue_create", queue_create, METH_VARARGS, NULL},
    {"queue_send", queue_send, METH_VARARGS, NULL},
    {"queue_poll", queue_poll, METH_O, NULL},
    {"queue_quiesce", queue_quiesce, METH_O, NULL},
    {"queue_free", queue_free, METH_O, NULL},
    {0},
};
