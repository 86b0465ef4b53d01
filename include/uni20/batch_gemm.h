/** @file
 * Ragged matrix products: many products of different shapes, run as one operation.
 *
 * The plan is a uni20_batch with three lists of views. What batch.h says about lists, buffers and
 * statuses holds for it too.
 */
#ifndef UNI20_BATCH_GEMM_H
#define UNI20_BATCH_GEMM_H

#include <uni20/batch.h>

UNI20__BEGIN_DECLS

/** Makes a plan for `count` matrix products `c[i] += a[i] b[i]`, all of one dtype. Products whose
 * `c` is exactly the same view are added into that block in the order of the list. You own the
 * plan until uni20_batch_destroy(), and only uni20_batch_gemm() can run it. The calling thread does
 * not wait.
 *
 * Returns the statuses of uni20_batch_create(), and these:
 * - UNI20_ERROR_OVERLAP: two outputs overlap without being the same view. The message names them.
 * - UNI20_ERROR_RANK: a view is not a matrix.
 * - UNI20_ERROR_UNSUPPORTED: the stream is on the host device, and the build has no LAPACK. */
uni20_status uni20_batch_create_gemm(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                     const uni20_tensor *c, const uni20_tensor *a,
                                     const uni20_tensor *b);

/** Computes `c = alpha * (the sum of its products) + beta * c` for each output block of a plan from
 * uni20_batch_create_gemm() or uni20_batch_create_products(). The scalars act as in uni20_gemm().
 * The same plan and arguments give the same bits on every run. The calling thread waits only while
 * cuBLAS starts up.
 *
 * Returns the statuses listed in batch.h, and UNI20_ERROR_DTYPE or UNI20_ERROR_RANK for an
 * unsuitable scalar. */
uni20_status uni20_batch_gemm(uni20_stream *stream, uni20_batch *batch, uni20_buffer c,
                              uni20_scalar alpha, uni20_buffer a, uni20_buffer b,
                              uni20_scalar beta);

UNI20__END_DECLS

/** @cond */
#ifdef __cplusplus
extern "C++" inline uni20_status uni20_batch_gemm(uni20_stream *stream, uni20_batch *batch,
                                                  uni20_buffer c, uni20__any_scalar alpha,
                                                  uni20_buffer a, uni20_buffer b,
                                                  uni20__any_scalar beta)
{
    return uni20_batch_gemm(stream, batch, c, alpha.value, a, b, beta.value);
}
#else
#define uni20_batch_gemm(stream, batch, c, alpha, a, b, beta)                                      \
    uni20_batch_gemm(stream, batch, c, UNI20__SCALAR(alpha), a, b, UNI20__SCALAR(beta))
#endif
/** @endcond */

#endif
