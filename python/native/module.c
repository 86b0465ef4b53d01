#include "native.h"

static PyMethodDef functions[] = {
    {"operator", native_operator, METH_O, NULL},
    {"loans_create", native_loans_create, METH_VARARGS, NULL},
    {"borrow", native_borrow, METH_VARARGS, NULL},
    {"give_back", native_give_back, METH_O, NULL},
    {"einsum", native_einsum, METH_VARARGS, NULL},
    {"capsule_create", native_capsule_create, METH_VARARGS, NULL},
    {"capsule_peek", native_capsule_peek, METH_O, NULL},
    {"capsule_mark_used", native_capsule_mark_used, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "uni20._native",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(bugprone-reserved-identifier) */

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
