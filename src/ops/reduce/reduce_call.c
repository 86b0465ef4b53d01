/* From a caller's arguments to a checked reduction. */
#include "ops/reduce/reduce.h"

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

/* A product commutes, so a complex factor goes before a real one. */
static uni20_status match_factors(checked *made)
{
    const uni20__placed x = made->inputs[0], y = made->inputs[1];
    const uni20_status status =
        uni20__precisions_match(y.view->dtype, y.role, x.view->dtype, x.role);
    if (status)
        return status;
    made->dtype = uni20__dtypes_join(x.view->dtype, y.view->dtype);
    if (x.view->dtype != made->dtype) {
        made->inputs[0] = y;
        made->inputs[1] = x;
    }
    return uni20__shapes_match(&y, &x);
}

static uni20_status check_inputs(checked *made, const uni20_stream *stream,
                                 const uni20__reduce_call *call)
{
    uni20__placed *x = &made->inputs[0], *y = &made->inputs[1];
    uni20_status status = uni20__operand_check(x, stream, call->inputs[0], false, 0, "x");
    if (status)
        return status;
    made->dtype = call->reduction->real ? uni20_dtype_real(x->view->dtype) : x->view->dtype;
    if (call->reduction->inputs == 1)
        return call->diagonal ? take_diagonal(made) : UNI20_OK;
    status = uni20__operand_check(y, stream, call->inputs[1], false, 0, "y");
    return status ? status : match_factors(made);
}

static uni20_status check_result_dtype(const checked *made, uni20_dtype dtype, const char *role)
{
    if (dtype != made->dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but must have %s, since %s has %s",
                           role, uni20_dtype_name(dtype), uni20_dtype_name(made->dtype),
                           made->inputs[0].role, uni20_dtype_name(made->inputs[0].view->dtype));
    return UNI20_OK;
}

static uni20_status reduce_to_tensor(uni20__op *op, const uni20_tensor *out,
                                     const uni20__reduce_call *call)
{
    checked made;
    uni20__placed placed;
    uni20_status status = check_inputs(&made, op->stream, call);
    if (status || (status = uni20__operand_check(&placed, op->stream, out, true, 0, "out")))
        return status;
    if (out->rank != 0)
        return uni20__fail(UNI20_ERROR_RANK, "out has rank %d, but must have rank 0", out->rank);
    status = check_result_dtype(&made, out->dtype, "out");
    return status ? status : uni20__reduce(op, call->reduction, &placed, made.inputs);
}

uni20_status uni20__reduce_to_tensor(const char *name, uni20_stream *stream,
                                     const uni20_tensor *out, const uni20__reduce_call *call)
{
    uni20__op op;
    const uni20_status status = uni20__op_begin(&op, name, stream);
    return uni20__op_end(&op, status ? status : reduce_to_tensor(&op, out, call));
}

static uni20_status check_result(const checked *made, uni20_stream *stream, void *result,
                                 uni20_dtype dtype)
{
    bool pinned;
    uni20_status status = uni20__stream_check_eager(stream, "a result on the host");
    if (!status && !result)
        return uni20__fail_null("result");
    if (!status && dtype)
        status = check_result_dtype(made, dtype, "result");
    return status ? status
                  : uni20__host_array_check(&pinned, made->inputs[0].device, result,
                                            uni20__dtype_size(made->dtype));
}

/* The result waits in a temporary and not in the scratch, which would stay held while the host
 * blocks. */
static uni20_status reduce_and_download(uni20__op *op, void *value,
                                        const uni20__reduction *reduction, const checked *made)
{
    const uni20_tensor element = {.dtype = made->dtype};
    uni20__own_view *out = NULL;
    uni20_status status = uni20__op_temporary(op, &out, &element, element.strides);
    if (!status)
        status =
            uni20__op_release(op, uni20__reduce(op, reduction, &out->placed, made->inputs), NULL);
    return status ? status
                  : uni20__transfer_run(op->stream,
                                        &(uni20__transfer){.tensor = &out->tensor, .array = value},
                                        out->placed.role);
}

uni20_status uni20__reduce_to_host(const char *name, uni20_stream *stream, void *result,
                                   uni20_dtype dtype, const uni20__reduce_call *call)
{
    uni20__op op;
    checked made = {0};
    uni20_c128 value;
    uni20_status status = uni20__op_begin(&op, name, stream);
    if (!status && !(status = check_inputs(&made, stream, call)) &&
        !(status = check_result(&made, stream, result, dtype)))
        status = reduce_and_download(&op, &value, call->reduction, &made);
    if (!(status = uni20__op_end(&op, status)))
        memcpy(result, &value, (size_t)uni20__dtype_size(made.dtype));
    return status;
}
