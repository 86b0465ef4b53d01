/* Runs a plan of products. */
#include <uni20/batch_gemm.h>

#include "linalg/ragged_gemm/gemm_plan.h"
#include "ops/common/touch.h"
#include "ragged/batch_update.h"

typedef struct job {
    uni20__batch_update update;
    uni20_c128 alpha, beta;
    bool uses_blas;
    uni20__linalg_submission work;
} job;

static uni20_status bind_scalar(uni20__batch_update *update, int index, const uni20_scalar *scalar,
                                const char *name)
{
    uni20__batch_run *run = &update->run;
    if (run->batch->count == 0)
        return UNI20_OK;
    const uni20_status status = uni20__scalar_check(
        run->params.arguments.scalars + (ptrdiff_t)index * run->params.element_size,
        &update->coefficients[index].given, run->stream, scalar, run->batch->dtype, name);
    return !status && scalar->on_device ? uni20__update_bind_coefficient(update, index) : status;
}

static uni20_status launch_tiles(const job *run, uint32_t first)
{
    const uni20_batch *batch = run->update.run.batch;
    const uni20__batch_products *products = batch->products;
    const uni20__submission *submission = &run->work.submission;
    const uni20__gemm_tiles params = {run->update.run.params.arguments, products->tiles + first,
                                      products->terms, products->tile_count - first};
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = uni20__batch_gemm_kernels[batch->dtype - UNI20_F32],
#endif
        .routine = uni20__batch_gemm_routines[batch->dtype - UNI20_F32],
        .params = &params,
        .params_size = sizeof params,
        .blocks = params.count,
        .threads = UNI20__GEMM_THREADS,
    };
    if (uni20__touch_hook)
        uni20__update_touch(&run->update, submission->stream, UNI20__BATCH_PRODUCT_LISTS);
    return uni20__submit_launch(submission, &launch);
}

static uni20_status launch_call(const job *run, const uni20__gemm_call *call)
{
    char *const *data = run->update.run.params.arguments.data;
    uni20__product product = call->product;
    product.c.data = data[UNI20__GEMM_C] + call->offsets[UNI20__GEMM_C];
    product.a.data = data[UNI20__GEMM_A] + call->offsets[UNI20__GEMM_A];
    product.b.data = data[UNI20__GEMM_B] + call->offsets[UNI20__GEMM_B];
    product.alpha = run->alpha;
    product.beta = call->first ? run->beta : (uni20_c128){1, 0};
    return uni20__gemm_submit(&run->work, &product);
}

static uni20_status launch_all(const job *run)
{
    const uni20__batch_products *products = run->update.run.batch->products;
    const uint32_t first = run->uses_blas ? products->blas_tiles : 0;
    uni20_status status = uni20__update_stage(&run->update, &run->work.submission);
    if (!status && first < products->tile_count)
        status = launch_tiles(run, first);
    for (int64_t i = 0; run->uses_blas && i < products->call_count && !status; ++i)
        status = launch_call(run, &products->calls[i]);
    return status;
}

/* Not every BLAS lets a zero alpha hide a NaN. A run without BLAS needs no workspace. */
static uni20_status submit(job *run, const uni20_scalar *alpha, const uni20_scalar *beta)
{
    uni20__batch_run *leases = &run->update.run;
    run->alpha = (uni20_c128){alpha->re, alpha->im};
    run->beta = (uni20_c128){beta->re, beta->im};
    run->uses_blas = leases->batch->products->call_count > 0 && !alpha->on_device &&
                     !beta->on_device && !uni20__scalar_is_zero(alpha);
    const uni20_status status =
        run->uses_blas ? uni20__linalg_submission_begin(&run->work, leases->stream, leases->claims,
                                                        leases->claim_count)
                       : uni20__submission_begin(&run->work.submission, leases->stream,
                                                 leases->claims, leases->claim_count);
    if (status)
        return status;
    return uni20__submission_end(&run->work.submission, launch_all(run), NULL);
}

uni20_status(uni20_batch_gemm)(uni20_stream *stream, uni20_batch *batch, uni20_buffer c,
                               uni20_scalar alpha, uni20_buffer a, uni20_buffer b,
                               uni20_scalar beta)
{
    job run;
    uni20_status status = uni20__update_start(&run.update, uni20__linalg_begin(__func__, stream),
                                              stream, batch, UNI20__BATCH_PRODUCT_LISTS);
    if (!status)
        status = uni20__update_bind(&run.update, UNI20__GEMM_C, c, "c");
    if (!status)
        status = uni20__update_bind(&run.update, UNI20__GEMM_A, a, "a");
    if (!status)
        status = uni20__update_bind(&run.update, UNI20__GEMM_B, b, "b");
    if (!status)
        status = bind_scalar(&run.update, 0, &alpha, "alpha");
    if (!status)
        status = bind_scalar(&run.update, 1, &beta, "beta");
    if (!status)
        status = submit(&run, &alpha, &beta);
    return uni20__update_finish(&run.update, status);
}
