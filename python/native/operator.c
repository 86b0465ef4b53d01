/* A Python function as the operator of a Krylov solver. A callback made by ctypes would drop an
 * exception that a signal raises on entry to it, and the solver would go on with garbage. */
#include "native.h"

#include <uni20/krylov.h>

static void keep_exception(PyObject *list)
{
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    PyList_SetItem(list, 1, value);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
}

static uni20_status apply(void *list, uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    (void)stream;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(PyList_GetItem(list, 0), "y#y#", &y,
                                             (Py_ssize_t)sizeof y, &x, (Py_ssize_t)sizeof x);
    const uni20_status status = result ? UNI20_OK : UNI20_ERROR_INVALID_ARGUMENT;
    if (status)
        keep_exception(list);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return status;
}

PyObject *native_operator(PyObject *module, PyObject *list)
{
    (void)module;
    const uni20_operator made = {apply, list};
    return PyBytes_FromStringAndSize((const char *)&made, sizeof made);
}
