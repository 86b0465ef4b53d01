/* From a caller's arguments to a checked problem. */
#include "linalg/factorize/problem.h"

#include <inttypes.h>

#include "base/sized.h"
#include "tensor/overlap.h"

uni20_status uni20__svd_driver_read(uni20_svd_driver *driver, const uni20__op *op,
                                    const uni20_svd_options *options)
{
    uni20_svd_options read;
    const uni20_status status = uni20__sized_read(
        &read, sizeof read, UNI20__SIZE_THROUGH(uni20_svd_options, driver), options, "options");
    if (status)
        return status;
    if ((unsigned)read.driver > UNI20_SVD_DIVIDE)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->driver is %d, which is no uni20_svd_driver", (int)read.driver);
    const bool on_gpu = uni20__op_on_gpu(op);
    if (read.driver == (on_gpu ? UNI20_SVD_DIVIDE : UNI20_SVD_POLAR))
        return uni20__fail(UNI20_ERROR_UNSUPPORTED, "options->driver is %s, which %s lacks",
                           on_gpu ? "UNI20_SVD_DIVIDE" : "UNI20_SVD_POLAR",
                           uni20_device_name(uni20__op_device(op)));
    *driver = read.driver;
    return UNI20_OK;
}

static uni20_status check_vector(const uni20__placed *tensor)
{
    if (tensor->view->rank != 1)
        return uni20__fail(UNI20_ERROR_RANK, "%s has rank %d, but must be a vector", tensor->role,
                           tensor->view->rank);
    return UNI20_OK;
}

/* Sets the problem's dtype and extents. */
static uni20_status measure(uni20__factor_problem *problem)
{
    const uni20__placed *a = &problem->tensors[UNI20__INPUT], *s = &problem->tensors[UNI20__VALUES];
    problem->dtype = a->view->dtype;
    problem->m = a->view->extents[0];
    problem->n = a->view->extents[1];
    problem->k = problem->m < problem->n ? problem->m : problem->n;
    problem->wanted = problem->kind == UNI20__SVD_TRUNCATED ? s->size : problem->k;
    if (problem->kind == UNI20__EIGH && problem->m != problem->n)
        return uni20__fail(UNI20_ERROR_SHAPE, "%s has extents %s, but must be square", a->role,
                           UNI20__TUPLE(2, a->view->extents));
    /* The libraries index with ints, and LAPACK's workspace holds several times the matrix. */
    const int64_t most = INT64_C(1)
                         << (uni20_device_kind_of(a->device) == UNI20_DEVICE_CUDA ? 30 : 28);
    if (a->size >= most)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "%s has %" PRId64 " elements, but must have fewer than %" PRId64,
                           a->role, a->size, most);
    if (problem->wanted > problem->k)
        return uni20__fail(
            UNI20_ERROR_SHAPE,
            "%s has %" PRId64 " elements, but %s has extents %s, and so only %" PRId64
            " singular values",
            s->role, s->size, a->role, UNI20__TUPLE(2, a->view->extents), problem->k);
    return UNI20_OK;
}

static uni20_status check_fit(const uni20__factor_problem *problem, int which)
{
    const uni20__placed *a = &problem->tensors[UNI20__INPUT], *out = &problem->tensors[which];
    const uni20_tensor *view = out->view;
    const uni20_dtype dtype =
        which == UNI20__VALUES ? uni20_dtype_real(problem->dtype) : problem->dtype;
    const int64_t extents[] = {which == UNI20__LEFT ? problem->m : problem->wanted,
                               which == UNI20__LEFT ? problem->wanted : problem->n};
    if (view->dtype != dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but must have %s, since %s has %s",
                           out->role, uni20_dtype_name(view->dtype), uni20_dtype_name(dtype),
                           a->role, uni20_dtype_name(problem->dtype));
    if (view->extents[0] == extents[0] && (view->rank == 1 || view->extents[1] == extents[1]))
        return UNI20_OK;
    if (problem->kind == UNI20__SVD_TRUNCATED)
        return uni20__fail(
            UNI20_ERROR_SHAPE,
            "%s has extents %s, but must have %s, since %s has %s and %s has %" PRId64 " elements",
            out->role, UNI20__TUPLE(view->rank, view->extents), UNI20__TUPLE(view->rank, extents),
            a->role, UNI20__TUPLE(2, a->view->extents), problem->tensors[UNI20__VALUES].role,
            problem->wanted);
    return uni20__fail(UNI20_ERROR_SHAPE, "%s has extents %s, but must have %s, since %s has %s",
                       out->role, UNI20__TUPLE(view->rank, view->extents),
                       UNI20__TUPLE(view->rank, extents), a->role,
                       UNI20__TUPLE(2, a->view->extents));
}

/* Compares an output with those before it. */
static uni20_status check_apart(const uni20__factor_problem *problem, int which)
{
    const uni20__placed *out = &problem->tensors[which];
    for (const uni20__placed *other = problem->tensors; other < out; ++other) {
        const uni20__overlap overlap =
            other->view ? uni20__overlap_of(out, other) : UNI20__DISJOINT;
        if (overlap != UNI20__DISJOINT)
            return uni20__fail(UNI20_ERROR_OVERLAP, "%s %s %s", out->role,
                               overlap == UNI20__UNDECIDED ? "may overlap" : "overlaps",
                               other->role);
    }
    return UNI20_OK;
}

uni20_status uni20__factor_check(uni20__factor_problem *problem)
{
    uni20_status status = UNI20_OK;
    for (int i = 0; i < UNI20__FACTOR_TENSORS && !status; ++i)
        if (problem->tensors[i].view)
            status = i == UNI20__VALUES ? check_vector(&problem->tensors[i])
                                        : uni20__matrix_check(&problem->tensors[i]);
    if (!status)
        status = measure(problem);
    for (int i = 0; i < UNI20__INPUT && !status; ++i) {
        if (!problem->tensors[i].view)
            continue;
        status = check_fit(problem, i);
        if (!status)
            status = check_apart(problem, i);
    }
    return status;
}
