/** @file
 * Ragged factorizations: those of factorize.h, over the sectors of a block tensor.
 *
 * Each array is the caller's and has `count` entries. The views lie in any buffers of the stream's
 * device, and all inputs have one dtype. Outputs must not overlap each other, but may overlap any
 * block's input. On a GPU, the small blocks share a launch.
 *
 * A bad argument refuses the whole call, which changes nothing: with UNI20_ERROR_NEGATIVE_EXTENT
 * for the count, else with the status of the call for one matrix. Otherwise `statuses[i]`, unless
 * `statuses` is NULL, tells how block i fared: UNI20_OK, UNI20_ERROR_NOT_FINITE or
 * UNI20_ERROR_NOT_CONVERGED. A block that failed leaves its outputs alone, and the others are
 * written. The call returns the first such failure, with a message that names the block. If memory
 * runs out or the device fails, some blocks may have been written, and `statuses` is not set.
 */
#ifndef UNI20_RAGGED_FACTORIZE_H
#define UNI20_RAGGED_FACTORIZE_H

#include <uni20/factorize.h>

UNI20__BEGIN_DECLS

/** uni20_svd() of each block. Blocks. ragged_factorize.h says how failures are reported. */
uni20_status uni20_ragged_svd(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                              const uni20_tensor *s, const uni20_tensor *vh, uni20_status *statuses,
                              const uni20_tensor *a, const uni20_svd_options *options);

/** uni20_svd_truncated() of the block-diagonal matrix. The largest values of all blocks are kept,
 * an earlier block's first among equals, and `ranks[i]` tells how many are block i's: perhaps none.
 * `ranks` and `discarded_weight` are set only if every block succeeds. Blocks. ragged_factorize.h
 * says how failures are reported. */
uni20_status uni20_ragged_svd_truncated(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                                        const uni20_tensor *s, const uni20_tensor *vh,
                                        int64_t *ranks, double *discarded_weight,
                                        uni20_status *statuses, const uni20_tensor *a,
                                        const uni20_truncation *limits,
                                        const uni20_svd_options *options);

/** uni20_eigh() of each block. Blocks. ragged_factorize.h says how failures are reported. */
uni20_status uni20_ragged_eigh(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                               const uni20_tensor *v, uni20_status *statuses,
                               const uni20_tensor *a);

/** uni20_qr() of each block. For LQ, pass the transposes of q, l and a. Blocks. ragged_factorize.h
 * says how failures are reported. */
uni20_status uni20_ragged_qr(uni20_stream *stream, int64_t count, const uni20_tensor *q,
                             const uni20_tensor *r, uni20_status *statuses, const uni20_tensor *a);

UNI20__END_DECLS

#endif
