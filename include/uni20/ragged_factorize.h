/** @file
 * Ragged factorizations: the calls of factorize.h for a list of matrices of different shapes, such
 * as the sectors of a symmetric tensor. Each matrix of the list is called a block.
 *
 * Every array has `count` entries, and remains yours. The views may lie in any buffers on the
 * stream's device, and all the inputs have one dtype. Outputs must not overlap each other, but may
 * overlap any block's input. On a GPU, all the blocks are factorized together.
 *
 * A call can fail in three ways:
 * - An argument is bad. The whole call is refused, and changes nothing. The status is
 *   UNI20_ERROR_NEGATIVE_EXTENT for a negative count, and otherwise that of the call for one
 *   matrix. Renormalizing is refused in this way, with UNI20_ERROR_NOT_FINITE, if a value would
 *   overflow.
 * - Some blocks cannot be factorized. Their outputs are left alone, and those of the other blocks
 *   are written. The call returns the first such failure, with a message that names the block.
 * - Memory runs out, or the device fails. Some blocks may have been written.
 *
 * On success, and in the second case, `statuses[i]` is set to the outcome of block i: UNI20_OK,
 * UNI20_ERROR_NOT_FINITE or UNI20_ERROR_NOT_CONVERGED. `statuses` may be NULL.
 */
#ifndef UNI20_RAGGED_FACTORIZE_H
#define UNI20_RAGGED_FACTORIZE_H

#include <uni20/factorize.h>

UNI20__BEGIN_DECLS

/** Computes each matrix's SVD, as uni20_svd() does. The calling thread waits for the results.
 * ragged_factorize.h says how failures are reported. */
uni20_status uni20_ragged_svd(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                              const uni20_tensor *s, const uni20_tensor *vh, uni20_status *statuses,
                              const uni20_tensor *a, const uni20_svd_options *options);

/** Computes the truncated SVD of the block-diagonal matrix whose blocks are `a[i]`, as
 * uni20_svd_truncated() would. The largest singular values of all the blocks together are kept;
 * among equal values, those of an earlier block come first. `ranks[i]` is set to the number kept
 * in block i, which may be 0.
 *
 * `ranks` and `discarded_weight` are set only if every block succeeds. The calling thread waits for
 * the results. ragged_factorize.h says how failures are reported. */
uni20_status uni20_ragged_svd_truncated(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                                        const uni20_tensor *s, const uni20_tensor *vh,
                                        int64_t *ranks, double *discarded_weight,
                                        uni20_status *statuses, const uni20_tensor *a,
                                        const uni20_truncation *limits,
                                        const uni20_svd_options *options);

/** Splits the block-diagonal matrix whose blocks are `a[i]`, as uni20_split() would. The blocks are
 * truncated together, and `ranks` and `discarded_weight` are set, as by
 * uni20_ragged_svd_truncated(). The calling thread waits once, for the values. */
uni20_status uni20_ragged_split(uni20_stream *stream, int64_t count, const uni20_tensor *left,
                                const uni20_tensor *s, const uni20_tensor *right, int64_t *ranks,
                                double *discarded_weight, uni20_status *statuses,
                                const uni20_tensor *a, const uni20_truncation *limits,
                                const uni20_split_options *options);

/** Computes each Hermitian matrix's eigendecomposition, as uni20_eigh() does. The calling thread
 * waits for the results. ragged_factorize.h says how failures are reported. */
uni20_status uni20_ragged_eigh(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                               const uni20_tensor *v, uni20_status *statuses,
                               const uni20_tensor *a);

/** Computes the truncated eigendecomposition of the block-diagonal matrix whose blocks are `a[i]`,
 * as uni20_eigh_truncated() would. The blocks are truncated together, and `ranks` and
 * `discarded_weight` are set, as by uni20_ragged_svd_truncated(). The calling thread waits once,
 * for the values. */
uni20_status uni20_ragged_eigh_truncated(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                                         const uni20_tensor *v, int64_t *ranks,
                                         double *discarded_weight, uni20_status *statuses,
                                         const uni20_tensor *a, const uni20_truncation *limits);

/** Computes each matrix's QR factorization, as uni20_qr() does. For `a = l q`, pass the transposes
 * of q, l and a. The calling thread waits for the results. ragged_factorize.h says how failures
 * are reported. */
uni20_status uni20_ragged_qr(uni20_stream *stream, int64_t count, const uni20_tensor *q,
                             const uni20_tensor *r, uni20_status *statuses, const uni20_tensor *a);

/** Enqueues uni20_ragged_svd(), and returns without waiting. Unless `statuses` is NULL, it points
 * to one vector of `count` elements on the device. uni20_svd_async() has the rules. */
uni20_status uni20_ragged_svd_async(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                                    const uni20_tensor *s, const uni20_tensor *vh,
                                    const uni20_tensor *statuses, const uni20_tensor *a);

/** Enqueues uni20_ragged_eigh(), as uni20_ragged_svd_async() does the SVD. */
uni20_status uni20_ragged_eigh_async(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                                     const uni20_tensor *v, const uni20_tensor *statuses,
                                     const uni20_tensor *a);

/** Enqueues uni20_ragged_qr(), as uni20_ragged_svd_async() does the SVD. */
uni20_status uni20_ragged_qr_async(uni20_stream *stream, int64_t count, const uni20_tensor *q,
                                   const uni20_tensor *r, const uni20_tensor *statuses,
                                   const uni20_tensor *a);

UNI20__END_DECLS

#endif
