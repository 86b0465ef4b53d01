/** @file
 * Ragged plans from tables: arrays of offsets, extents and strides, with no views.
 *
 * A table has a row for each term. Rows that have exactly the same output block are added into it
 * in the order of the table, and they need not be neighbours. Other output blocks must not overlap.
 * Offsets and strides count elements of the plan's dtype. The plan is a uni20_batch, so what
 * batch.h says about buffers, runs and their statuses holds for it too.
 *
 * You own a plan until uni20_batch_destroy(). It refers neither to the arrays nor to the buffers.
 * The calling thread does not wait for the device. A message names a bad row by its number, as in
 * "x[3]". Planning may return these statuses:
 * - UNI20_ERROR_OUT_OF_BOUNDS: a block reaches outside its buffer.
 * - UNI20_ERROR_OVERLAP: an output block overlaps itself, or another without being the same.
 * - UNI20_ERROR_NEGATIVE_EXTENT or UNI20_ERROR_OVERFLOW: `count` is outside 0 to INT32_MAX, an
 *   extent is negative, or a block's size or reach does not fit in 64 bits.
 * - UNI20_ERROR_DTYPE: the dtype is unknown, or it is real and a coefficient is not.
 * - UNI20_ERROR_READ_ONLY: the outputs are conjugated, or their buffer is read-only.
 * - UNI20_ERROR_RANK, UNI20_ERROR_MISALIGNED or UNI20_ERROR_WRONG_DEVICE: as for a view.
 */
#ifndef UNI20_BATCH_TABLE_H
#define UNI20_BATCH_TABLE_H

#include <uni20/batch.h>

UNI20__BEGIN_DECLS

/** Where one operand's blocks lie: a block for each row of a table. */
typedef struct uni20_block_table {
    uni20_buffer buffer;    /**< The blocks are checked against it. */
    const int64_t *offsets; /**< For each row, the place of the element whose indices are zero. */
    /** For each row in turn, a stride for each axis. NULL makes every block dense and row-major. */
    const int64_t *strides;
    bool conjugate; /**< Whether the blocks are read conjugated. */
} uni20_block_table;

/** Makes a plan of `count` terms `y[i] += coefficients[i] * weights[i] * x[i]`, which
 * uni20_batch_sum() runs. To permute a block, permute its strides.
 *
 * `extents` has `rank` extents for each row in turn, which `y[i]` and `x[i]` share. Give a block of
 * lower rank extents of 1. `coefficients` is on the host, and NULL makes them all 1. A weight is
 * one element of a buffer on the device, such as that of a small operator, so `weights` needs no
 * strides. It may be NULL.
 *
 * A row whose coefficient is zero only names its output block: its other blocks are neither checked
 * nor read. batch_table.h lists the statuses. */
uni20_status uni20_batch_create_sums(uni20_batch **batch, uni20_stream *stream, uni20_dtype dtype,
                                     int64_t count, int rank, const int64_t *extents,
                                     const uni20_c128 *coefficients, const uni20_block_table *y,
                                     const uni20_block_table *x, const uni20_block_table *weights);

/** Computes `y = alpha * (the sum of its terms) + beta * y` for each output block of a plan from
 * uni20_batch_create_sums(), in one launch. A zero beta ignores what y held, and a zero weight what
 * its `x[i]` holds. If the plan has no weights, `weights` is ignored. The same plan and arguments
 * give the same bits on every run. The calling thread does not wait.
 *
 * Returns the statuses listed in batch.h, and UNI20_ERROR_DTYPE or UNI20_ERROR_RANK for an
 * unsuitable scalar. */
uni20_status uni20_batch_sum(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                             uni20_scalar alpha, uni20_buffer x, uni20_buffer weights,
                             uni20_scalar beta);

/** Makes a plan of `count` matrix products `c[i] += coefficients[i] * a[i] b[i]`, which
 * uni20_batch_gemm() runs.
 *
 * `extents` has m, n and k for each row in turn: `c[i]` is m x n, `a[i]` is m x k, and `b[i]` is
 * k x n. Each block has two strides: from row to row, and from column to column. `coefficients` is
 * on the host, and NULL makes them all 1. A row whose k or coefficient is zero only names its
 * output block.
 *
 * Returns the statuses listed in batch_table.h, and UNI20_ERROR_UNSUPPORTED if the stream is on the
 * host device and the build has no LAPACK. */
uni20_status uni20_batch_create_products(uni20_batch **batch, uni20_stream *stream,
                                         uni20_dtype dtype, int64_t count, const int64_t *extents,
                                         const uni20_c128 *coefficients, const uni20_block_table *c,
                                         const uni20_block_table *a, const uni20_block_table *b);

UNI20__END_DECLS

/** @cond */
#ifdef __cplusplus
extern "C++" inline uni20_status uni20_batch_sum(uni20_stream *stream, uni20_batch *batch,
                                                 uni20_buffer y, uni20__any_scalar alpha,
                                                 uni20_buffer x, uni20_buffer weights,
                                                 uni20__any_scalar beta)
{
    return uni20_batch_sum(stream, batch, y, alpha.value, x, weights, beta.value);
}
#else
#define uni20_batch_sum(stream, batch, y, alpha, x, weights, beta)                                 \
    uni20_batch_sum(stream, batch, y, UNI20__SCALAR(alpha), x, weights, UNI20__SCALAR(beta))
#endif
/** @endcond */

#endif
