/* The capsules in which Python libraries pass DLPack's tensors. A consumer takes the tensor by
 * renaming its capsule. */
#include "native.h"

#include <stdbool.h>
#include <stdlib.h>

#include <uni20/config.h>

/* Each pair is indexed by whether the form is the versioned one. */
static const char *const names[] = {"dltensor", "dltensor_versioned"};
static const char *const used_names[] = {"used_dltensor", "used_dltensor_versioned"};

PyObject *native_capsule_peek(PyObject *module, PyObject *capsule)
{
    (void)module;
    for (int form = 0; form < 2; ++form)
        if (PyCapsule_IsValid(capsule, names[form]))
            return Py_BuildValue("NN",
                                 PyLong_FromVoidPtr(PyCapsule_GetPointer(capsule, names[form])),
                                 PyBool_FromLong(form));
    return PyErr_Format(PyExc_BufferError, "__dlpack__ gave no capsule, or one that has been used");
}

PyObject *native_capsule_mark_used(PyObject *module, PyObject *capsule)
{
    (void)module;
    if (PyCapsule_SetName(capsule, used_names[PyCapsule_IsValid(capsule, names[1])]))
        return NULL;
    return Py_BuildValue("");
}

#if UNI20_WITH_DLPACK
#include <dlpack/dlpack.h>

/* What the consumer gets: a copy of the library's struct, whose deleter also drops an object. */
typedef struct parcel {
    union {
        DLManagedTensor unversioned;
#if UNI20_WITH_DLPACK_VERSIONED
        struct DLManagedTensorVersioned versioned;
#endif
    };
    void *export;
    bool is_versioned;
    PyObject *kept;
} parcel;

static void end_export(void *export, bool is_versioned)
{
    if (!is_versioned)
        ((DLManagedTensor *)export)->deleter(export);
#if UNI20_WITH_DLPACK_VERSIONED
    else
        ((struct DLManagedTensorVersioned *)export)->deleter(export);
#endif
}

/* It may run on any thread, during an exception, and after the interpreter has ended. */
static void parcel_destroy(parcel *self)
{
    end_export(self->export, self->is_versioned);
    if (self->kept && Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(self->kept);
        PyGILState_Release(state);
    }
    free(self);
}

static void delete_unversioned(DLManagedTensor *managed)
{
    parcel_destroy((parcel *)managed);
}

#if UNI20_WITH_DLPACK_VERSIONED
static void delete_versioned(struct DLManagedTensorVersioned *managed)
{
    parcel_destroy((parcel *)managed);
}
#endif

static void destroy_unless_taken(PyObject *capsule)
{
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    for (int form = 0; form < 2; ++form)
        if (PyCapsule_IsValid(capsule, names[form]))
            parcel_destroy(PyCapsule_GetPointer(capsule, names[form]));
    PyErr_Restore(type, value, traceback);
}

PyObject *native_capsule_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *address = NULL, *kept = NULL;
    int is_versioned = 0, is_copy = 0;
    if (!PyArg_ParseTuple(arguments, "OppO", &address, &is_versioned, &is_copy, &kept))
        return NULL;
    void *export = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred())
        return NULL;
    parcel *made = malloc(sizeof *made);
    if (!made) {
        end_export(export, is_versioned);
        return PyErr_NoMemory();
    }
    *made = (parcel){.export = export, .is_versioned = is_versioned};
    made->kept = kept == Py_None ? NULL : kept;
    Py_XINCREF(made->kept);
    if (!is_versioned) {
        made->unversioned = *(DLManagedTensor *)export;
        made->unversioned.deleter = delete_unversioned;
    }
#if UNI20_WITH_DLPACK_VERSIONED
    if (is_versioned) {
        made->versioned = *(struct DLManagedTensorVersioned *)export;
        made->versioned.deleter = delete_versioned;
        made->versioned.flags |= is_copy ? DLPACK_FLAG_BITMASK_IS_COPIED : 0;
    }
#endif
    PyObject *capsule = PyCapsule_New(made, names[is_versioned], destroy_unless_taken);
    if (!capsule)
        parcel_destroy(made);
    return capsule;
}
#else
PyObject *native_capsule_create(PyObject *module, PyObject *arguments)
{
    (void)module, (void)arguments;
    return PyErr_Format(PyExc_BufferError, "the library was built without DLPack");
}
#endif
