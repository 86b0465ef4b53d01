/* Making, destroying and describing tensors. */
#include "tensor/tensor.h"

#include <inttypes.h>

#include "tensor/check.h"

/* Lays out an owner whose storage spans just the elements that it reaches, and counts them. */
static uni20_status lay_out(uni20_tensor *made, int64_t *storage, uni20_dtype dtype, int rank,
                            const int64_t *extents, const int64_t *strides)
{
    uni20__reach reach;
    *made = (uni20_tensor){.owner = true};
    const uni20_status status = uni20__layout_set(&reach, made, dtype, rank, extents, strides);
    if (status)
        return status;
    made->offset = -reach.begin;
    *storage = reach.end - reach.begin;
    return UNI20_OK;
}

/* The buffer remembers the dtype, since its element size cannot tell f64 from c64. */
static uni20_status hand_over(uni20_tensor *tensor, const uni20_tensor *made)
{
    uni20__buffer_tag(made->buffer, (int)made->dtype);
    *tensor = *made;
    return UNI20_OK;
}

static uni20_status create(uni20_tensor *tensor, uni20_stream *stream, uni20_dtype dtype, int rank,
                           const int64_t *extents, const int64_t *strides, bool lasting)
{
    if (!tensor)
        return uni20__fail_null("tensor");
    uni20_tensor made;
    int64_t storage = 0;
    uni20_status status = lay_out(&made, &storage, dtype, rank, extents, strides);
    if (!status)
        status = (lasting ? uni20__buffer_create_lasting : uni20__buffer_create)(
            &made.buffer, stream, storage, uni20__dtype_size(dtype), UNI20__OWNED_BY_TENSOR);
    return status ? status : hand_over(tensor, &made);
}

/* On a recording stream this gives a temporary, as uni20__buffer_create() does. */
uni20_status uni20__tensor_create(uni20_tensor *tensor, uni20_stream *stream, uni20_dtype dtype,
                                  int rank, const int64_t *extents, const int64_t *strides)
{
    return create(tensor, stream, dtype, rank, extents, strides, false);
}

static uni20_status dense_strides(int64_t *strides, int rank, const int64_t *extents,
                                  uni20_order order)
{
    int64_t size = 0;
    uni20_status status = uni20__shape_check(&size, rank, extents, 1, "the tensor");
    if (!status)
        status = uni20__order_check(order);
    if (status)
        return status;
    if (rank > 0 && !strides)
        return uni20__fail_null("strides");
    uni20__dense_strides(strides, rank, extents, order);
    return UNI20_OK;
}

uni20_status uni20_dense_strides(int64_t *strides, int rank, const int64_t *extents,
                                 uni20_order order)
{
    const uni20_status status = uni20__enter(__func__);
    return status ? status : dense_strides(strides, rank, extents, order);
}

uni20_status uni20__tensor_create_dense(uni20_tensor *tensor, uni20_stream *stream,
                                        uni20_dtype dtype, int rank, const int64_t *extents,
                                        uni20_order order)
{
    int64_t strides[UNI20_MAX_RANK];
    const uni20_status status = dense_strides(strides, rank, extents, order);
    return status ? status : create(tensor, stream, dtype, rank, extents, strides, true);
}

uni20_status uni20_tensor_create(uni20_tensor *tensor, uni20_stream *stream, uni20_dtype dtype,
                                 int rank, const int64_t *extents, uni20_order order)
{
    const uni20_status status = uni20__enter(__func__);
    return status ? status
                  : uni20__tensor_create_dense(tensor, stream, dtype, rank, extents, order);
}

uni20_status uni20_tensor_create_strided(uni20_tensor *tensor, uni20_stream *stream,
                                         uni20_dtype dtype, int rank, const int64_t *extents,
                                         const int64_t *strides)
{
    const uni20_status status = uni20__enter(__func__);
    return status ? status : create(tensor, stream, dtype, rank, extents, strides, true);
}

/* Gives a laid-out tensor the memory around `data`. */
static uni20_status wrap(uni20_tensor *made, int64_t storage, uni20_device *device, char *data,
                         const uni20_wrap_options *options)
{
    const int64_t element_size = uni20__dtype_size(made->dtype);
    const int64_t bytes_before = made->offset * element_size;
    if (!data && storage > 0)
        return uni20__fail_null("data");
    if (((uintptr_t)data & (uintptr_t)(element_size - 1)) != 0)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "data is %p, but %s needs a multiple of %" PRId64, (void *)data,
                           uni20_dtype_name(made->dtype), element_size);
    if (bytes_before > 0 && (uintptr_t)bytes_before >= (uintptr_t)data)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "data is %p, but the strides reach %" PRId64 " bytes below it",
                           (void *)data, bytes_before);
    return uni20__buffer_wrap(&made->buffer, device, bytes_before > 0 ? data - bytes_before : data,
                              storage, element_size, options, UNI20__OWNED_BY_TENSOR);
}

uni20_status uni20__tensor_wrap(uni20_tensor *tensor, uni20_device *device, void *data,
                                uni20_dtype dtype, int rank, const int64_t *extents,
                                const int64_t *strides, const uni20_wrap_options *options)
{
    if (!tensor)
        return uni20__fail_null("tensor");
    uni20_tensor made;
    int64_t storage = 0;
    uni20_status status = lay_out(&made, &storage, dtype, rank, extents, strides);
    if (!status)
        status = wrap(&made, storage, device, data, options);
    return status ? status : hand_over(tensor, &made);
}

uni20_status uni20_tensor_wrap(uni20_tensor *tensor, uni20_device *device, void *data,
                               uni20_dtype dtype, int rank, const int64_t *extents,
                               const int64_t *strides, const uni20_wrap_options *options)
{
    const uni20_status status = uni20__enter(__func__);
    return status
               ? status
               : uni20__tensor_wrap(tensor, device, data, dtype, rank, extents, strides, options);
}

uni20_status uni20_tensor_destroy(uni20_tensor *tensor)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!tensor)
        return uni20__fail_null("tensor");
    if (tensor->buffer.id == 0 && !tensor->status)
        return UNI20_OK;
    status = uni20__owner_check(tensor);
    if (status)
        return status;
    /* The tensor is emptied first, since a deleter may free the memory that holds it. */
    const uni20_tensor owner = *tensor;
    *tensor = (uni20_tensor){0};
    status = uni20__buffer_destroy(owner.buffer, UNI20__OWNED_BY_TENSOR);
    if (status)
        *tensor = owner;
    return status;
}

uni20_status uni20_tensor_check(uni20_tensor tensor)
{
    uni20__placed placed;
    const uni20_status status = uni20__enter(__func__);
    return status ? status : uni20__place(&placed, &tensor, 0, "tensor");
}

static bool is_described(const char *call, uni20__reach *reach, const uni20_tensor *tensor)
{
    return !uni20__enter(call) && !uni20__descriptor_check(reach, tensor, "tensor");
}

int64_t uni20_tensor_size(uni20_tensor tensor)
{
    uni20__reach reach;
    return is_described(__func__, &reach, &tensor) ? reach.size : 0;
}

bool uni20_tensor_is_dense(uni20_tensor tensor, uni20_order order)
{
    uni20__reach reach;
    return is_described(__func__, &reach, &tensor) && !uni20__order_check(order) &&
           uni20__is_dense(&tensor, order);
}
