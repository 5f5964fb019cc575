/* python/core/module.c: puts the extension together, and gives the package osc's constants. */
#define IMPORTS_NUMPY
#include "python/core/operation.h"

/* clang-format off */
#define C(name) {#name, (long)(name)}
static const struct { const char *name; long value; } constants[] = {
    C(OSC_ERR_ARG), C(OSC_ERR_RANK), C(OSC_ERR_RANGE), C(OSC_ERR_TYPE), C(OSC_ERR_OP),
    C(OSC_ERR_SYNC), C(OSC_ERR_NO_MEMORY), C(OSC_ERR_TIMEOUT), C(OSC_ERR_PEER_FAILED), C(OSC_BOOL),
    C(OSC_INT8), C(OSC_INT16), C(OSC_INT32), C(OSC_INT64), C(OSC_UINT8), C(OSC_UINT16),
    C(OSC_UINT32), C(OSC_UINT64), C(OSC_FLOAT16), C(OSC_FLOAT), C(OSC_DOUBLE), C(OSC_LONG_DOUBLE),
    C(OSC_FLOAT_COMPLEX), C(OSC_DOUBLE_COMPLEX), C(OSC_LONG_DOUBLE_COMPLEX), C(OSC_INT16_INT),
    C(OSC_INT32_INT), C(OSC_INT64_INT), C(OSC_FLOAT_INT), C(OSC_DOUBLE_INT), C(OSC_LONG_DOUBLE_INT),
    C(OSC_SUM), C(OSC_PROD), C(OSC_MIN), C(OSC_MAX), C(OSC_MINLOC), C(OSC_MAXLOC), C(OSC_LAND),
    C(OSC_LOR), C(OSC_LXOR), C(OSC_BAND), C(OSC_BOR), C(OSC_BXOR), C(OSC_REPLACE), C(OSC_NO_OP),
    C(OSC_MODE_NOCHECK), C(OSC_MODE_NOSTORE), C(OSC_MODE_NOPUT), C(OSC_MODE_NOPRECEDE),
    C(OSC_MODE_NOSUCCEED), C(OSC_EQ), C(OSC_NE), C(OSC_LT), C(OSC_LE), C(OSC_GT), C(OSC_GE),
    C(OSC_AUTO), C(OSC_NEVER), C(OSC_ALWAYS), C(OSC_ROUTE_SELF), C(OSC_ROUTE_MAPPED),
    C(OSC_ROUTE_RDMA), C(OSC_ROUTE_MESSAGE), C(PUT), C(GET), C(ACCUMULATE), C(BARRIER),
    C(BROADCAST), C(ALLGATHER), C(ALLREDUCE), C(ALLGATHERV), C(ALLTOALL), C(ALLTOALLV), C(REDUCE),
    C(SCAN), C(EXSCAN), C(IBARRIER), C(IALLREDUCE),
};
/* clang-format on */

static bool add_constants(PyObject *module)
{
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) < 0)
            return false;
    return PyModule_AddStringConstant(module, "version", OSC_VERSION_STRING) == 0;
}

static bool fill(PyObject *module)
{
    PyMethodDef *const functions[] = {job_functions,   team_functions,      window_functions,
                                      epoch_functions, operation_functions, notice_functions,
                                      queue_functions};
    PyTypeObject *const types[] = {&handle_type, &request_type, &window_type};

    for (size_t i = 0; i < Py_ARRAY_LENGTH(functions); i++)
        if (PyModule_AddFunctions(module, functions[i]) < 0)
            return false;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(types); i++)
        if (PyModule_AddType(module, types[i]) < 0)
            return false;
    return add_constants(module);
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "osc_rma._core",
                                     .m_size = -1};
    PyObject *module = _import_array() == 0 ? PyModule_Create(&definition) : NULL;

    if (module != NULL && !fill(module))
        Py_CLEAR(module);
    return module;
}
