/* python/core/core.h: what the files of the extension osc_rma._core share.
 *
 * The extension guards handles and the interpreter's lock, and runs the operations. The package
 * around it checks and converts every other argument, so these functions trust their arrays. */
#ifndef PYTHON_CORE_CORE_H
#define PYTHON_CORE_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL osc_rma_numpy
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "osc/osc.h"

/* What else may use a handle during a call. */
typedef enum sharing { ANY_THREAD, SAME_THREAD, NOBODY } sharing;

/* A team, window, queue or request. Freeing is collective, so it cannot be left to the garbage
 * collector: an open handle owns a reference to itself, and to all that osc may still touch. */
typedef struct handle {
    PyObject ob_base;
    void *pointer; /* NULL once closed */
    PyObject *kept;
    int calls; /* under way, with this sharing, the first of them on this thread */
    sharing sharing;
    unsigned long thread;
} handle;

extern PyTypeObject handle_type, request_type;

void handle_open(handle *self, void *pointer, PyObject *kept);
void handle_close(handle *self);
bool handle_is_open(const handle *self); /* or raises */

/* Whether a call that frees a handle has done so. */
static inline bool has_freed(osc_status status)
{
    return status != OSC_ERR_ARG && status != OSC_ERR_SYNC && status != OSC_ERR_TIMEOUT;
}

/* One call into osc. Calls nest when a queue's handler makes one. */
typedef struct call {
    handle *on;
    sharing sharing;
    struct call *outer;
    PyThreadState *released;            /* while it does not hold the interpreter's lock */
    PyObject *type, *value, *traceback; /* of what a callback raised */
    double signals_due;
    bool is_in_signal_handler, must_stop, has_failed;
} call;

bool call_begin(call *self);
bool call_end(osc_status status);
bool call_has_failed(void); /* whether osc has reported a failure of the current call */
bool calls_are_under_way(void);

/* Evaluates `expression`, which calls osc on `object`. False if it has raised an exception. */
#define CALL(object, shared_with, expression)                                                      \
    (call_begin(&(call){.on = (handle *)(object), .sharing = (shared_with)}) &&                    \
     call_end(expression))

/* A call keeps the interpreter's lock until it blocks, unless it has much to copy. */
void call_will_move(size_t bytes);

/* Callbacks run Python code between these two. What it raises, the call raises at its end. */
void callback_begin(void);
void callback_end(void);

/* For osc_options. */
void on_error(void *context, osc_status status, const char *message);
bool interrupted(void *context);

static inline PyObject *none_if(bool succeeded)
{
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

/* The package knows a predefined type by its number. */
static inline osc_type type_numbered(int number)
{
    return (osc_type)(intptr_t)number;
}

static inline void *data_of(PyObject *array)
{
    return array == Py_None ? NULL : PyArray_DATA((PyArrayObject *)array);
}

static inline size_t count_of(PyObject *array)
{
    return (size_t)PyArray_SIZE((PyArrayObject *)array);
}

static inline size_t bytes_of(PyObject *array)
{
    return (size_t)PyArray_NBYTES((PyArrayObject *)array);
}

/* Those from IBARRIER on give a request. */
typedef enum collective_kind {
    BARRIER,
    BROADCAST,
    ALLGATHER,
    ALLREDUCE,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    REDUCE,
    SCAN,
    EXSCAN,
    IBARRIER,
    IALLREDUCE
} collective_kind;

/* Gives a new osc_rma.Request, which keeps `kept` alive until it completes. */
PyObject *request_new(osc_request *request, PyObject *kept);

extern PyMethodDef job_functions[], team_functions[], window_functions[], epoch_functions[],
    operation_functions[], notice_functions[], queue_functions[];

#endif
