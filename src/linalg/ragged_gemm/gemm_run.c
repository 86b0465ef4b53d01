/* Runs a plan of products. */
#include <uni20/batch_gemm.h>
#include <uni20/kernel/arithmetic.h>

#include "linalg/ragged_gemm/gemm_plan.h"

static uni20_status launch_tiles(const uni20__plan_run *run, const uni20__products_cut *cut)
{
    const uni20__gemm_products *products = run->plan->detail;
    const uni20__products_params params = {.arguments = run->arguments, .table = products->table};
    const uni20__launch ranges = {.list_ranges = uni20__run_list_ranges, .plan = run};
    return uni20__products_launch(&run->op, run->plan->dtype, cut, params, ranges);
}

static uni20_status launch_call(const uni20__plan_run *run, const uni20__gemm_call *call,
                                const uni20_scalar *alpha, const uni20_scalar *beta)
{
    char *const *data = run->arguments.data;
    uni20__product product = call->product;
    product.c.data = data[UNI20__GEMM_C] + call->offsets[UNI20__GEMM_C];
    product.a.data = data[UNI20__GEMM_A] + call->offsets[UNI20__GEMM_A];
    product.b.data = data[UNI20__GEMM_B] + call->offsets[UNI20__GEMM_B];
    product.alpha = uni20__scale_c128(product.alpha, (uni20_c128){alpha->re, alpha->im});
    product.beta = call->first ? (uni20_c128){beta->re, beta->im} : (uni20_c128){1, 0};
    return uni20__gemm_launch(&run->op, &product);
}

/* Not every BLAS lets a zero alpha hide a NaN. A run without BLAS needs no workspace. */
static uni20_status multiply(uni20__plan_run *run, const uni20_scalar *alpha,
                             const uni20_scalar *beta)
{
    const uni20__gemm_products *products = run->plan->detail;
    const bool uses_blas = products->call_count > 0 && !alpha->on_device && !beta->on_device &&
                           !uni20__scalar_is_zero(alpha);
    if (uses_blas)
        uni20__linalg_claim(&run->op);
    uni20_status status = uni20__run_lease(run);
    if (!status)
        status = launch_tiles(run, &products->own);
    if (!status && !uses_blas)
        status = launch_tiles(run, &products->in_place_of_calls);
    for (int64_t i = 0; uses_blas && i < products->call_count && !status; ++i)
        status = launch_call(run, &products->calls[i], alpha, beta);
    return status;
}

uni20_status(uni20_batch_gemm)(uni20_stream *stream, uni20_batch *batch, uni20_buffer c,
                               uni20_scalar alpha, uni20_buffer a, uni20_buffer b,
                               uni20_scalar beta)
{
    const uni20__plan_kind *kind = &uni20__product_plans;
    uni20__plan_run run;
    uni20_status status = uni20__linalg_begin(&run.op, __func__, stream);
    if (!status)
        status = uni20__run_bind(&run, batch, kind, kind->lists, (const uni20_buffer[]){c, a, b},
                                 kind->names);
    if (!status)
        status = uni20__run_bind_scalars(&run, &alpha, &beta);
    return uni20__op_end(&run.op, status ? status : multiply(&run, &alpha, &beta));
}
