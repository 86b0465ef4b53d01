/* From a DLTensor to a tensor. */
#include <inttypes.h>

#include "dlpack/exchange.h"
#include "tensor/layout.h"
#include "tensor/tensor.h"

static uni20_status find_dtype(uni20_dtype *dtype, DLDataType theirs)
{
    for (uni20_dtype each = UNI20_F32; each <= UNI20_C128; ++each) {
        const DLDataType ours = uni20__dlpack_dtype(each);
        if (theirs.code == ours.code && theirs.bits == ours.bits && theirs.lanes == ours.lanes) {
            *dtype = each;
            return UNI20_OK;
        }
    }
    return uni20__fail(UNI20_ERROR_DTYPE,
                       "managed has type code %d, %d bits and %d lanes; convert it to float32, "
                       "float64, complex64 or complex128",
                       theirs.code, theirs.bits, theirs.lanes);
}

/* The wrap then checks the address itself. */
static uni20_status device_check(const uni20_device *device, DLDevice theirs)
{
    const uni20_device_properties *ours = uni20__device_properties(device);
    switch (theirs.device_type) {
    case kDLCPU:
        if (ours->kind == UNI20_DEVICE_HOST)
            return UNI20_OK;
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "managed is on the CPU, not %s; import it on the host device, and copy",
                           uni20_device_name(device));
    case kDLCUDA:
        if (ours->kind == UNI20_DEVICE_CUDA && ours->ordinal == theirs.device_id)
            return UNI20_OK;
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "managed is on cuda:%d, not %s; import it there, and copy",
                           (int)theirs.device_id, uni20_device_name(device));
    case kDLCUDAHost:
    case kDLCUDAManaged:
        return UNI20_OK;
    default:
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "managed has device type %d, which is neither the CPU nor CUDA",
                           (int)theirs.device_type);
    }
}

static uni20_status producer_check(const uni20_stream *producer, const uni20_device *device)
{
    const uni20_status status = uni20__stream_check(producer);
    if (status)
        return status;
    const uni20_device *theirs = uni20_stream_device(producer);
    if (uni20_device_kind_of(theirs) != uni20_device_kind_of(device))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "producer is on %s, which %s cannot wait for; synchronize it, and pass "
                           "NULL",
                           uni20_device_name(theirs), uni20_device_name(device));
    return UNI20_OK;
}

/* Producers leave anything in the address of a tensor without elements, so that gives NULL. */
static uni20_status find_data(char **data, const DLTensor *from, uni20_dtype dtype)
{
    if (from->ndim > 0 && !from->shape)
        return uni20__fail_null("managed's shape");
    int64_t size = 0;
    const int64_t element_size = uni20__dtype_size(dtype);
    const uni20_status status =
        uni20__shape_check(&size, from->ndim, from->shape, element_size, "managed");
    *data = NULL;
    if (status || size == 0)
        return status;
    if (!from->data)
        return uni20__fail_null("managed's data");
    if (from->byte_offset > PTRDIFF_MAX || from->byte_offset > UINTPTR_MAX - (uintptr_t)from->data)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "managed's byte_offset of %" PRIu64 " from %p leaves the address space",
                           from->byte_offset, from->data);
    *data = (char *)from->data + from->byte_offset;
    if ((uintptr_t)*data % (uintptr_t)element_size != 0)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "managed's elements start at %p, but %s needs a multiple of %" PRId64
                           "; import a copy",
                           (void *)*data, uni20_dtype_name(dtype), element_size);
    return UNI20_OK;
}

/* CuPy divides a negative stride in bytes as an unsigned number. What comes of that could reach no
 * memory as it stands, and consumers whose products wrap around take it for the negative one. */
static int64_t restore_sign(int64_t stride, int64_t element_size)
{
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(stride, element_size, &bytes) || bytes <= INT64_MAX)
        return stride;
    return (int64_t)bytes / element_size;
}

static void find_strides(int64_t *strides, const DLTensor *from, uni20_dtype dtype)
{
    if (!from->strides) {
        uni20__dense_strides(strides, from->ndim, from->shape, UNI20_ROW_MAJOR);
        return;
    }
    for (int axis = 0; axis < from->ndim; ++axis)
        strides[axis] = restore_sign(from->strides[axis], uni20__dtype_size(dtype));
}

static uni20_status wrap(uni20_tensor *tensor, uni20_device *device, const DLTensor *from,
                         uni20_dtype dtype, char *data, const uni20_wrap_options *options)
{
    int64_t strides[UNI20_MAX_RANK];
    find_strides(strides, from, dtype);
    const uni20_status status =
        uni20__tensor_wrap(tensor, device, data, dtype, from->ndim, from->shape, strides, options);
    if (status == UNI20_ERROR_OVERLAP)
        return uni20__fail(status,
                           "managed, at %p, reaches into memory that a tensor here covers already, "
                           "such as an earlier import or the source of an export; import the whole "
                           "array once, and take views of that tensor",
                           (void *)data);
    return status;
}

uni20_status uni20__dlpack_import(uni20_tensor *tensor, uni20_device *device, const DLTensor *from,
                                  uni20_stream *producer, uni20_wrap_options options)
{
    uni20_dtype dtype = UNI20_F32;
    char *data = NULL;
    uni20_status status = tensor ? uni20__device_check(device) : uni20__fail_null("tensor");
    if (!status)
        status = device_check(device, from->device);
    if (!status)
        status = find_dtype(&dtype, from->dtype);
    if (!status)
        status = find_data(&data, from, dtype);
    if (!status && producer)
        status = producer_check(producer, device);
    if (!status && producer)
        status = uni20__stream_record(&options.ready, producer);
    if (!status)
        status = wrap(tensor, device, from, dtype, data, &options);
    uni20_completion_release(options.ready);
    return status;
}
