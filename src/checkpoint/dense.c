/* Saving and loading dense tensors. */
#include "base/memory.h"
#include "checkpoint/array.h"
#include "ops/common/op.h"
#include "ops/copy/transfer.h"
#include "tensor/tensor.h"

static uni20_status stream_check(const uni20_stream *stream)
{
    const uni20_status status = uni20__stream_check(stream);
    return status ? status : uni20__stream_check_eager(stream, "a checkpoint");
}

uni20_status uni20__save_check(uni20__session *session, uni20_stream *stream,
                               const uni20_tensor *tensor)
{
    uni20__placed placed;
    uni20_status status = stream_check(stream);
    if (status || (status = uni20__operand_check(&placed, stream, tensor, false, 0, "tensor")))
        return status;
    if (tensor->rank > H5S_MAX_RANK)
        return uni20__fail(UNI20_ERROR_RANK, "tensor has rank %d, but HDF5 allows %d; reshape it",
                           tensor->rank, H5S_MAX_RANK);
    if ((status = uni20__take_turn(stream, NULL, &placed, NULL)))
        return status;
    uni20__session_enter(session);
    return uni20__name_check_free(session);
}

uni20_status uni20__load_check(hid_t *object, uni20__session *session, uni20_stream *stream)
{
    const uni20_status status = stream_check(stream);
    if (status)
        return status;
    uni20__session_enter(session);
    *object = uni20__object_open(session, session->checkpoint->file, session->name,
                                 UNI20_ERROR_NOT_FOUND);
    return session->status;
}

/* Goes on to the next box in row-major order, if there is one. */
static bool next_box(int64_t *start, const uni20__array *array)
{
    for (int axis = array->rank - 1; axis >= 0; --axis) {
        if (array->extents[axis] - start[axis] > array->box[axis]) {
            start[axis] += array->box[axis];
            return true;
        }
        start[axis] = 0;
    }
    return false;
}

static uni20_tensor box_of(const uni20_tensor *tensor, const uni20__array *array,
                           const int64_t *start)
{
    uni20_tensor view = *tensor;
    for (int axis = 0; axis < view.rank; ++axis) {
        const int64_t left = view.extents[axis] - start[axis];
        view.offset += start[axis] * view.strides[axis];
        view.extents[axis] = left < array->box[axis] ? left : array->box[axis];
    }
    return view;
}

uni20_status uni20__array_transfer(const uni20__array *array, uni20__session *session,
                                   uni20_stream *stream, const uni20_tensor *tensor)
{
    if (session->status || array->size == 0)
        return session->status;
    const bool loading = session->checkpoint->state == UNI20__READING;
    int64_t start[H5S_MAX_RANK] = {0}, size = 1;
    for (int axis = 0; axis < array->rank; ++axis)
        size *= array->box[axis];
    void *elements = uni20__malloc((size_t)size, (size_t)array->element_size);
    if (!elements)
        return session->status = UNI20_ERROR_OUT_OF_MEMORY;
    do {
        const uni20_tensor view = box_of(tensor, array, start);
        const uni20__transfer transfer = {.tensor = &view, .array = elements, .upload = loading};
        if (loading && uni20__array_move(array, session, start, view.extents, elements))
            break;
        uni20__session_leave(session);
        session->status = uni20__transfer_run(stream, &transfer, "tensor");
        uni20__session_enter(session);
        if (!loading)
            (void)uni20__array_move(array, session, start, view.extents, elements);
    } while (!session->status && next_box(start, array));
    uni20__free(elements);
    return session->status;
}

uni20_status uni20_checkpoint_save(uni20_stream *stream, uni20_checkpoint *checkpoint,
                                   const char *name, uni20_tensor tensor)
{
    uni20__session session;
    uni20__array array;
    uni20_status status =
        uni20__session_begin(&session, __func__, checkpoint, UNI20__WRITING, name);
    if (!status && !(status = uni20__save_check(&session, stream, &tensor)) &&
        !(status = uni20__array_create(&array, &session, checkpoint->file, name, tensor.dtype,
                                       tensor.rank, tensor.extents)))
        status = uni20__array_transfer(&array, &session, stream, &tensor);
    return uni20__session_end(&session, status);
}

static uni20_status load(uni20_tensor *made, uni20__session *session, uni20_stream *stream,
                         uni20_order order)
{
    hid_t object;
    uni20__array array;
    uni20_status status = uni20__order_check(order);
    if (status || (status = uni20__load_check(&object, session, stream)))
        return status;
    if (H5Aexists(object, UNI20__KIND_ATTRIBUTE) > 0)
        return uni20__session_fail(session, UNI20_ERROR_DTYPE,
                                   "is not a dense array; see uni20_checkpoint_load_sym()");
    if (uni20__array_open(&array, session, object, false, UNI20_ERROR_DTYPE))
        return session->status;
    int64_t strides[H5S_MAX_RANK];
    uni20__dense_strides(strides, array.rank, array.extents, order);
    uni20__session_leave(session);
    if ((status =
             uni20__tensor_create(made, stream, array.dtype, array.rank, array.extents, strides)))
        return status;
    uni20__session_enter(session);
    return uni20__array_transfer(&array, session, stream, made);
}

uni20_status uni20_checkpoint_load(uni20_stream *stream, uni20_tensor *tensor,
                                   uni20_checkpoint *checkpoint, const char *name,
                                   uni20_order order)
{
    uni20__session session;
    uni20_tensor made = UNI20_EMPTY;
    uni20_status status =
        uni20__session_begin(&session, __func__, checkpoint, UNI20__READING, name);
    if (!status)
        status = tensor ? load(&made, &session, stream, order) : uni20__fail_null("tensor");
    status = uni20__session_end(&session, status);
    if (!status && tensor)
        *tensor = made;
    else if (made.buffer.id)
        (void)uni20__buffer_destroy(made.buffer, UNI20__OWNED_BY_TENSOR);
    return status;
}
