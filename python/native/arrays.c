/* From the layouts of other libraries' arrays to tensors, and the one call that must cost less than
 * ctypes does. A function that returns bool has raised an exception if that is false. */
#include "native.h"

#include <uni20/contract.h>
#include <uni20/einsum.h>

#include "core/core.h"
#include "tensor/layout.h"

/* The items of a layout. That of a uni20.Tensor has the first two, and its struct's address. */
enum {
    DTYPE,
    ADDRESS,
    SHAPE,
    STRIDES,
    STRIDE_UNIT,
    CONJUGATE,
    READ_ONLY,
    LAYOUT_ITEMS
};

static bool check(uni20_status status)
{
    if (!status)
        return true;
    PyObject *message = PyBytes_FromString(uni20_last_error());
    PyObject *errors = message ? PyImport_ImportModule("uni20.errors") : NULL;
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "fail", "sO", uni20_status_name(status), message));
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return false;
}

static int read_address(PyObject *number, void *address)
{
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static bool read_integer(int64_t *value, PyObject *tuple, Py_ssize_t index)
{
    PyObject *item = PyTuple_GetItem(tuple, index);
    *value = item ? PyLong_AsLongLong(item) : -1;
    return *value != -1 || !PyErr_Occurred();
}

static bool read_axes(uni20_tensor *tensor, PyObject *layout)
{
    PyObject *shape = PyTuple_GetItem(layout, SHAPE), *strides = PyTuple_GetItem(layout, STRIDES);
    const Py_ssize_t rank = PyTuple_Size(shape);
    int64_t unit = 1;
    if (rank < 0 || !read_integer(&unit, layout, STRIDE_UNIT))
        return false;
    /* place() refuses a rank that is too high. */
    tensor->rank = (int)rank;
    for (int axis = 0; axis < rank && axis < UNI20_MAX_RANK; ++axis) {
        if (!read_integer(&tensor->extents[axis], shape, axis) ||
            !read_integer(&tensor->strides[axis], strides, axis))
            return false;
        tensor->strides[axis] /= unit;
    }
    return true;
}

/* Gives a laid-out tensor a buffer and an offset. `data` is its element whose indices are zero. */
static uni20_status place(uni20_tensor *tensor, uni20_device *device, char *data)
{
    uni20__reach reach;
    uni20_status status = uni20__enter("uni20.borrow");
    if (status || (status = uni20__layout_check(&reach, tensor, "the array")))
        return status;
    const int64_t element_size = uni20__dtype_size(tensor->dtype);
    const uni20__buffer_facts facts = {
        .device = device,
        .data = data && reach.size > 0 ? data + reach.begin * element_size : NULL,
        .bytes = (reach.end - reach.begin) * element_size,
        .element_size = element_size,
        .read_only = tensor->read_only,
        .tag = (int)tensor->dtype,
    };
    tensor->offset = -reach.begin;
    return uni20__buffer_borrow(&tensor->buffer, &facts);
}

/* `*borrowed` is set if there is a buffer to give back. */
static bool borrow(uni20_tensor *tensor, uni20_buffer *borrowed, uni20_stream *stream,
                   PyObject *layout)
{
    int64_t dtype = 0;
    void *address = NULL;
    if (!read_integer(&dtype, layout, DTYPE) ||
        !read_address(PyTuple_GetItem(layout, ADDRESS), (void *)&address))
        return false;
    if (PyTuple_Size(layout) < LAYOUT_ITEMS) {
        *tensor = *(const uni20_tensor *)address;
        tensor->owner = false;
        return true;
    }
    *tensor = (uni20_tensor){.dtype = (uni20_dtype)dtype,
                             .conjugate = PyTuple_GetItem(layout, CONJUGATE) == Py_True,
                             .read_only = PyTuple_GetItem(layout, READ_ONLY) == Py_True};
    if (!read_axes(tensor, layout) || !check(place(tensor, uni20_stream_device(stream), address)))
        return false;
    *borrowed = tensor->buffer;
    return true;
}

/* What a call has borrowed. A signal may keep any Python code from running, so it is the capsule's
 * destructor that makes sure that no array goes before the work on it. */
typedef struct loans {
    uni20_stream *stream;
    int wait;
    PyObject *owner;  /* of the stream */
    PyObject *arrays; /* a list of pairs: a buffer, and its array */
} loans;

static const char loans_name[] = "uni20.loans";

static uni20_status end_loans(const loans *self)
{
    uni20_status status = UNI20_OK;
    if (self->wait) {
        PyThreadState *thread = PyEval_SaveThread();
        status = uni20_stream_synchronize(self->stream);
        PyEval_RestoreThread(thread);
    }
    for (Py_ssize_t i = 0; i < PyList_Size(self->arrays); ++i) {
        PyObject *id = PyTuple_GetItem(PyList_GetItem(self->arrays, i), 0);
        uni20__buffer_give_back((uni20_buffer){PyLong_AsUnsignedLongLongMask(id)});
    }
    return status;
}

static void destroy_loans(PyObject *capsule)
{
    loans *self = PyCapsule_GetPointer(capsule, loans_name);
    if (PyList_Size(self->arrays) > 0)
        (void)end_loans(self);
    Py_DECREF(self->arrays);
    Py_DECREF(self->owner);
    PyMem_Free(self);
}

PyObject *native_loans_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    loans made = {0};
    if (!PyArg_ParseTuple(arguments, "O&pO", read_address, &made.stream, &made.wait, &made.owner) ||
        !(made.arrays = PyList_New(0)))
        return NULL;
    loans *self = PyMem_Malloc(sizeof *self);
    PyObject *capsule = self ? PyCapsule_New(self, loans_name, destroy_loans) : PyErr_NoMemory();
    if (!self || !capsule) {
        Py_DECREF(made.arrays);
        PyMem_Free(self);
        return NULL;
    }
    Py_INCREF(made.owner);
    *self = made;
    return capsule;
}

PyObject *native_borrow(PyObject *module, PyObject *arguments)
{
    (void)module;
    uni20_tensor *tensor = NULL;
    PyObject *capsule = NULL, *array = NULL, *layout = NULL;
    if (!PyArg_ParseTuple(arguments, "OO&OO", &capsule, read_address, &tensor, &array, &layout))
        return NULL;
    const loans *self = PyCapsule_GetPointer(capsule, loans_name);
    uni20_buffer borrowed = {0};
    if (!self || !borrow(tensor, &borrowed, self->stream, layout))
        return NULL;
    PyObject *pair = Py_BuildValue("KO", (unsigned long long)borrowed.id, array);
    const bool kept = pair && !PyList_Append(self->arrays, pair);
    Py_XDECREF(pair);
    if (!kept)
        uni20__buffer_give_back(borrowed);
    return kept ? Py_BuildValue("") : NULL;
}

PyObject *native_give_back(PyObject *module, PyObject *capsule)
{
    (void)module;
    const loans *self = PyCapsule_GetPointer(capsule, loans_name);
    if (!self || !check(end_loans(self)) || PyList_SetSlice(self->arrays, 0, PY_SSIZE_T_MAX, NULL))
        return NULL;
    return Py_BuildValue("");
}

typedef struct contraction {
    uni20_stream *stream;
    const char *labels;
    int count;
    int wait;
    uni20_tensor *tensors;  /* the operands, and then the result */
    uni20_buffer *borrowed; /* for each of those */
} contraction;

/* Returns the pair of the new array and its layout. */
static PyObject *allocate_result(const contraction *work, PyObject *allocate)
{
    uni20_tensor_shape shape;
    if (!check(uni20_einsum_shape(&shape, work->labels, work->count, work->tensors)))
        return NULL;
    PyObject *extents = PyTuple_New(shape.rank);
    for (int axis = 0; extents && axis < shape.rank; ++axis) {
        PyObject *extent = PyLong_FromLongLong(shape.extents[axis]);
        if (!extent || PyTuple_SetItem(extents, axis, extent))
            Py_CLEAR(extents);
    }
    return extents ? PyObject_CallFunction(allocate, "Ni", extents, (int)shape.dtype) : NULL;
}

static bool run(const contraction *work)
{
    const uni20_tensor *t = work->tensors;
    PyThreadState *thread = PyEval_SaveThread();
    const uni20_status status =
        work->count == 2
            ? uni20_contract(work->stream, t[2], 1, t[0], t[1], 0, work->labels)
            : uni20_einsum(work->stream, t[work->count], 1, 0, work->labels, work->count, t);
    /* Even a call that fails may have enqueued some of its steps. */
    uni20__saved_error saved;
    uni20__error_save(&saved);
    const uni20_status waited = work->wait ? uni20_stream_synchronize(work->stream) : UNI20_OK;
    if (status)
        uni20__error_restore(&saved);
    PyEval_RestoreThread(thread);
    return check(status ? status : waited);
}

static PyObject *contract(const contraction *work, PyObject *layouts, PyObject *allocate)
{
    const int count = work->count;
    for (int k = 0; k < count; ++k)
        if (!borrow(&work->tensors[k], &work->borrowed[k], work->stream,
                    PyList_GetItem(layouts, k)))
            return NULL;
    PyObject *pair = allocate_result(work, allocate);
    PyObject *layout = pair ? PyTuple_GetItem(pair, 1) : NULL, *result = NULL;
    if (layout && borrow(&work->tensors[count], &work->borrowed[count], work->stream, layout) &&
        run(work))
        result = PySequence_GetItem(pair, 0);
    Py_XDECREF(pair);
    return result;
}

PyObject *native_einsum(PyObject *module, PyObject *arguments)
{
    (void)module;
    uni20_tensor tensors[UNI20_MAX_EINSUM_OPERANDS + 1];
    uni20_buffer borrowed[UNI20_MAX_EINSUM_OPERANDS + 1] = {0};
    contraction work = {.tensors = tensors, .borrowed = borrowed};
    PyObject *layouts = NULL, *allocate = NULL;
    if (!PyArg_ParseTuple(arguments, "O&sO!Op", read_address, &work.stream, &work.labels,
                          &PyList_Type, &layouts, &allocate, &work.wait))
        return NULL;
    if (PyList_Size(layouts) > UNI20_MAX_EINSUM_OPERANDS)
        return PyErr_Format(PyExc_ValueError, "einsum takes at most %d operands, but has %zd",
                            UNI20_MAX_EINSUM_OPERANDS, PyList_Size(layouts));
    work.count = (int)PyList_Size(layouts);
    PyObject *result = contract(&work, layouts, allocate);
    for (int k = 0; k <= work.count; ++k)
        if (borrowed[k].id)
            uni20__buffer_give_back(borrowed[k]);
    return result;
}
