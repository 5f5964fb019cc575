/* python/core/methods.c: the methods of Window that programs call in their inner loops. They are
 * written in C because a Python function around one would cost as much as the call. */
#include "python/core/operation.h"

static const char *const names[PARAMETERS] = {"rank", "where", "data",   "out",
                                              "op",   "scale", "notify", "request"};

typedef struct signature {
    const char *name;
    Py_ssize_t required, positional, count;
    parameter parameters[PARAMETERS];
} signature;

static const signature signatures[] = {
    [PUT] = {"put", 3, 3, 5, {RANK, WHERE, DATA, NOTIFY, REQUEST}},
    [GET] = {"get", 3, 3, 5, {RANK, WHERE, OUT, NOTIFY, REQUEST}},
    [ACCUMULATE] = {"accumulate", 3, 4, 7, {RANK, WHERE, DATA, OP, SCALE, NOTIFY, REQUEST}},
    [GET_ACCUMULATE] = {"get_accumulate", 4, 5, 7, {RANK, WHERE, DATA, OUT, OP, NOTIFY, REQUEST}},
};

static bool read_keyword(const signature *form, PyObject *name, PyObject *value, PyObject *given[])
{
    for (Py_ssize_t i = 0; i < form->count; i++) {
        const parameter which = form->parameters[i];

        if (given[which] == NULL && PyUnicode_CompareWithASCIIString(name, names[which]) == 0) {
            given[which] = value == Py_None && i >= form->required ? NULL : value;
            return true;
        }
    }
    PyErr_Format(PyExc_TypeError, "%s() got an unexpected or repeated argument %R", form->name,
                 name);
    return false;
}

static PyObject *dispatch(action what, PyObject *self, PyObject *const *values, Py_ssize_t count,
                          PyObject *keywords)
{
    const signature *form = &signatures[what];
    PyObject *given[PARAMETERS] = {NULL};

    if (count > form->positional)
        return PyErr_Format(PyExc_TypeError, "%s() takes at most %zd positional arguments",
                            form->name, form->positional);
    for (Py_ssize_t i = 0; i < count; i++)
        given[form->parameters[i]] = values[i];
    for (Py_ssize_t i = 0; keywords != NULL && i < PyTuple_GET_SIZE(keywords); i++)
        if (!read_keyword(form, PyTuple_GET_ITEM(keywords, i), values[count + i], given))
            return NULL;
    for (Py_ssize_t i = count; i < form->required; i++)
        if (given[form->parameters[i]] == NULL)
            return PyErr_Format(PyExc_TypeError, "%s() needs the argument '%s'", form->name,
                                names[form->parameters[i]]);
    return operate((window *)self, what, given);
}

#define OPERATION(name, what)                                                                      \
    static PyObject *name(PyObject *self, PyObject *const *values, Py_ssize_t count,               \
                          PyObject *keywords)                                                      \
    {                                                                                              \
        return dispatch(what, self, values, count, keywords);                                      \
    }

OPERATION(put, PUT)
OPERATION(get, GET)
OPERATION(accumulate, ACCUMULATE)
OPERATION(get_accumulate, GET_ACCUMULATE)

static PyObject *complete_on(PyObject *object, PyObject *number, osc_status finish(osc_win *, int))
{
    window *self = (window *)object;
    const uint64_t serial = self->serial;
    int rank;

    if (!read_int(number, &rank) || !CALL(self, ANY_THREAD, finish(win_of(self), rank)))
        return NULL;
    end_loans(self, rank, serial);
    Py_RETURN_NONE;
}

static PyObject *complete_all(PyObject *object, osc_status finish(osc_win *))
{
    window *self = (window *)object;
    const uint64_t serial = self->serial;

    if (!CALL(self, ANY_THREAD, finish(win_of(self))))
        return NULL;
    end_loans(self, EVERY_RANK, serial);
    Py_RETURN_NONE;
}

#define COMPLETING_ONE(name)                                                                       \
    static PyObject *name(PyObject *self, PyObject *rank)                                          \
    {                                                                                              \
        return complete_on(self, rank, osc_##name);                                                \
    }
#define COMPLETING_ALL(name)                                                                       \
    static PyObject *name(PyObject *self, PyObject *Py_UNUSED(nothing))                            \
    {                                                                                              \
        return complete_all(self, osc_##name);                                                     \
    }

COMPLETING_ONE(flush)
COMPLETING_ONE(flush_local)
COMPLETING_ONE(unlock)
COMPLETING_ALL(flush_all)
COMPLETING_ALL(flush_local_all)
COMPLETING_ALL(unlock_all)
COMPLETING_ALL(complete)

static PyObject *order(PyObject *self, PyObject *number)
{
    int rank;

    return none_if(read_int(number, &rank) &&
                   CALL(self, ANY_THREAD, osc_order(win_of((window *)self), rank)));
}

static PyObject *notify(PyObject *self, PyObject *arguments)
{
    int rank, counter = 0;

    return none_if(PyArg_ParseTuple(arguments, "i|i:notify", &rank, &counter) &&
                   CALL(self, ANY_THREAD, osc_notify(win_of((window *)self), rank, counter)));
}

static PyObject *synchronise(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return none_if(CALL(self, ANY_THREAD, osc_sync(win_of((window *)self))));
}

static PyObject *wait_for_origins(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return none_if(CALL(self, ANY_THREAD, osc_wait(win_of((window *)self))));
}

static PyObject *test(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    bool done;

    if (!CALL(self, ANY_THREAD, osc_test(win_of((window *)self), &done)))
        return NULL;
    return PyBool_FromLong(done);
}

#define METHOD(name, function, flags, parameters, text)                                            \
    {                                                                                              \
        name, (PyCFunction)(void (*)(void))function, flags,                                        \
            name "($self" parameters ")\n--\n\n" text                                              \
    }
#define KEYWORDS (METH_FASTCALL | METH_KEYWORDS)
#define EXTRAS "notify=None, request=False"

static PyMethodDef methods[] = {
    METHOD("put", put, KEYWORDS, ", rank, where, data, *, " EXTRAS,
           "Copies `data` to a displacement, or to an index of slices, in the array of `rank`."),
    METHOD("get", get, KEYWORDS, ", rank, where, out, *, " EXTRAS,
           "Copies from the array of `rank` to `out`, which is ready after a flush or the epoch."),
    METHOD("accumulate", accumulate, KEYWORDS, ", rank, where, data, op=0, *, scale=None, " EXTRAS,
           "Combines `data`, times `scale`, with the elements there, each atomically."),
    METHOD("get_accumulate", get_accumulate, KEYWORDS, ", rank, where, data, out, op=0, *, " EXTRAS,
           "Accumulates, and fetches into `out` what the elements were."),
    METHOD("flush", flush, METH_O, ", rank, /", "Completes the operations on `rank` there."),
    METHOD("flush_all", flush_all, METH_NOARGS, "", "Completes all operations at their targets."),
    METHOD("flush_local", flush_local, METH_O, ", rank, /",
           "Frees or fills the local arrays of the operations on `rank`."),
    METHOD("flush_local_all", flush_local_all, METH_NOARGS, "",
           "Frees or fills the local arrays of all operations."),
    METHOD("unlock", unlock, METH_O, ", rank, /", "Ends the epoch of lock."),
    METHOD("unlock_all", unlock_all, METH_NOARGS, "", "Ends the epoch of lock_all."),
    METHOD("complete", complete, METH_NOARGS, "", "Ends the epoch of start."),
    METHOD("wait", wait_for_origins, METH_NOARGS, "", "Ends the epoch of post."),
    METHOD("test", test, METH_NOARGS, "", "Ends the epoch of post if that need not wait."),
    METHOD("order", order, METH_O, ", rank, /",
           "Earlier operations on `rank` take effect before later ones."),
    METHOD("notify", notify, METH_VARARGS, ", rank, counter=0, /",
           "Adds one to a counter of `rank`, after all earlier operations on it."),
    METHOD("sync", synchronise, METH_NOARGS, "",
           "Orders this rank's own use of its array against others' operations."),
    {0},
};

PyTypeObject window_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "osc_rma._core.Window",
    .tp_basicsize = sizeof(window),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_base = &handle_type,
    .tp_methods = methods,
};
