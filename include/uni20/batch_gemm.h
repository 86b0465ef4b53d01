/** @file
 * Ragged matrix products: many of different shapes, as one submission.
 *
 * A plan is a uni20_batch with three lists, and the rules of batch.h for lists, buffers and
 * statuses hold for it.
 */
#ifndef UNI20_BATCH_GEMM_H
#define UNI20_BATCH_GEMM_H

#include <uni20/batch.h>

UNI20__BEGIN_DECLS

/** Plans `count` terms `c[i] += a[i] b[i]`, for matrices of one dtype. Terms whose `c` is the very
 * same view add into that block in the order of the list; any other overlap of outputs returns
 * UNI20_ERROR_OVERLAP, naming the two. The caller owns the plan until uni20_batch_destroy().
 * Blocks. Besides what uni20_batch_create() does, returns UNI20_ERROR_RANK, and
 * UNI20_ERROR_UNSUPPORTED on the host device of a build without LAPACK. */
uni20_status uni20_batch_create_gemm(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                     const uni20_tensor *c, const uni20_tensor *a,
                                     const uni20_tensor *b);

/** For each output block, `c = alpha * (the sum of its terms) + beta * c`, as uni20_gemm(). The
 * same plan and arguments give the same bits on every run. No other call runs such a plan. Blocks
 * only while cuBLAS starts up. Returns the statuses of batch.h, and UNI20_ERROR_DTYPE or
 * UNI20_ERROR_RANK for a scalar. */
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
