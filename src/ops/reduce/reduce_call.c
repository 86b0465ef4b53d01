/* From a caller's arguments to a checked reduction. */
#include "ops/reduce/reduce.h"

#include "ops/common/staging.h"
#include "ops/copy/transfer.h"

/* The inputs, and what they point to. */
typedef struct checked {
    uni20__placed inputs[UNI20__REDUCE_INPUTS];
    uni20_tensor diagonal;
    uni20_dtype dtype; /* of the result */
} checked;

static uni20_status take_diagonal(checked *made)
{
    const uni20_tensor *x = made->inputs[0].view;
    const uni20_status status = uni20__matrix_check(&made->inputs[0]);
    if (status)
        return status;
    if (x->extents[0] != x->extents[1])
        return uni20__fail(UNI20_ERROR_SHAPE, "x has extents %s, but must be square",
                           UNI20__TUPLE(x->rank, x->extents));
    made->diagonal = *x;
    made->diagonal.rank = 1;
    made->diagonal.strides[0] = x->extents[0] > 1 ? x->strides[0] + x->strides[1] : 0;
    return uni20__place(&made->inputs[0], &made->diagonal, 0, "x");
}

static uni20_status check_inputs(checked *made, const char *name, const uni20_stream *stream,
                                 const uni20__reduce_call *call)
{
    uni20__placed *x = &made->inputs[0], *y = &made->inputs[1];
    uni20_status status = uni20__operation_begin(name, stream);
    if (!status)
        status = uni20__operand_check(x, stream, call->inputs[0], false, 0, "x");
    if (status)
        return status;
    made->dtype = call->reduction->real ? uni20_dtype_real(x->view->dtype) : x->view->dtype;
    if (call->reduction->inputs == 1)
        return call->diagonal ? take_diagonal(made) : UNI20_OK;
    status = uni20__operand_check(y, stream, call->inputs[1], false, 0, "y");
    return status ? status : uni20__operands_match(y, x);
}

static uni20_status check_result_dtype(const checked *made, uni20_dtype dtype, const char *role)
{
    if (dtype != made->dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but must have %s, since x has %s",
                           role, uni20_dtype_name(dtype), uni20_dtype_name(made->dtype),
                           uni20_dtype_name(made->inputs[0].view->dtype));
    return UNI20_OK;
}

uni20_status uni20__reduce_to_tensor(const char *name, uni20_stream *stream,
                                     const uni20_tensor *out, const uni20__reduce_call *call)
{
    checked made;
    uni20__placed placed;
    uni20_status status = check_inputs(&made, name, stream, call);
    if (!status)
        status = uni20__operand_check(&placed, stream, out, true, 0, "out");
    if (!status && out->rank != 0)
        return uni20__fail(UNI20_ERROR_RANK, "out has rank %d, but must have rank 0", out->rank);
    if (!status)
        status = check_result_dtype(&made, out->dtype, "out");
    return status ? status : uni20__reduce(stream, call->reduction, &placed, made.inputs);
}

/* The result waits in a temporary and not in the scratch, which would stay held while the host
 * blocks. */
static uni20_status reduce_and_download(uni20_stream *stream, void *result,
                                        const uni20__reduction *reduction, const checked *made)
{
    const uni20_tensor element = {.dtype = made->dtype};
    uni20__temporary out;
    uni20_status status =
        uni20__temporary_create(&out, stream, &(uni20__placed){.view = &element}, element.strides);
    if (status)
        return status;
    status = uni20__reduce(stream, reduction, &out.placed, made->inputs);
    uni20_c128 value;
    if (!status)
        status = uni20__transfer_run(
            stream, &(uni20__transfer){.tensor = &out.tensor, .array = &value}, out.placed.role);
    status = uni20__temporary_destroy(&out, status);
    if (!status)
        memcpy(result, &value, (size_t)uni20__dtype_size(made->dtype));
    return status;
}

uni20_status uni20__reduce_to_host(const char *name, uni20_stream *stream, void *result,
                                   uni20_dtype dtype, const uni20__reduce_call *call)
{
    checked made;
    bool pinned;
    uni20_status status = check_inputs(&made, name, stream, call);
    if (!status)
        status = uni20__stream_check_eager(stream, "a result on the host");
    if (!status && !result)
        return uni20__fail_null("result");
    if (!status && dtype)
        status = check_result_dtype(&made, dtype, "result");
    if (!status)
        status = uni20__host_array_check(&pinned, made.inputs[0].device, result,
                                         uni20__dtype_size(made.dtype));
    return status ? status : reduce_and_download(stream, result, call->reduction, &made);
}
