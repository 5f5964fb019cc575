/* python/core/operation.c: turns arrays and indices into osc's buffers, and issues operations. */
#include "python/core/operation.h"

#include <limits.h>

typedef struct operation {
    action action;
    osc_op op;
    osc_remote_buffer remote;
    osc_local_buffer source, result;
    PyObject *data, *out, *scale; /* arrays of the window's dtype, or NULL */
    bool is_plain;                /* every side is one block, and nothing else is asked */
    osc_request **request;
} operation;

bool read_int(PyObject *object, int *value)
{
    const long wide = PyLong_AsLong(object);

    *value = (int)wide;
    if (wide != *value)
        PyErr_Format(PyExc_OverflowError, "%ld does not fit in a C int", wide);
    return wide == *value && (wide != -1 || !PyErr_Occurred());
}

static bool is_ready(const window *self, PyObject *object, bool is_written)
{
    PyArrayObject *array = (PyArrayObject *)object;

    return PyArray_CheckExact(object) && (!is_written || PyArray_ISWRITEABLE(array)) &&
           (PyArray_DESCR(array) == self->dtype ||
            PyArray_EquivTypes(PyArray_DESCR(array), self->dtype));
}

/* A number that fills one element of the usual dtypes needs none of the package's checks. */
static bool is_native_number(const window *self, PyObject *object)
{
    return (self->element == OSC_INT64 && PyLong_CheckExact(object)) ||
           (self->element == OSC_DOUBLE && PyFloat_CheckExact(object));
}

static bool read_array(window *self, PyObject *object, bool is_written, PyObject **array)
{
    if (object == NULL)
        return true;
    if (is_ready(self, object, is_written))
        *array = Py_NewRef(object);
    else if (!is_written && is_native_number(self, object))
        *array = PyArray_FromAny(object, (PyArray_Descr *)Py_NewRef(self->dtype), 0, 0, 0, NULL);
    else
        *array = PyObject_CallMethod((PyObject *)self, is_written ? "_destination" : "_source",
                                     "(O)", object);
    return *array != NULL && handle_is_open(&self->handle); /* another thread has had its turn */
}

/* Makes `*type`, which starts as one item, describe an array in C's order. */
static bool stack_dimensions(int dimensions, const npy_intp *shape, const npy_intp *strides,
                             size_t *count, osc_type *type)
{
    for (int i = dimensions - 1; i >= 0; i--) {
        const osc_type inner = *type;

        if (osc_type_hvector((size_t)shape[i], *count, strides[i], inner, type) != OSC_OK) {
            PyErr_NoMemory();
            return false;
        }
        osc_type_free(inner);
        *count = 1;
    }
    return true;
}

/* Copies are of bytes, so they serve any dtype. */
static osc_local_buffer item_of(const window *self, action what, PyObject *array)
{
    const size_t bytes = (size_t)PyArray_ITEMSIZE((PyArrayObject *)array);

    return what <= GET ? osc_local(data_of(array), bytes, OSC_BYTE)
                       : osc_local(data_of(array), 1, self->element);
}

static bool describe_local(const window *self, operation *o, PyObject *object,
                           osc_local_buffer *buffer)
{
    PyArrayObject *array = (PyArrayObject *)object;

    if (object == NULL)
        return true;
    *buffer = item_of(self, o->action, object);
    if (PyArray_IS_C_CONTIGUOUS(array)) {
        buffer->count *= count_of(object);
        return true;
    }
    o->is_plain = false;
    return stack_dimensions(PyArray_NDIM(array), PyArray_SHAPE(array), PyArray_STRIDES(array),
                            &buffer->count, &buffer->type);
}

/* The package knows each rank's shape, so it finds what an index selects there. */
static bool describe_selection(window *self, operation *o, PyObject *where, PyObject *array)
{
    PyObject *found =
        PyObject_CallMethod((PyObject *)self, "_locate", "iOO", o->remote.rank, where, array);
    npy_intp shape[NPY_MAXDIMS], strides[NPY_MAXDIMS];
    PyObject *shape_tuple, *strides_tuple;
    bool succeeded = false;

    if (found != NULL &&
        PyArg_ParseTuple(found, "nOO", &o->remote.disp, &shape_tuple, &strides_tuple)) {
        const int dimensions = PyArray_IntpFromSequence(shape_tuple, shape, NPY_MAXDIMS);

        succeeded = dimensions >= 0 &&
                    PyArray_IntpFromSequence(strides_tuple, strides, NPY_MAXDIMS) >= 0 &&
                    stack_dimensions(dimensions, shape, strides, &o->remote.count, &o->remote.type);
    }
    Py_XDECREF(found);
    o->is_plain = false;
    return succeeded;
}

static bool describe_remote(window *self, operation *o, PyObject *where)
{
    PyObject *array = o->out != NULL ? o->out : o->data;
    const osc_local_buffer item = item_of(self, o->action, array);

    o->remote.count = item.count;
    o->remote.type = item.type;
    if (!PyIndex_Check(where))
        return describe_selection(self, o, where, array);
    const Py_ssize_t disp = PyNumber_AsSsize_t(where, PyExc_IndexError);
    if (disp < 0 && !PyErr_Occurred())
        PyErr_Format(PyExc_IndexError, "a displacement cannot be negative, as %zd is", disp);
    o->remote.disp = (size_t)disp;
    o->remote.count *= count_of(array);
    return disp >= 0;
}

static bool read_extras(operation *o, PyObject *const given[], osc_request **request)
{
    const int wants_request = given[REQUEST] != NULL ? PyObject_IsTrue(given[REQUEST]) : 0;
    int op = OSC_SUM, counter;

    if (wants_request < 0 || (given[OP] != NULL && !read_int(given[OP], &op)))
        return false;
    o->op = (osc_op)op;
    o->request = wants_request ? request : NULL;
    o->is_plain = !wants_request && given[NOTIFY] == NULL && given[SCALE] == NULL;
    if (given[NOTIFY] == NULL)
        return true;
    if (!read_int(given[NOTIFY], &counter))
        return false;
    o->remote = osc_notifying(o->remote, counter);
    return true;
}

static bool check_operands(const window *self, const operation *o)
{
    if (o->action > GET && self->element == NULL)
        PyErr_Format(PyExc_TypeError, "osc cannot combine elements of dtype %S", self->dtype);
    else if (o->data != NULL && o->out != NULL && count_of(o->data) != count_of(o->out))
        PyErr_Format(PyExc_ValueError, "`data` has %zu elements, but `out` has %zu",
                     count_of(o->data), count_of(o->out));
    else if (o->scale != NULL && (count_of(o->scale) != 1 || o->op != OSC_SUM))
        PyErr_SetString(PyExc_ValueError, "`scale` is one number, and goes only with SUM");
    else
        return true;
    return false;
}

static osc_status issue_plain(osc_win *win, const operation *o)
{
    const osc_remote_buffer r = o->remote;

    switch (o->action) {
    case PUT:
        return osc_put(win, r.rank, r.disp, o->source.base, r.count);
    case GET:
        return osc_get(win, r.rank, r.disp, o->result.base, r.count);
    case ACCUMULATE:
        return osc_accumulate(win, r.rank, r.disp, o->source.base, r.count, r.type, o->op);
    default:
        return osc_get_accumulate(win, r.rank, r.disp, o->source.base, o->result.base, r.count,
                                  r.type, o->op);
    }
}

static osc_status issue(osc_win *win, const operation *o)
{
    call_will_move(bytes_of(o->out != NULL ? o->out : o->data));
    if (o->is_plain)
        return issue_plain(win, o);
    switch (o->action) {
    case PUT:
        return osc_put_typed(win, o->remote, o->source, o->request);
    case GET:
        return osc_get_typed(win, o->remote, o->result, o->request);
    case ACCUMULATE:
        if (o->scale != NULL)
            return osc_accumulate_scaled(win, o->remote, o->source, data_of(o->scale), o->request);
        return osc_accumulate_typed(win, o->remote, o->source, o->op, o->request);
    default:
        return osc_get_accumulate_typed(win, o->remote, o->source, o->result, o->op, o->request);
    }
}

/* Whether osc may still use the arrays of an operation that gave this status. */
static bool is_under_way(osc_status status)
{
    return status == OSC_OK || status == OSC_ERR_TIMEOUT;
}

static bool run(window *self, const operation *o)
{
    PyObject *const arrays[] = {o->data, o->out, o->scale};
    osc_status status = OSC_ERR_ARG;
    const bool succeeded = CALL(self, ANY_THREAD, status = issue(win_of(self), o));

    for (size_t i = 0; i < Py_ARRAY_LENGTH(arrays); i++)
        if (arrays[i] != NULL && is_under_way(status))
            lend(self, o->remote.rank, arrays[i]);
    return succeeded && limit_loans(self);
}

static void discard(operation *o)
{
    if (!o->is_plain) {
        osc_type_free(o->remote.type);
        osc_type_free(o->source.type);
        osc_type_free(o->result.type);
    }
    Py_XDECREF(o->data);
    Py_XDECREF(o->out);
    Py_XDECREF(o->scale);
}

PyObject *operate(window *self, action what, PyObject *const given[PARAMETERS])
{
    operation o = {.action = what};
    osc_request *request = NULL;
    const bool succeeded =
        read_int(given[RANK], &o.remote.rank) && read_extras(&o, given, &request) &&
        handle_is_open(&self->handle) && read_array(self, given[DATA], false, &o.data) &&
        read_array(self, given[OUT], true, &o.out) &&
        read_array(self, given[SCALE], false, &o.scale) && check_operands(self, &o) &&
        describe_remote(self, &o, given[WHERE]) && describe_local(self, &o, o.data, &o.source) &&
        describe_local(self, &o, o.out, &o.result) && run(self, &o);

    discard(&o);
    return succeeded && o.request != NULL ? request_new(request, NULL) : none_if(succeeded);
}

/* `values` holds the expected value, the desired one, and room for the old one. */
static PyObject *compare_and_swap(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    osc_status status = OSC_ERR_ARG;
    PyObject *values;
    window *self;
    size_t disp;
    int rank;

    if (!PyArg_ParseTuple(arguments, "OinO", &self, &rank, &disp, &values))
        return NULL;
    char *expected = data_of(values), *desired = expected + bytes_of(values) / 3;
    const bool succeeded =
        CALL(self, ANY_THREAD,
             status = osc_compare_and_swap(win_of(self), rank, disp, expected, desired,
                                           desired + (desired - expected), self->element));
    if (is_under_way(status))
        lend(self, rank, values);
    return none_if(succeeded);
}

static osc_status issue_list(window *self, action what, osc_places places, PyObject *array,
                             osc_op op)
{
    call_will_move(bytes_of(array));
    if (what == PUT)
        return osc_put_list(win_of(self), places, data_of(array), self->element);
    if (what == GET)
        return osc_get_list(win_of(self), places, data_of(array), self->element);
    return osc_accumulate_list(win_of(self), places, data_of(array), self->element, op);
}

static PyObject *operate_on_list(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    osc_status status = OSC_ERR_ARG;
    PyObject *ranks, *disps, *array;
    window *self;
    action what;
    osc_op op;

    if (!PyArg_ParseTuple(arguments, "OiOOOi", &self, &what, &ranks, &disps, &array, &op))
        return NULL;
    const osc_places places = {count_of(array), data_of(ranks), data_of(disps)};
    const bool succeeded =
        CALL(self, ANY_THREAD, status = issue_list(self, what, places, array, op));
    if (is_under_way(status) || status == OSC_ERR_PEER_FAILED) /* the living may have theirs */
        lend(self, EVERY_RANK, array);
    return none_if(succeeded && limit_loans(self));
}

PyMethodDef operation_functions[] = {
    {"compare_and_swap", compare_and_swap, METH_VARARGS, NULL},
    {"operate_on_list", operate_on_list, METH_VARARGS, NULL},
    {0},
};
