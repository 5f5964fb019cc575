/* python/core/job.c: starts jobs, lends their memory to arrays, and ends them.
 *
 * Ending a job frees the memory under its arrays. So jobs end when the process exits, after the
 * last Python code has run. */
#include "python/core/window.h"

#include <unistd.h>

/* A forked child has no part in its parent's jobs. */
static pid_t process;

/* `context` is a function from this rank's bytes to those of all. */
static osc_status allgather(void *context, const void *mine, void *all, size_t bytes_each)
{
    callback_begin();
    PyObject *bytes = PyObject_CallFunction(context, "y#", mine, (Py_ssize_t)bytes_each);
    const osc_status status = bytes != NULL ? OSC_OK : OSC_ERR_BOOTSTRAP;

    if (bytes != NULL)
        memcpy(all, PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes));
    Py_XDECREF(bytes);
    callback_end();
    return status;
}

/* A rank that exits in failure would wait here for ranks that are waiting for it elsewhere. */
static void end_job(int status, void *world)
{
    if (process != getpid())
        return;
    if (status != 0 && osc_size(world) > 1)
        osc_abort(world, status);
    if (calls_are_under_way()) /* in daemon threads */
        return;
    free_open_windows(world);
    (void)osc_finalize(world);
}

static osc_status start_job(const osc_options *options, osc_team **world)
{
    call_will_move(SIZE_MAX);
    return osc_init(options, world);
}

static PyObject *init(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    osc_options options = {.threads = true, .on_error = on_error, .interrupted = interrupted};
    osc_bootstrap bootstrap = {.allgather = allgather};
    handle *world;
    osc_team *made;

    if (!PyArg_ParseTuple(arguments, "Odiin|iiO", &world, &options.timeout,
                          &options.progress_thread, &options.use_rdma, &options.fragment_size,
                          &bootstrap.rank, &bootstrap.size, &bootstrap.context))
        return NULL;
    process = getpid();
    options.bootstrap = bootstrap.context != NULL ? &bootstrap : NULL;
    if (!CALL(NULL, NOBODY, start_job(&options, &made)))
        return NULL;
    handle_open(world, made, NULL);
    return on_exit(end_job, made) == 0 ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *abort_job(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *world;
    int status;

    if (PyArg_ParseTuple(arguments, "Oi", &world, &status))
        osc_abort(world->pointer, status);
    return NULL;
}

static PyObject *progress(PyObject *Py_UNUSED(module), PyObject *world)
{
    return none_if(CALL(NULL, ANY_THREAD, osc_progress(((handle *)world)->pointer)));
}

static void free_memory(PyObject *capsule)
{
    if (process == getpid())
        (void)osc_free(PyCapsule_GetContext(capsule), PyCapsule_GetPointer(capsule, NULL));
}

/* Gives an array of bytes. Its memory is freed with the last view of it, not with a window. */
static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *world;
    npy_intp bytes;
    void *memory;

    if (!PyArg_ParseTuple(arguments, "On", &world, &bytes) ||
        !CALL(NULL, ANY_THREAD, osc_alloc(world->pointer, bytes > 0 ? (size_t)bytes : 1, &memory)))
        return NULL;
    PyObject *capsule = PyCapsule_New(memory, NULL, free_memory);
    if (capsule == NULL) {
        (void)osc_free(world->pointer, memory);
        return NULL;
    }
    (void)PyCapsule_SetContext(capsule, world->pointer);
    PyObject *array = PyArray_SimpleNewFromData(1, &bytes, NPY_UINT8, memory);
    if (array == NULL)
        Py_DECREF(capsule);
    else
        (void)PyArray_SetBaseObject((PyArrayObject *)array, capsule);
    return array;
}

PyMethodDef job_functions[] = {
    {"init", init, METH_VARARGS, NULL},
    {"abort", abort_job, METH_VARARGS, NULL},
    {"progress", progress, METH_O, NULL},
    {"allocate", allocate, METH_VARARGS, NULL},
    {0},
};
