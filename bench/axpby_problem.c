#include "bench/axpby_problem.h"

#include <stdlib.h>

#include "bench/axpby_check.h"
#include "bench/axpby_fused.h"

static void run_axpby(void *context)
{
    axpby_problem *p = context;
    ++p->calls;
    BENCH_OK(uni20_axpby(p->stream, p->out, p->alpha, p->x, p->beta));
}

static void run_multiply_real(void *context)
{
    const axpby_problem *p = context;
    BENCH_OK(uni20_multiply_real(p->stream, p->out, p->x, p->y));
}

static void run_fused(void *context)
{
    const axpby_problem *p = context;
    BENCH_OK(axpby_fused(p->stream, p->out, p->alpha, p->x, p->y, p->z));
}

static const struct {
    const char *name;
    void (*run)(void *context);
    int passes; /* over a matrix */
} kinds[] = {
    [AXPBY_HOST_SCALARS] = {"axpby", run_axpby, 3},
    [AXPBY_DEVICE_SCALARS] = {"axpby, device scalars", run_axpby, 3},
    [AXPBY_SCALE_ROWS] = {"multiply_real, rows", run_multiply_real, 2},
    [AXPBY_SCALE_COLUMNS] = {"multiply_real, columns", run_multiply_real, 2},
    [AXPBY_THREE_INPUTS] = {"three inputs", run_fused, 4},
};

static uni20_tensor matrix(uni20_stream *stream, uni20_dtype dtype, int64_t rows, int64_t columns,
                           int seed)
{
    uni20_tensor made;
    uni20_access access;
    BENCH_OK(
        uni20_tensor_create(&made, stream, dtype, 2, (int64_t[]){rows, columns}, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_acquire_write_access_async(&access, made, stream));
    axpby_scramble(uni20_stream_native(stream), &access.span, dtype, seed);
    BENCH_OK(uni20_release(&access));
    return made;
}

static void move_to_device(uni20_scalar *scalar, uni20_tensor *tensor, const axpby_problem *p)
{
    const uni20_c128 doubles = {scalar->re, scalar->im};
    const uni20_c64 singles = {(float)scalar->re, (float)scalar->im};
    const bool single = uni20_dtype_real(p->c.dtype) == UNI20_F32;
    BENCH_OK(uni20_tensor_create(tensor, p->stream, p->c.dtype, 0, NULL, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_fill(p->stream, *tensor, single ? (const void *)&singles : &doubles));
    *scalar = uni20_device_scalar(tensor);
}

static uni20_c128 alpha_of(uni20_dtype dtype)
{
    return (uni20_c128){2, uni20_dtype_is_complex(dtype) ? -1 : 0};
}

axpby_problem *axpby_problem_create(uni20_stream *stream, axpby_case c)
{
    axpby_problem *p = bench_allocate(1, sizeof *p);
    p->c = c;
    p->stream = stream;
    p->alpha = uni20_host_scalar(alpha_of(c.dtype).re, alpha_of(c.dtype).im);
    p->beta = uni20_host_scalar(1, 0);
    p->out = matrix(stream, c.dtype, c.rows, c.columns, 0);
    p->x_storage =
        matrix(stream, c.dtype, c.adjoint ? c.columns : c.rows, c.adjoint ? c.rows : c.columns, 1);
    p->x = c.adjoint ? uni20_adjoint(p->x_storage) : p->x_storage;
    if (kinds[c.kind].run == run_multiply_real)
        p->y = matrix(stream, uni20_dtype_real(c.dtype), c.kind == AXPBY_SCALE_ROWS ? c.rows : 1,
                      c.kind == AXPBY_SCALE_ROWS ? 1 : c.columns, 2);
    else
        p->z = matrix(stream, c.dtype, c.rows, c.columns, 0);
    if (c.kind == AXPBY_THREE_INPUTS)
        p->y = matrix(stream, c.dtype, c.rows, c.columns, 2);
    if (c.kind == AXPBY_DEVICE_SCALARS) {
        move_to_device(&p->alpha, &p->device_scalars[0], p);
        move_to_device(&p->beta, &p->device_scalars[1], p);
    }
    return p;
}

bench_task axpby_problem_task(axpby_problem *problem)
{
    return (bench_task){.run = kinds[problem->c.kind].run, .context = problem};
}

int64_t axpby_problem_bytes(const axpby_problem *problem)
{
    const axpby_case *c = &problem->c;
    return kinds[c->kind].passes * c->rows * c->columns * uni20_dtype_size(c->dtype);
}

static uni20_c128 factor_of(const axpby_problem *p)
{
    if (kinds[p->c.kind].run == run_multiply_real)
        return (uni20_c128){1, 0};
    const double times = kinds[p->c.kind].run == run_axpby ? (double)p->calls : 1;
    return (uni20_c128){times * alpha_of(p->c.dtype).re, times * alpha_of(p->c.dtype).im};
}

static bool is_right(const axpby_problem *p)
{
    const uni20_tensor *const tensors[] = {&p->out, &p->x, &p->y, &p->z};
    uni20_access accesses[4] = {0};
    for (int k = 0; k < 4; ++k)
        if (tensors[k]->buffer.id)
            BENCH_OK(uni20_acquire_read_access_async(
                &accesses[k], uni20_broadcast(*tensors[k], 2, p->out.extents), p->stream));
    const axpby_formula formula = {factor_of(p),
                                   {accesses[1].span, accesses[2].span},
                                   accesses[3].span,
                                   p->c.dtype,
                                   p->y.dtype};
    const bool right =
        axpby_matches(uni20_stream_native(p->stream), accesses[0].span.data, &formula);
    for (int k = 0; k < 4; ++k)
        BENCH_OK(uni20_release(&accesses[k]));
    return right;
}

void axpby_problem_finish(axpby_problem *problem, double seconds, double ratio)
{
    const axpby_case *c = &problem->c;
    bench_note("  %-22s %-4s %8lld x %-8lld %-7s %9.3f us  %5.3f", kinds[c->kind].name,
               uni20_dtype_name(c->dtype), (long long)c->rows, (long long)c->columns,
               c->adjoint ? "adjoint" : "", 1e6 * seconds, ratio);
    if (!is_right(problem))
        bench_fail("the result of that case is wrong");
    uni20_tensor *const owners[] = {
        &problem->out, &problem->x_storage,         &problem->y,
        &problem->z,   &problem->device_scalars[0], &problem->device_scalars[1]};
    for (size_t i = 0; i < sizeof owners / sizeof owners[0]; ++i)
        BENCH_OK(uni20_tensor_destroy(owners[i]));
    free(problem);
}
