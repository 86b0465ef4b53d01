/* The low-rank SVD: its arguments, its messages and its outputs. */
#include <inttypes.h>

#include "base/sized.h"
#include "linalg/factorize/problem.h"
#include "linalg/low_rank/subspace.h"
#include "ops/map/elementwise.h"

static uni20_status check_tensors(uni20__placed *tensors, const uni20_stream *stream,
                                  const uni20_tensor *const *views)
{
    static const char *const roles[UNI20__FACTOR_TENSORS] = {"u", "s", "vh", "a"};
    uni20_status status = UNI20_OK;
    for (int i = 0; i < UNI20__FACTOR_TENSORS && !status; ++i)
        status =
            uni20__operand_check(&tensors[i], stream, views[i], i != UNI20__INPUT, 0, roles[i]);
    return status ? status : uni20__factor_shapes(tensors, (uni20__factor_form){.truncated = true});
}

static uni20_status read_options(uni20_low_rank_options *read, const uni20__placed *tensors,
                                 const uni20_low_rank_options *options)
{
    const uni20_status status = uni20__sized_read(
        read, sizeof *read, offsetof(uni20_low_rank_options, start) + sizeof(void *), options,
        "options");
    if (status)
        return status;
    if (!(read->tolerance >= 0))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->tolerance is %g, but must be zero or more", read->tolerance);
    if (read->max_iterations < 0 || read->oversampling < 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->%s is %" PRId64 ", but must be zero or more",
                           read->oversampling < 0 ? "oversampling" : "max_iterations",
                           read->oversampling < 0 ? read->oversampling : read->max_iterations);
    if (read->tolerance == 0)
        read->tolerance =
            uni20_dtype_real(tensors[UNI20__INPUT].view->dtype) == UNI20_F32 ? 1e-5 : 1e-12;
    if (read->oversampling == 0)
        read->oversampling = tensors[UNI20__VALUES].size / 2 + 8;
    return UNI20_OK;
}

static uni20_status check_start(uni20_stream *stream, const uni20__placed *tensors,
                                const uni20_tensor *start)
{
    uni20__placed placed;
    uni20_status status = uni20__operand_check(&placed, stream, start, false,
                                               tensors[UNI20__INPUT].view->dtype, "options->start");
    if (status || (status = uni20__matrix_check(&placed)))
        return status;
    if (start->extents[0] != tensors[UNI20__INPUT].view->extents[0])
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "options->start has %" PRId64 " rows, but a has %" PRId64,
                           start->extents[0], tensors[UNI20__INPUT].view->extents[0]);
    return uni20__take_turn(stream, NULL, &placed, NULL);
}

/* Runs the iteration, and then gives messages this call's name again. */
static uni20_status iterate(uni20__subspace *x, const uni20_low_rank_options *options)
{
    const char *call = uni20__current_call();
    const uni20_status status = uni20__subspace_iterate(x, options);
    (void)uni20__enter(call);
    if (status == UNI20_ERROR_NOT_FINITE)
        return uni20__fail(status, "%s holds a NaN or an infinity, or a product with it overflows",
                           options->start ? "a or options->start" : "a");
    if (!status)
        return UNI20_OK;
    uni20__saved_error inner;
    uni20__error_save(&inner);
    return uni20__fail(status, "%s", inner.message);
}

static uni20_status store(uni20__op *op, const uni20__placed *tensors, const uni20__subspace *x)
{
    const uni20_tensor results[] = {uni20__subspace_front(x->u, 1, x->wanted),
                                    uni20__subspace_front(x->s, 0, x->wanted),
                                    uni20__subspace_front(x->vh, 0, x->wanted)};
    uni20__placed placed[UNI20__INPUT];
    uni20_status status = UNI20_OK;
    for (int i = 0; i < UNI20__INPUT && !status; ++i) {
        uni20__op_writes(op, &tensors[i]);
        status = uni20__operand_check(&placed[i], op->stream, &results[i], false, 0, "a temporary");
    }
    if (!status)
        status = uni20__op_lease(op);
    for (int i = 0; i < UNI20__INPUT && !status; ++i)
        status = uni20__map_copy(op, &tensors[i], &placed[i]);
    return status;
}

static uni20_status solve(uni20__subspace *x, const uni20_tensor *const *views,
                          const uni20_low_rank_options *given)
{
    uni20_stream *stream = x->op->stream;
    uni20__placed tensors[UNI20__FACTOR_TENSORS];
    uni20_low_rank_options options;
    uni20_status status = uni20__stream_check_eager(stream, "a low-rank SVD");
    if (status || (status = check_tensors(tensors, stream, views)) ||
        (status = read_options(&options, tensors, given)))
        return status;
    if (options.start)
        status = check_start(stream, tensors, options.start);
    x->wanted = tensors[UNI20__VALUES].size;
    if (status || x->wanted == 0)
        return status;
    /* A conflict that the iteration found would be reported under another name. */
    status = uni20__take_turn(stream, NULL, &tensors[UNI20__INPUT], NULL);
    if (!status)
        status = iterate(x, &options);
    return status ? status : store(x->op, tensors, x);
}

uni20_status uni20_svd_low_rank(uni20_stream *stream, uni20_tensor u, uni20_tensor s,
                                uni20_tensor vh, double *residual, int64_t *iterations,
                                uni20_tensor a, const uni20_low_rank_options *options)
{
    const uni20_tensor *const views[UNI20__FACTOR_TENSORS] = {&u, &s, &vh, &a};
    uni20__op op;
    uni20__subspace x = {.op = &op, .a = a};
    uni20_status status = uni20__linalg_begin(&op, __func__, stream);
    status = uni20__op_end(&op, status ? status : solve(&x, views, options));
    if (!status && residual)
        *residual = x.state.residual;
    if (!status && iterations)
        *iterations = x.iterations;
    return status;
}
