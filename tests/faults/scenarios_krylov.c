/* Scenarios for Krylov solvers. The operator copies its input, so every step breaks down, and the
 * eigenvalue is 1. */
#include "sweep.h"

static uni20_status identity(void *context, uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    (void)context;
    return uni20_copy(stream, y, x);
}

static const uni20_operator h = {identity, NULL};

/* A solver with a tolerance decides by what its kernels found. */
static const char *needs_kernels(void)
{
    return the_platform.is_fake ? "the fake runs no kernel" : NULL;
}

static subject *subject_of(double value)
{
    subject *x = busy_subject(HOME);
    CHECK_OK(uni20_fill(new_stream(HOME), x->tensor, value));
    x->value = x->if_written = value;
    return x;
}

/* `size` elements of a subject of zeros, which the sweep does not check. */
static uni20_tensor free_vector(uni20_dtype dtype, int64_t size)
{
    return uni20_view(subject_of(0)->tensor.buffer, dtype, 0, 1, &size, (int64_t[]){1});
}

static uni20_tensor column_of(const subject *x)
{
    return uni20_select(x->tensor, 1, 0);
}

SCENARIO(uni20_krylov_lowest, with_a_restart)
{
    const uni20_tensor value = free_vector(UNI20_F64, 1), vector = column_of(subject_of(0));
    const uni20_tensor excluded = column_of(busy_subject(HOME));
    const uni20_krylov_options options = {sizeof options, .steps = 5, .basis = 4,
                                          .orthogonal = &excluded, .orthogonal_count = 1};
    ATTEMPT(uni20_krylov_lowest(main_stream(), value, (uni20_tensor){0}, 1, &vector, &vector, h,
                                &options));
}

SCENARIO_IF(needs_kernels, uni20_krylov_largest, to_a_tolerance)
{
    const uni20_tensor start = uni20_slice(column_of(busy_subject(HOME)), 0, 0, 1, 1);
    const uni20_tensor residual = free_vector(UNI20_F64, 1);
    uni20_tensor *both = &blank_subject()->tensor;
    CHECK_OK(uni20_tensor_create(both, main_stream(), UNI20_C128, 2, (int64_t[]){2, 1},
                                 UNI20_ROW_MAJOR));
    const uni20_tensor value = uni20_select(*both, 0, 0), vector = uni20_select(*both, 0, 1);
    ATTEMPT(uni20_krylov_largest(main_stream(), value, residual, 1, &vector, &start, h, NULL));
    uni20_tensor_destroy(both);
}

SCENARIO(uni20_krylov_exp, of_zero)
{
    subject *out = busy_subject(HOME), *v = subject_of(0);
    const uni20_tensor t = uni20_select(column_of(busy_subject(HOME)), 0, 0);
    const uni20_tensor residual = free_vector(UNI20_F64, 1);
    const uni20_krylov_options options = {sizeof options, .steps = 2};
    out->if_written = 0;
    ATTEMPT(uni20_krylov_exp(main_stream(), out->tensor, residual, &t, v->tensor, h, &options));
}
