/* python/core/operation.h: a one-sided operation with the arguments that the program gave. */
#ifndef PYTHON_CORE_OPERATION_H
#define PYTHON_CORE_OPERATION_H

#include "python/core/window.h"

typedef enum action { PUT, GET, ACCUMULATE, GET_ACCUMULATE } action;
typedef enum parameter { RANK, WHERE, DATA, OUT, OP, SCALE, NOTIFY, REQUEST, PARAMETERS } parameter;

/* Those that are left out or None are NULL. */
PyObject *operate(window *self, action what, PyObject *const given[PARAMETERS]);

bool read_int(PyObject *object, int *value);

#endif
