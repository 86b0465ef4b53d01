/* The extension uni20._native, which holds the whole library. python/uni20/_native.pyi says what
 * each of these functions does. */
#ifndef UNI20_PYTHON_NATIVE_H
#define UNI20_PYTHON_NATIVE_H

/* One build serves every Python from 3.9 on. */
#define Py_LIMITED_API 0x03090000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* arrays.c */
PyObject *native_loans_create(PyObject *module, PyObject *arguments);
PyObject *native_borrow(PyObject *module, PyObject *arguments);
PyObject *native_give_back(PyObject *module, PyObject *capsule);
PyObject *native_einsum(PyObject *module, PyObject *arguments);

/* capsule.c */
PyObject *native_capsule_create(PyObject *module, PyObject *arguments);
PyObject *native_capsule_peek(PyObject *module, PyObject *capsule);
PyObject *native_capsule_mark_used(PyObject *module, PyObject *capsule);

/* operator.c */
PyObject *native_operator(PyObject *module, PyObject *list);

#endif
