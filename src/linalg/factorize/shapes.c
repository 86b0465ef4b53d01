/* Checks that the tensors of one factorization fit together. */
#include <inttypes.h>
#include <string.h>

#include "linalg/factorize/problem.h"
#include "tensor/overlap.h"

/* The extents that a row's tensors must have. */
typedef struct shape {
    uni20__factor_form form;
    const uni20__placed *row;
    int leading; /* axes, of a stack */
    int64_t m, n, wanted;
} shape;

static uni20_status check_ranks(shape *s)
{
    const uni20__placed *a = &s->row[UNI20__INPUT];
    s->leading = s->form.stacks && a->view->rank > 2 ? a->view->rank - 2 : 0;
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t) {
        const uni20__placed *each = &s->row[t];
        const int rank = s->leading + (t == UNI20__VALUES ? 1 : 2);
        if (!each->view || each->view->rank == rank)
            continue;
        if (s->leading)
            return uni20__fail(UNI20_ERROR_RANK,
                               "%s has rank %d, but must have %d, since %s is a stack of rank %d",
                               each->role, each->view->rank, rank, a->role, a->view->rank);
        return t != UNI20__VALUES
                   ? uni20__matrix_check(each)
                   : uni20__fail(UNI20_ERROR_RANK, "%s has rank %d, but must be a vector",
                                 each->role, each->view->rank);
    }
    return UNI20_OK;
}

static uni20_status measure(shape *s)
{
    const uni20__placed *a = &s->row[UNI20__INPUT], *values = &s->row[UNI20__VALUES];
    s->m = a->view->extents[s->leading];
    s->n = a->view->extents[s->leading + 1];
    const int64_t k = s->m < s->n ? s->m : s->n;
    s->wanted = s->form.truncated ? values->size : k;
    if (s->form.hermitian && s->m != s->n)
        return uni20__fail(UNI20_ERROR_SHAPE, "%s has extents %s, but must be square", a->role,
                           UNI20__TUPLE(a->view->rank, a->view->extents));
    const int64_t most = uni20_device_kind_of(a->device) == UNI20_DEVICE_CUDA
                             ? UNI20__CUSOLVER_ELEMENTS
                             : UNI20__LAPACK_ELEMENTS;
    if (a->size > 0 && s->m * s->n >= most)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "%s has %" PRId64 " elements%s, but must have fewer than %" PRId64,
                           a->role, s->m * s->n, s->leading ? " in a matrix" : "", most);
    if (s->wanted > k)
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "%s has %" PRId64
                           " elements, but %s has extents %s, and so only %" PRId64 " %s",
                           values->role, values->size, a->role, UNI20__TUPLE(2, a->view->extents),
                           k, s->form.hermitian ? "eigenvalues" : "singular values");
    return UNI20_OK;
}

static uni20_status check_fit(const shape *s, int which)
{
    const uni20__placed *a = &s->row[UNI20__INPUT], *out = &s->row[which];
    const uni20_tensor *view = out->view;
    const uni20_dtype dtype =
        which == UNI20__VALUES ? uni20_dtype_real(a->view->dtype) : a->view->dtype;
    if (view->dtype != dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but must have %s, since %s has %s",
                           out->role, uni20_dtype_name(view->dtype), uni20_dtype_name(dtype),
                           a->role, uni20_dtype_name(a->view->dtype));
    int64_t extents[UNI20_MAX_RANK];
    memcpy(extents, a->view->extents, (size_t)s->leading * sizeof *extents);
    extents[s->leading] = which == UNI20__LEFT ? s->m : s->wanted;
    extents[s->leading + 1] = which == UNI20__LEFT ? s->wanted : s->n;
    if (memcmp(view->extents, extents, (size_t)view->rank * sizeof *extents) == 0)
        return UNI20_OK;
    if (s->form.truncated)
        return uni20__fail(
            UNI20_ERROR_SHAPE,
            "%s has extents %s, but must have %s, since %s has %s and %s has %" PRId64 " elements",
            out->role, UNI20__TUPLE(view->rank, view->extents), UNI20__TUPLE(view->rank, extents),
            a->role, UNI20__TUPLE(2, a->view->extents), s->row[UNI20__VALUES].role, s->wanted);
    return uni20__fail(UNI20_ERROR_SHAPE, "%s has extents %s, but must have %s, since %s has %s",
                       out->role, UNI20__TUPLE(view->rank, view->extents),
                       UNI20__TUPLE(view->rank, extents), a->role,
                       UNI20__TUPLE(a->view->rank, a->view->extents));
}

uni20_status uni20__check_apart(const uni20__placed *out, const uni20__placed *other)
{
    const uni20__overlap overlap =
        out->view && other->view ? uni20__overlap_of(out, other) : UNI20__DISJOINT;
    if (overlap == UNI20__DISJOINT)
        return UNI20_OK;
    return uni20__fail(UNI20_ERROR_OVERLAP, "%s %s %s", out->role,
                       overlap == UNI20__UNDECIDED ? "may overlap" : "overlaps", other->role);
}

uni20_status uni20__factor_shapes(const uni20__placed *tensors, uni20__factor_form form)
{
    shape s = {.form = form, .row = tensors};
    uni20_status status = check_ranks(&s);
    if (!status)
        status = measure(&s);
    for (int t = 0; t < UNI20__INPUT && !status; ++t) {
        status = tensors[t].view ? check_fit(&s, t) : UNI20_OK;
        for (int other = 0; other < t && !status; ++other)
            status = uni20__check_apart(&tensors[t], &tensors[other]);
    }
    return status;
}
